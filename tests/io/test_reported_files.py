"""Files rebuilt from public bug reports. ``my call.flac`` is one speaker to 6 s, then another to 12 s."""

import numpy as np
import pytest
import soundfile

from idiovox import InputError, Recording, read_corpus, read_samples
from idiovox.io.audio.reader import AudioReader
from idiovox.io.labels import read_turns
from idiovox.io.tables.sidecars import read_transcript
from idiovox.io.tables.trials import Trials
from idiovox.phones.labelled import read_phones


@pytest.fixture
def files(shared):
    return shared / "cases" / "files"


@pytest.mark.parametrize("name", ["g721.wav", "rifx.wav"])
def test_libsndfiles_samples(files, name):
    samples, rate_hz = soundfile.read(files / name, 10**6, dtype="float32")
    np.testing.assert_array_equal(read_samples(files / name, 16000), read_samples((samples, rate_hz), 16000))


def test_late_sound_is_no_damage(files):
    reader = AudioReader(files / "late_audio.mp4")
    samples = np.concatenate(list(reader.blocks()))
    assert np.flatnonzero(abs(samples) > 1e-3)[0] / 16000 == pytest.approx(4.1, abs=0.2)
    assert (reader.facts.duration_s, reader.facts.cautions) == (pytest.approx(12, abs=0.01), ())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mono_then_stereo.mp3", "to stereo at 22050 Hz at 0:08.07"),
        ("ulaw_shorten.sph", "shorten"),
        ("wechat.amr", "SILK"),
        ("stub.dss", "DSS"),
    ],
)
def test_refusals(files, name, cause):
    with pytest.raises(InputError, match=cause):
        read_samples(files / name, 16000)


@pytest.mark.parametrize(
    "name",
    ["my call.rttm", "spaced_file_two_speakers.rttm", "turns/call.srt", "turns/call.vtt", "turns/call.json"],
)
def test_turns(files, name):
    assert read_turns(files / name, "B", audio_name="my call") == ((6, 12),)
    if name.startswith("turns"):
        assert read_transcript(files / name) == "first voice second voice"


@pytest.mark.parametrize(
    ("suffix", "program"), [("cha", "CHAT"), ("trs", "Transcriber"), ("exb", "EXMARaLDA")]
)
def test_unsupported_turns(files, suffix, program):
    with pytest.raises(InputError, match=program):
        read_turns(files / f"turns/call.{suffix}", "B")


def test_folder(files):
    assert [entry.speaker for entry in read_corpus(files / "folder")] == ["A", "A", "J"]


@pytest.mark.parametrize(
    ("name", "spans"),
    [("trials", [(6, 12), (0, 6), (6, 12)]), ("voices.lst", [(6, 12)]), ("sre_key.tsv", [(6, 12)])],
)
def test_kaldi(files, name, spans):
    trials = Trials(files / "kaldi" / name)
    sides, (known, questioned) = trials.recordings(), trials.keys(list(trials))
    assert [(one.name, *one.spans) for key in known for one in sides[key]] == [("r1.flac", s) for s in spans]
    assert {one.name for key in questioned for one in sides[key]} == {"r2.flac"}


def test_labels(files):
    with pytest.raises(InputError, match="--alphabet"):
        read_phones(Recording("a.wav", labels=files / "june_upper.lab"), duration_s=60, rate_hz=16000)
    phones, _ = read_phones(
        Recording("a.wav", labels=files / "allison_emu.lab"), duration_s=60, rate_hz=16000
    )
    assert (phones[2].ipa, phones[2].end) == ("p", 0.28) and "ɥ" not in {phone.ipa for phone in phones}
