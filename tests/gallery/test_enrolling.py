import dataclasses
import io
import json
import os
import shutil
import sqlite3
import stat
from contextlib import closing

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import idiovox
from idiovox import Entry, InputError, Recording, Run, enroll, identify, list_speakers, read_samples
from idiovox.cli import build
from idiovox.engine.examining import examine
from idiovox.gallery import enrolling, excerpt, rebuilding
from idiovox.intervals import Interval, Tier
from idiovox.io.audio.reader import sha256
from idiovox.io.packing import pack

TABLES = ("recordings", "speech", "profiles", "records")


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def names(path):
    return [one.speaker for one in list_speakers(path)]


@pytest.fixture
def labelled(examples, tmp_path):
    """Two stretches of a file, with phone labels that lack every fifth phone."""
    found = idiovox.inspect(examples / "allison-en-2.flac")
    phones = tuple(Interval(p.start, p.end, p.ipa) for at, p in enumerate(found.phones) if at % 5)
    idiovox.write_textgrid(tmp_path / "a.TextGrid", [Tier("phones", phones)], found.duration_s)
    audio = shutil.copy(examples / "allison-en-2.flac", tmp_path)
    return Recording(audio, spans=((1, 5.55), (9, 15)), labels=tmp_path / "a.TextGrid", alphabet="ipa")


def test_the_file_is_private_and_holds_the_source_samples_without_folders(gallery, examples):
    assert os.name != "posix" or stat.S_IMODE(gallery.stat().st_mode) == 0o600
    assert list(gallery.parent.iterdir()) == [gallery]
    assert os.fsencode(examples) not in gallery.read_bytes()
    [origin] = list_speakers(gallery)[1].recordings
    assert (origin.name, origin.sha256) == ("june-fr-1.flac", sha256(examples / "june-fr-1.flac"))
    flac, full_scale = query(gallery, "SELECT flac, full_scale FROM speech")[1]
    np.testing.assert_array_equal(
        soundfile.read(io.BytesIO(flac))[0] * full_scale, soundfile.read(examples / "june-fr-1.flac")[0]
    )


@settings(max_examples=15)
@given(st.sampled_from([8000, 11025, 16000, 44100]), st.floats(-6, 5), st.integers(1, 9000))
def test_stored_samples_keep_any_level_and_rate(rate_hz, log10_level, length):
    samples = np.random.default_rng(0).uniform(-1, 1, 100 + length) * 10**log10_level
    about, taken, _ = excerpt.excerpt_of(Recording(samples, rate_hz))
    stored = excerpt.samples_in(io.BytesIO(taken.encoded().content), about)
    assert stored.rate_hz == min(rate_hz, 16000)
    both = ((np.vstack([*stored.read([])]), stored.rate_hz), (samples, rate_hz))
    kept, source = (np.diff(read_samples(audio, 16000)) for audio in both)  # no DC
    np.testing.assert_allclose(kept, source, atol=4e-6 * 10**log10_level)


def test_the_stored_speech_gives_the_profile_of_its_source(labelled, examples):
    system = dataclasses.replace(idiovox.load_system(), cues=("phones", "traits", "context", "prosody"))
    call = (read_samples(examples / "june-fr-1.flac", 8000) * 2**14).astype(np.int16)
    for recording in (labelled, Recording(call, 8000)):
        assert pack(enrolling.take(system, recording).profile) == pack(examine(recording, system).profile())


def test_another_system_rebuilds_what_a_fresh_gallery_holds_without_the_sources(labelled, tmp_path, examples):
    narrow = dataclasses.replace(idiovox.load_system(), most_hz=4000.0)
    entries = [Entry(labelled, "A"), Entry(Recording(labelled.source, spans=((16, 20),)), "A")]
    old, fresh = tmp_path / "old.db", tmp_path / "fresh.db"
    enroll(old, entries)
    enroll(fresh, entries[::-1], system=narrow)
    derived = "SELECT packed FROM profiles UNION SELECT record FROM records"
    assert query(old, derived) != query(fresh, derived)
    os.remove(labelled.source), os.remove(labelled.labels)  # noqa: PTH107
    identify(old, examples / "allison-es.flac", system=narrow)
    assert query(old, derived) == query(fresh, derived)


def test_long_stored_speech_is_not_read_from_its_examined_again(examples, monkeypatch):
    monkeypatch.setattr("idiovox.phones.speech._KEPT_SAMPLES", 10)
    about, samples, _ = excerpt.excerpt_of(Recording(examples / "june-fr-1.flac", spans=((0, 4),)))
    stored = excerpt.samples_in(io.BytesIO(samples.encoded().content), about)
    assert (
        len(excerpt.examined_again(about, stored, idiovox.load_system(), Recording("gone.wav")).f0_hz) == 400
    )


@pytest.fixture
def all_is_long(monkeypatch):
    def start():
        monkeypatch.setattr(excerpt, "_HELD_SAMPLES", 10)
        monkeypatch.setattr(rebuilding, "_CARRIED_BYTES", 10)
        monkeypatch.setattr("idiovox.phones.speech._KEPT_SAMPLES", 10)

    return start


def test_long_speech_is_stored_and_rebuilt_as_short_speech_is(labelled, examples, tmp_path, all_is_long):
    narrow = dataclasses.replace(idiovox.load_system(), most_hz=4000.0)
    june = [
        Recording(read_samples(examples / f"june-fr-{n}.flac", hz), hz) for n, hz in ((1, 44100), (2, 8000))
    ]
    entries = [Entry(labelled, "A"), *(Entry(recording, "June") for recording in june)]

    def contents(path):
        assert enroll(path, entries, run=Run(jobs=1)).added == 3
        yield [query(path, f"SELECT * FROM {table}") for table in TABLES]
        identify(path, examples / "allison-es.flac", system=narrow, run=Run(jobs=1))
        yield [query(path, f"SELECT * FROM {table}") for table in TABLES]

    held = [*contents(tmp_path / "held.db")]
    all_is_long()
    assert enrolling.take(narrow, labelled).flac is None
    assert [*contents(tmp_path / "streamed.db")] == held


def test_a_long_source_that_changes_before_it_is_stored_is_refused(labelled, examples, all_is_long):
    all_is_long()
    about = enrolling.take(idiovox.load_system(), labelled).excerpt
    shutil.copy(examples / "allison-en-1.flac", labelled.source)
    with pytest.raises(InputError, match="changed while it was being enrolled"):
        excerpt.encoded_from_source(about, labelled)


def test_a_new_version_rebuilds_once(gallery, examples, monkeypatch):
    before = gallery.read_bytes()
    ranking = identify(gallery, examples / "june-fr-2.flac").ranking
    assert gallery.read_bytes() == before
    monkeypatch.setattr(rebuilding, "version", lambda name: "99")
    assert identify(gallery, examples / "june-fr-2.flac").ranking == ranking
    assert all(" 99 " in stamp for (stamp,) in query(gallery, "SELECT stamp FROM recordings"))


def test_enrolling_twice_changes_nothing(gallery, examples, tmp_path):
    before, (samples, rate_hz) = gallery.read_bytes(), soundfile.read(examples / "june-fr-1.flac")
    soundfile.write(tmp_path / "copy.wav", samples, rate_hz)
    again = enroll(gallery, [examples / "june-fr-1.flac", tmp_path / "copy.wav"], speaker=" June")
    assert (again.added, again.already_there, again.refused) == (0, 2, ())
    with pytest.raises(InputError, match=r"june-fr-1\.flac and array hold the same audio"):
        enroll(gallery, (samples[40_000:] * 0.9, rate_hz), speaker="June")
    for spans in ((), ((2, 9),)):
        with pytest.raises(InputError, match="'June' has the same audio"):
            enroll(gallery, Recording(examples / "june-fr-1.flac", spans=spans), speaker="Julie")
    assert gallery.read_bytes() == before


def test_two_speakers_may_come_from_one_file(tmp_path, examples):
    call = np.concatenate(
        [read_samples(examples / f"{n}-1.flac", 16000)[:96_000] for n in ("allison-en", "june-fr")]
    )
    entries = [
        Entry(Recording(call, 16000, spans=(span,)), name) for name, span in (("A", (0, 6.1)), ("a", (6, 12)))
    ]
    done = enroll(tmp_path / "g.db", entries)
    assert done.added == 2
    assert "Check their spelling" in done.cautions[0]


def test_names_that_differ_in_spacing_get_a_caution(examples, tmp_path):
    enroll(tmp_path / "g.db", Recording(examples / "june-fr-1.flac", spans=((0, 4),)), speaker="Mary Ann")
    done = enroll(
        tmp_path / "g.db", Recording(examples / "june-fr-2.flac", spans=((0, 4),)), speaker="Maryann"
    )
    assert done.cautions == (
        "'Mary Ann' and 'Maryann' are enrolled as different speakers. Check their spelling.",
    )


def test_a_bad_file_is_reported_and_the_others_are_kept(tmp_path, examples):
    for name in ("007", "NA"):
        (tmp_path / "corpus" / name).mkdir(parents=True)
    (tmp_path / "corpus/007/a.wav").write_text("not audio")
    soundfile.write(tmp_path / "corpus/007/b.wav", np.zeros(32_000), 16000)
    shutil.copy(examples / "june-fr-1.flac", tmp_path / "corpus/NA")
    for name in ("g.db", "from cache.db"):
        done = enroll(tmp_path / name, tmp_path / "corpus", run=Run(jobs=1, cache=tmp_path / "cache"))
        assert ["a.wav" in done.refused[0], "b.wav: it is silent" in done.refused[1]] == [True, True]
        assert names(tmp_path / name) == ["NA"]
    with pytest.raises(InputError, match="Nothing was enrolled"):
        enroll(tmp_path / "none.db", tmp_path / "corpus/007/a.wav", speaker="X")
    assert not (tmp_path / "none.db").exists()


def test_limits(gallery, examples, monkeypatch):
    monkeypatch.setattr(enrolling, "MOST_RECORDINGS", 1)
    with pytest.raises(InputError, match="the most that a gallery keeps of one speaker"):
        enroll(gallery, examples / "june-fr-2.flac", speaker="June")
    monkeypatch.setattr(excerpt, "MOST_HOURS", 0.001)
    with pytest.raises(InputError, match="hours are selected"):
        enroll(gallery, examples / "june-fr-2.flac", speaker="Julie")


@pytest.mark.parametrize("name", ["", " ", "a\x1b[2J", "x" * 201, "\udce9"])
def test_unusable_names_are_refused(gallery, name):
    with pytest.raises(InputError, match="cannot be a speaker's name"):
        idiovox.rename_speaker(gallery, "June", name)


def test_renaming(gallery):
    idiovox.rename_speaker(gallery, "June", "Zoe\u0301'); DROP TABLE speakers; --")
    assert names(gallery) == ["Allison", "Zoé'); DROP TABLE speakers; --"]
    with pytest.raises(InputError, match="already has"):
        idiovox.rename_speaker(gallery, "Allison", names(gallery)[1])
    with pytest.raises(InputError, match="no speaker named 'June'"):
        idiovox.remove_speakers(gallery, "Allison", "June")
    assert len(names(gallery)) == 2


def test_removal_leaves_none_of_the_bytes(gallery, examples, tmp_path):
    blobs = "SELECT flac FROM speech UNION SELECT packed FROM profiles UNION SELECT record FROM records"
    pieces = {
        blob[at : at + 32] for (blob,) in query(gallery, blobs) for at in range(0, len(blob) - 32, 4000)
    }
    enroll(tmp_path / "without.db", examples / "allison-en-1.flac", speaker="Allison")
    before, without = gallery.read_bytes(), (tmp_path / "without.db").read_bytes()
    others = b"".join(blob for (blob,) in query(tmp_path / "without.db", blobs))
    hers = {b"June", b"june-fr", sha256(examples / "june-fr-1.flac").encode()} | pieces
    hers = [piece for piece in hers if piece in before and piece not in others]
    idiovox.remove_speakers(gallery, "June")
    after = gallery.read_bytes()
    assert len(hers) > 100
    assert not [piece for piece in hers if piece in after]
    assert len(after) == len(without)
    assert os.name != "posix" or stat.S_IMODE(gallery.stat().st_mode) == 0o600
    assert [one.speaker for one in identify(gallery, examples / "june-fr-1.flac").ranking] == ["Allison"]


def test_the_commands(tmp_path, examples):
    def run(*words):
        return CliRunner().invoke(build(), list(map(str, words)), catch_exceptions=False).stdout

    path, table = tmp_path / "my #1 gallery?.db".replace("?", "?" * (os.name == "posix")), tmp_path / "m.csv"
    table.write_text(f"path,speaker\n{examples / 'allison-en-1.flac'},[bold]A\n", encoding="utf-8")
    assert "1 enrolled" in run("enroll", path, table)
    with pytest.raises(InputError, match="--name"):
        run("enroll", path, examples / "june-fr-1.flac")
    run("enroll", path, examples / "june-fr-1.flac", "--name", "J", "--span", "0-12")
    run("gallery", "rename", path, "J", "June")
    listed = json.loads(run("gallery", "list", path, "--json"))["speakers"]
    assert (listed[0]["speaker"], listed[0]["recordings"][0]["spans"]) == ("June", [[0, 12]])
    found = json.loads(run("identify", path, examples / "june-fr-2.flac", "--json"))
    assert [one["speaker"] for one in found["ranking"]] == ["June", "[bold]A"]
    assert "[bold]A" in run("identify", path, examples / "june-fr-1.flac")
    run("gallery", "remove", path, "June")
    assert "June" not in run("gallery", "list", path)
    (tmp_path / "hers").mkdir()
    shutil.copy(examples / "june-fr-2.flac", tmp_path / "hers")
    assert "1 enrolled" in run("enroll", path, tmp_path / "hers", "--speaker", "June")


def test_two_voices_are_refused_as_compare_refuses_them(tmp_path, examples):
    allison, june = (read_samples(examples / f"{n}-1.flac", 16000) for n in ("allison-en", "june-fr"))
    both = np.concatenate([np.zeros(320_000), allison, june])
    recording = Recording(np.column_stack([0 * both, both]), 16000, channel=2, spans=((20, 60),))
    with pytest.raises(InputError, match="more than one voice") as expected:
        examine(recording, idiovox.load_system()).profile()
    with pytest.raises(InputError) as found:
        enroll(tmp_path / "g.db", recording, speaker="A")
    assert str(expected.value) in str(found.value)
