import hashlib

import numpy as np
import pytest

from idiovox import Entry, Recording
from idiovox.engine.model import Provenance
from idiovox.engine.provenance import file_hashes, id_hashes, speakers_met

NONE = np.zeros(0, np.int64)


def test_stored_hashes_are_the_first_15_digits_of_sha_256(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name)
    a, b = (int(hashlib.sha256(text).hexdigest()[:15], 16) for text in (b"a", b"b"))
    assert id_hashes("ab").tolist() == [a, b]
    assert file_hashes([Entry(Recording(tmp_path / name), "x") for name in "aba"]).tolist() == [a, b, a]


def test_one_known_recording_gives_its_speaker_away_under_any_name():
    entries = [Entry(Recording(np.full(9, row / 9), 8000), name) for row, name in enumerate("aabc")]
    files = file_hashes(entries)
    assert speakers_met(entries, files, Provenance(NONE, files[1:2])) == {"a"}
    assert speakers_met(entries, files, Provenance(id_hashes("c"), files[1:2])) == {"a", "c"}


@pytest.mark.parametrize(
    ("name", "public_id"),
    [
        ("103-1240-0000.mp3", "ls103"),
        ("1001_DFA_ANG_XX.wav", "crema1001"),
        ("0a7c2a8d_nohash_12.wav", "sc0a7c2a8d"),
        ("000360013.WAV", "so0036"),
        ("cen1-fash-b.sph", "fash"),
        ("common_voice_en_77.mp3", "cv01234567"),
    ],
)
def test_a_public_corpus_s_speaker_is_known_by_the_file_s_name(name, public_id, tmp_path):
    entries = [
        Entry(Recording(tmp_path / name), "0123456789"),
        Entry(Recording(tmp_path / f"x{name}"), "01234567"),
    ]
    assert speakers_met(entries, np.arange(2), Provenance(id_hashes([public_id]), NONE)) == {"0123456789"}
