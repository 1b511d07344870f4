from pathlib import Path

import pytest

from idiovox.errors import InputError
from idiovox.intervals import Interval, Tier
from idiovox.io.labels import read_turns, write_textgrid

CASES = Path(__file__).parents[2] / "data" / "labels"
A = ((0.25, 0.82), (0.9, 1.19))


def grid(folder, **tiers):
    path = folder / "turns.TextGrid"
    write_textgrid(path, [Tier(n, tuple(Interval(*i) for i in items)) for n, items in tiers.items()], 20)
    return path


@pytest.mark.parametrize("name", ["turns.rttm", "two_speakers.TextGrid"])
def test_two_speakers(name):
    assert read_turns(CASES / name, "spkA") == A
    assert read_turns(CASES / name, "SPKB") == ((1.25, 1.4),)
    for speaker in (None, "spkC"):
        with pytest.raises(InputError, match=r"(?=.*'spkA')(?=.*'spkB').*--speaker"):
            read_turns(CASES / name, speaker)


@pytest.mark.parametrize("speaker", ["spkA", "words", None])
def test_elan_participant_or_tier(speaker):
    assert read_turns(CASES / "elan_unaligned_slot.eaf", speaker) == A


def test_a_tier_for_each_speaker(tmp_path):
    path = grid(tmp_path, officer=[(0, 2, "where were you")], Zoë=[(2, 3, "at home"), (5, 6, "x")])
    assert read_turns(path, "Zoe\u0308") == ((2, 3), (5, 6))


@pytest.mark.parametrize("tier", ["speaker", "who"])
def test_speakers_as_labels(tmp_path, tier):
    path = grid(tmp_path, **{tier: [(0, 2, "A"), (2, 3, "B "), (5, 6, "A: yes"), (7, 8, "a")]})
    assert read_turns(path, "A") == ((0, 2), (5, 6))
    with pytest.raises(InputError, match="'A', 'B'"):
        read_turns(path, None)


def test_a_tier_of_all_the_turns_is_not_one_speaker(tmp_path):
    with pytest.raises(InputError, match="'A', 'B'"):
        read_turns(grid(tmp_path, speaker=[(0, 2, "A"), (2, 3, "B")]), "speaker")


def test_the_word_a_is_not_speaker_a(tmp_path):
    path = grid(tmp_path, words=[(4, 5, "A"), (5, 6, "cat")], speaker=[(0, 2, "A"), (4, 6, "B")])
    assert read_turns(path, "A") == ((0, 2),)


def test_overlapped_speech_is_left_out(tmp_path):
    (tmp_path / "a.txt").write_text("0\t10\tthe suspect\n4\t5\tofficer\n9\t12\tofficer\n")
    assert read_turns(tmp_path / "a.txt", "the suspect") == ((0, 4), (5, 9))


def test_names_that_look_like_pauses(tmp_path):
    path = grid(tmp_path, speaker=[(0, 2, "SP"), (2, 3, "sil"), (4, 6, "JD")])
    assert read_turns(path, "SP") == ((0, 2),)
    with pytest.raises(InputError, match=r"'SP', 'JD'\."):
        read_turns(path, None)


def test_one_turn_with_a_long_name(tmp_path):
    (tmp_path / "a.txt").write_text("1.5\t10\tman in the car\n")
    assert read_turns(tmp_path / "a.txt", None) == ((1.5, 10),)


def test_rttm_of_several_recordings(tmp_path):
    path = tmp_path / "all.rttm"
    path.write_text("SPEAKER one 1 1 1 <NA> <NA> A <NA>\nSPEAKER two 1 5 1 <NA> <NA> A <NA>\n")
    assert read_turns(path, "A", audio_name="two") == ((5, 6),)
    with pytest.raises(InputError, match="one, two"):
        read_turns(path, "A")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rttm", "SPEAKER my call 1 0 1 <NA> <NA> Ann B\nspeaker my\xa0call 1 2 1 <NA> <NA> Ann\xa0B\0\n"),
        ("a.srt", "1\n0:00:00,0 --> 0:00:01,0\nAnn B: a\n\n2\n0:00:02,0 --> 0:00:03,0\nAnn\xa0B: b\n"),
        ("a.txt", "0\t1\tAnn B\n2\t3\tAnn  B\n"),
    ],
)
def test_no_turn_is_lost_to_another_kind_of_space(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_turns(tmp_path / name, "Ann B", audio_name="my call") == ((0, 1), (2, 3))
