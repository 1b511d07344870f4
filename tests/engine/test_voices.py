"""The search for voices, on the example recordings. The last test uses ../shared."""

import csv

import numpy as np
import pytest
import soundfile
import soxr

import idiovox
from idiovox import Recording
from idiovox.engine import examining, voice_groups
from idiovox.engine import voices as search

RATE = 16_000


def in_turns(sides, turn_s, rounds):
    size = turn_s * RATE
    return np.concatenate(
        [
            0.03 * side[turn * size : (turn + 1) * size] / side.std()
            for turn in range(rounds)
            for side in sides
        ]
    )


def assert_turns(found, count, turn_s, rounds):
    assert [turn.label for turn in found] == [f"voice {n + 1}" for n in range(count)] * rounds
    assert [turn.start for turn in found] == pytest.approx(np.arange(count * rounds) * turn_s, abs=0.9)


@pytest.fixture(scope="module")
def man(voices):
    return soxr.resample(voices["june-fr-1"], 0.75, 1)


def test_three_voices_get_a_tier_each_in_the_order_that_they_speak(voices, man):
    child = soxr.resample(voices["june-fr-2"], 1.3, 1)
    found = idiovox.inspect((in_turns([man, voices["allison-en-1"], child], 4, 3), RATE))
    assert_turns(found.voices, 3, 4, 3)
    assert [tier.name for tier in found.turn_tiers] == ["voice 1", "voice 2", "voice 3"]


@pytest.mark.parametrize(("name", "length_s"), [("june-fr-2", 5), ("allison-en-1", 10), ("june-fr-1", 19)])
def test_a_loop_of_one_speaker_is_one_voice(name, length_s, voices):
    assert idiovox.inspect((np.tile(voices[name][: length_s * RATE + 77], 8), RATE)).voices == ()


@pytest.mark.parametrize("allison", ["allison-en-1", "allison-es"])
def test_two_alike_voices_that_take_turns_are_found(allison, voices):
    samples = in_turns([voices[allison], voices["june-fr-1"]], 5, 3)
    assert_turns(idiovox.inspect((samples, RATE)).voices, 2, 5, 3)


def test_a_loop_of_two_speakers_has_all_their_turns(voices, man):
    both = in_turns([voices["allison-en-1"], man], 6, 2)
    assert_turns(idiovox.inspect((np.tile(both, 3), RATE)).voices, 2, 6, 6)


def test_the_speech_may_end_anywhere_in_a_window(voices, man):
    both = in_turns([voices["allison-en-1"], man], 5, 2)
    for cut in range(320, 8000, 480):
        assert len(idiovox.inspect((both[:-cut], RATE)).turn_tiers) == 2


def test_turns_hold_only_what_was_selected(voices, man):
    both = np.r_[voices["allison-en-1"][: 15 * RATE], man[: 10 * RATE]]
    recording = Recording(both, RATE, spans=((1, 6), (9, 25)))
    found = idiovox.inspect(recording).voices
    assert [turn.label for turn in found] == ["voice 1", "voice 1", "voice 2"]
    assert (found[0].end, found[1].start) == (6, 9)
    with pytest.raises(idiovox.SeveralVoicesError, match=r"they change at 0:1[45]\.\d\. "):
        idiovox.compare(recording, (voices["allison-en-2"], RATE))


def test_the_system_joins_one_speakers_groups_and_no_others(voices, man, monkeypatch):
    """Her two halves, the second through another microphone, are handed to it as two groups."""
    hers = voices["allison-en-1"][: 20 * RATE].copy()
    hers[10 * RATE :] = idiovox.simulate(hers[10 * RATE :], RATE, "handset", np.random.default_rng(0))
    samples = np.r_[hers, man[: 12 * RATE]]
    spoken = examining.examine((samples, RATE), idiovox.load_system()).speech.spoken
    times_s = np.flatnonzero(spoken)[20::40] / 100
    monkeypatch.setattr(
        voice_groups.Windows, "settled", lambda self, groups: np.digitize(times_s[: len(self)], (10, 20))
    )
    found = idiovox.inspect((samples, RATE)).voices
    assert [(turn.label, round(turn.start)) for turn in found] == [("voice 1", 0), ("voice 2", 20)]


def test_groups_that_are_read_in_lots_have_the_same_samples(voices, monkeypatch):
    speech = examining.examine(
        (np.r_[voices["june-fr-1"], voices["june-fr-2"]], RATE), idiovox.load_system()
    ).speech
    frames = np.concatenate([samples for _, samples in speech.sound.blocks()]).reshape(-1, 160)
    owners = np.arange(len(frames)) // 300 % 4 - 1
    monkeypatch.setattr(search, "_HELD_FRAMES", len(frames) // 2)
    for group, samples in zip(range(3), search._excerpts(owners, 3, speech), strict=True):
        np.testing.assert_array_equal(samples, frames[owners == group].ravel())


def test_one_speaker_is_passed_without_being_measured_again(voices, monkeypatch):
    monkeypatch.setattr(search, "_profile", None)
    for name in ("allison-en-1", "allison-es", "june-fr-1", "june-fr-2"):
        assert idiovox.inspect((voices[name], RATE)).voices == ()


def test_each_recording_is_searched_once(voices, examples, tmp_path, monkeypatch):
    searched = []
    monkeypatch.setattr(examining, "find_turns", lambda source, system: searched.append(source) or ())
    soundfile.write(call := tmp_path / "call.wav", soxr.resample(voices["allison-en-2"], 2, 1), RATE // 2)
    idiovox.compare([examples / "allison-en-1.flac", call], examples / "june-fr-1.flac", one_person=True)
    assert len(searched) == 3
    idiovox.enroll(tmp_path / "g.db", examples / "june-fr-1.flac", speaker="June", run=idiovox.Run(jobs=1))
    idiovox.identify(tmp_path / "g.db", call)
    assert len(searched) == 5


def test_a_meeting_of_four_readers(shared):
    folder = shared / "speech" / "eval"
    with (folder / "recordings.csv").open(encoding="utf-8") as file:
        paths = {row["speaker"]: row["path"] for row in csv.DictReader(file) if row["kind"] == "wide"}
    sides = [idiovox.read_samples(folder / paths[name], RATE) for name in sorted(paths)[:4]]
    assert_turns(idiovox.inspect((in_turns(sides, 5, 3), RATE)).voices, 4, 5, 3)
