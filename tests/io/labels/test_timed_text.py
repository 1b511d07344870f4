"""Turns and transcripts from diarisers, subtitlers and recognisers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox import InputError, Recording
from idiovox.io.labels import read_labels, read_turns, turn_speakers
from idiovox.io.tables.sidecars import read_transcript

SRT = "1\n00:00:00,000 --> 00:00:06,000\n{}first\nvoice\n\n2\n00:00:06,000 --> 00:00:12,5\n{}second <i>voice</i>\n"
ROWS = [(0, 6, " first voice", "Ann Lee"), (6, 12.5, " second voice", "B")]
FORMS = {
    "whisperx.srt": SRT.format("[Ann Lee]: ", "[B]: "),
    "zoom.srt": SRT.format("Ann Lee: ", "- B: [laughs] "),
    "misnamed.txt": SRT.format("[Ann Lee] ", "[B] "),
    "teams.vtt": "WEBVTT\n\nNOTE made at 10:00.000\n\nid/1\n00:00.000 --> 00:06.000 align:left\n"
    "<v Ann Lee>first <00:01.000>voice<00:02.000></v>\n\nid/2\n"
    "00:00:06.000 --> 00:00:12.500\n<v.loud B>second&nbsp;voice",
    "whisper.json": json.dumps(
        {"segments": [dict(zip(("start", "end", "text", "speaker"), row, strict=True)) for row in ROWS]}
    ),
    "cpp.json": json.dumps(
        {
            "transcription": [
                {"offsets": {"from": 1000 * a, "to": 1000 * b}, "text": text, "speaker": who}
                for a, b, text, who in ROWS
            ]
        }
    ),
    "list.json": json.dumps(
        [{"timestamp": [a, b], "text": text, "speaker": who} for a, b, text, who in ROWS]
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_captions_give_turns_and_text(tmp_path, name):
    (path := tmp_path / name).write_text(FORMS[name], encoding="utf-8-sig", newline="\r\n")
    assert turn_speakers(path) == ["Ann Lee", "B"]
    assert (read_turns(path, "Ann Lee"), read_turns(path, "B")) == (((0, 6),), ((6, 12.5),))
    assert read_transcript(path) == "first voice second voice"
    assert read_transcript(path, Recording("a.wav", turns=path, speaker="B")) == "second voice"
    assert read_transcript(path, Recording("a.wav", spans=((0, 7),))) == "first voice"


def test_a_caption_of_two_speakers_is_neithers(tmp_path):
    (path := tmp_path / "a.srt").write_text(SRT.format("A: ", "A: yes\nB: "))
    assert read_turns(path, "A") == ((0, 6),)


def test_captions_without_names_are_one_speakers(tmp_path):
    (path := tmp_path / "a.srt").write_text(SRT.format("Note: ", ""))
    assert read_turns(path, None) == ((0, 12.5),)
    assert read_transcript(path) == "Note: first voice second voice"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SRT.format("A: ", "B: ").replace("00:00:12,5", "soon"), "2 captions, and 1"),
        (SRT.format("A: ", "B: ").replace("00:00:12,5", "00:00:05,000"), "before it starts"),
        ('{"segments": [{"start": 0, "end": null}]}', "where a number should"),
        ('{"segments": [', "JSON is broken"),
        ('{"text": "hello"}', "without Whisper's segments"),
        ("@UTF8\n@Begin\n*A:\thello .\n", "CHAT"),
        ('<?xml version="1.0"?>\n<Trans><Speakers/></Trans>', "Transcriber"),
        ('<?xml version="1.0"?>\n<basic-transcription></basic-transcription>', "EXMARaLDA"),
    ],
    ids=lambda value: value[:10],
)
def test_what_cannot_be_read_says_why(tmp_path, text, cause):
    (path := tmp_path / "a.srt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_turns(path, "A")


names = st.lists(st.sampled_from(["call", "2", "01", "Zoé", "x-1"]), min_size=1, max_size=4).map(" ".join)


@given(
    names, names, st.sampled_from(["", " <NA>", " <NA> <NA>", " 0.97 <NA>"]), st.sampled_from(["6", "6.00"])
)
def test_spaces_in_names_do_not_shift_the_fields(tmp_path_factory, recording, speaker, rest, start):
    folder = tmp_path_factory.getbasetemp()
    lines = [f"SPEAKER {name} 1 {start} 4.5 <NA> <NA> {speaker}{rest}\n" for name in (recording, "other")]
    (folder / "a.rttm").write_text("".join(lines), encoding="utf-8")
    assert read_turns(folder / "a.rttm", speaker, audio_name=recording) == ((6, 10.5),)
    (folder / "a.ctm").write_text(f"{recording} 1 {start} 0.25 AA{rest[:5]}\n", encoding="utf-8")
    [phone] = read_labels(folder / "a.ctm")[0].intervals
    assert (phone.start, phone.end, phone.label) == (6, 6.25, "AA")
