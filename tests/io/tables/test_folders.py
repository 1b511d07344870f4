import pytest
from audio_files import RATE_HZ, encode, speech, write

from idiovox import Entry, InputError, Recording, read_corpus
from idiovox.io.tables.corpus import as_corpus
from idiovox.io.tables.folders import PassedOverWarning


def test_content_says_what_is_a_recording_and_the_rest_is_listed(tmp_path):
    (folder := tmp_path / "A").mkdir()
    samples = speech(seconds=1)
    encode(tmp_path / "a.ts", samples, RATE_HZ, "aac").rename(folder / "camera.MTS")
    write(folder / "no suffix", samples, RATE_HZ, format="FLAC")
    for name in ("camera.txt", "notes.txt", "warrant.pdf", "broken.wav", ".hidden"):
        (folder / name).write_text("some words")
    (folder / "voice.silk").write_bytes(b"#!SILK_V3")
    with pytest.warns(PassedOverWarning, match="recordings: A/notes.txt, A/warrant.pdf.$"):
        names = [str(entry.recording) for entry in read_corpus(tmp_path)]
    assert names == ["A/broken.wav", "A/camera.MTS", "A/no suffix", "A/voice.silk"]


@pytest.mark.parametrize("other", ["anna lee", "Anna  Lee", "AnnaLee"])
def test_speakers_who_differ_only_in_case_or_spacing_are_both_named(tmp_path, other):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    (tmp_path / "m.csv").write_text(f"path,speaker\na.wav,Anna Lee\nb.wav,{other}\n")
    with pytest.raises(InputError, match=f"'Anna Lee' and '{other}'"):
        as_corpus(tmp_path / "m.csv")
    with pytest.warns(UserWarning, match=f"'Anna Lee' and '{other}'"):
        as_corpus([Entry(Recording("a.wav"), name) for name in ("Anna Lee", other)])


def test_a_session_is_one_in_any_case(tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    (tmp_path / "m.csv").write_text("path,speaker,session\na.wav,A,May\nb.wav,A,may\n")
    assert [entry.session for entry in read_corpus(tmp_path / "m.csv")] == ["May", "May"]
