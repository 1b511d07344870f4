import dataclasses
import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import idiovox
from idiovox import InputError, Recording, compare, enroll, identify, read_samples, simulate
from idiovox.gallery import rows


def with_pairings(change):
    system = idiovox.load_system()
    return dataclasses.replace(system, pairings=change(system.pairings))


def bounded(low, high):
    return with_pairings(
        lambda all_: {k: dataclasses.replace(p, bounds=(low, high)) for k, p in all_.items()}
    )


def call(path):
    return (read_samples(path, 8000) * 2**14).astype("int16"), 8000


@pytest.mark.parametrize("narrow", [False, True])
def test_each_lr_and_its_phones_are_those_of_compare(gallery, examples, narrow, monkeypatch):
    monkeypatch.setattr(rows, "_CHUNK", 1)
    known = {"June": [examples / "june-fr-1.flac"], "Allison": [examples / "allison-en-1.flac"]}
    known["Allison"].append(call(examples / "allison-es.flac"))
    enroll(gallery, known["Allison"], speaker="Allison")
    questioned = (call if narrow else str)(examples / "june-fr-2.flac")
    found = identify(gallery, questioned)
    assert [one.speaker for one in found.ranking] == ["June", "Allison"]
    for one in found.ranking:
        expected = compare(known[one.speaker], questioned)
        assert one.log10_lr == pytest.approx(expected.log10_lr, abs=1e-4)
        assert one.unbounded_log10_lr == pytest.approx(expected.unbounded_log10_lr, abs=1e-4)
        assert one.search_log10_lr == pytest.approx(one.log10_lr - math.log10(2))
        strongest = {ipa: value for ipa, value in list(expected.by_phone.items())[:3] if value > 0}
        assert dict(one.phones) == pytest.approx(strongest, abs=1e-4)


def test_ties_at_a_bound_follow_the_unbounded_lr(gallery, examples):
    for file, best in (("june-fr-2.flac", "June"), ("allison-en-2.flac", "Allison")):
        found = identify(gallery, examples / file, system=bounded(0, 0))
        assert (found.ranking[0].speaker, [one.log10_lr for one in found.ranking]) == (best, [0, 0])


def test_support_shrinks_with_the_size_of_the_search(gallery, examples):
    system = bounded(2, 2)
    assert "2 are supported" in identify(gallery, examples / "june-fr-2.flac", system=system).sentence
    idiovox.remove_speakers(gallery, "Allison")
    assert "supports June" in identify(gallery, examples / "june-fr-2.flac", system=system).sentence
    with closing(sqlite3.connect(gallery)) as db, db:
        for copy in range(100, 110):  # of June's records, under later names
            db.execute("INSERT INTO speakers VALUES (?, ?, NULL)", [copy, f"X{copy}"])
            db.execute(
                "INSERT INTO records SELECT ?, against_narrow, crc, record FROM records WHERE speaker = 2",
                [copy],
            )
            db.execute(
                "INSERT INTO recordings SELECT ?, ?, name, sha256, channel, spans, ?, cautions, stamp, speech_s, NULL "
                "FROM recordings WHERE id = 2",
                [copy] * 3,
            )
            db.execute("INSERT INTO profiles SELECT ?, packed FROM profiles WHERE recording = 2", [copy])
    found = identify(gallery, examples / "june-fr-2.flac", system=system)
    assert (found.searched, found.ranking[0].log10_lr, found.supported) == (11, 2, ())
    assert "among 11 speakers nobody could be" in found.sentence
    assert "June and X100 were enrolled from the same audio" in " ".join(found.cautions)


def test_a_stranger_is_not_supported(gallery, examples):
    idiovox.remove_speakers(gallery, "June")
    found = identify(gallery, examples / "june-fr-2.flac", system=bounded(-3, 0.9))
    assert found.sentence.startswith("Nobody is supported")


def test_enrolled_audio_gets_no_lr_even_through_a_telephone(gallery, examples):
    part = read_samples(Recording(examples / "june-fr-1.flac", spans=((3, 12),)), 16000)
    phoned = simulate(part, 16000, idiovox.Channel.parse("telephone"), np.random.default_rng(0))
    for audio in (examples / "june-fr-1.flac", (phoned, 16000)):
        found = identify(gallery, audio)
        first, second = found.ranking
        assert (first.speaker, first.log10_lr, first.same_audio) == ("June", None, "june-fr-1.flac")
        assert (second.search_log10_lr, found.supported) == (None, ())
        assert "enrolled for June" in found.sentence


def test_speakers_who_cannot_be_scored_get_no_number(gallery, examples):
    done = enroll(gallery, Recording(examples / "allison-es.flac", spans=((1, 2.3),)), speaker="Brief")
    assert "Brief cannot be searched yet" in done.cautions[0]
    enroll(gallery, call(examples / "allison-en-2.flac"), speaker="Caller")
    only_wide = with_pairings(lambda all_: {"wide": all_["wide"]})
    found = identify(gallery, examples / "june-fr-2.flac", system=only_wide)
    assert found.searched == 2
    assert {one.speaker for one in found.ranking[2:] if one.log10_lr is None and one.note} == {
        "Brief",
        "Caller",
    }
    assert "2 of the speakers could not be searched" in " ".join(found.cautions)


def test_an_empty_gallery_gives_no_ranking(gallery, examples):
    idiovox.remove_speakers(gallery, "June", "Allison")
    with pytest.raises(InputError, match="no speaker is enrolled"):
        identify(gallery, examples / "june-fr-2.flac")


def test_a_chance_likeness_of_peaks_does_not_name_an_unlike_speaker(gallery, examples, monkeypatch):
    monkeypatch.setattr("idiovox.gallery.identifying.first_shared", lambda a, b: (a[0], b[0]))
    found = identify(gallery, examples / "june-fr-2.flac", system=bounded(-1, -1))
    assert [one.same_audio for one in found.ranking] == [None, None]
