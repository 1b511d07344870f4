"""Timed text from subtitlers and speech recognisers: SRT, WebVTT and Whisper's JSON."""

import html
import json
import re
from typing import Any, NamedTuple

from idiovox.intervals import Interval
from idiovox.io.labels.tiers import FileTier, FormatError, number

_TIMING = re.compile(r"^[ \t]*[\d:.,]+[ \t]*-->", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.\S+)?\s+([^<>]+)>|\[([^][]{1,60})\]:")
_NAME = re.compile(
    r"([^\s:][^:]{0,59}):(?:\s|$)|[\[(]((?i:speaker)[^])]{1,20})[])]|\[([^][]{1,60})\](?=\s*\S)"
)
_NO_WORDS = re.compile(r"\0|<[^<>]*>|\{\\[^{}]*\}|\[[^][]*\]")


class Caption(NamedTuple):
    start: float
    end: float
    speaker: str | None
    text: str


def parse(text: str) -> list[Caption] | None:
    """None if the text is in none of these formats."""
    if re.match(r'\s*(\{\s*"|\[\s*\{)', text):
        return _whisper(text)
    if (is_vtt := text.lstrip().startswith("WEBVTT")) or _TIMING.search(text[:1000]):
        return _subtitles(text, is_vtt=is_vtt)
    return None


def turn_tier(captions: list[Caption]) -> FileTier:
    """Where some captions name a speaker, the others are nobody's."""
    named = [caption for caption in captions if caption.speaker] or captions
    return FileTier("speakers", tuple(Interval(c.start, c.end, c.speaker or "speaker") for c in named))


def _subtitles(text: str, *, is_vtt: bool) -> list[Caption]:
    import pysubs2

    if is_vtt:  # pysubs2 would take notes, cue names and the times of single words for text or for cues
        cues = (block[at.start() :] for block in re.split(r"\n\n+", text) if (at := _TIMING.search(block)))
        text = re.sub(r"<[\d:.]+>", "", "\n\n".join(cues))
    events = pysubs2.SSAFile.from_string(text, "vtt" if is_vtt else "srt", keep_html_tags=True)
    if len(events) != (count := len(_TIMING.findall(text))):
        raise FormatError(f"it has {count} captions, and {len(events)} pairs of times that can be read")
    cues_lines = [re.split(r"\\N|(?=<v[ .])", event.text) for event in events]
    cues_lines = [
        [re.sub(r"^(\s|-|>>|</?[biu]>|</?font[^<>]*>)+", "", line) for line in own] for own in cues_lines
    ]
    # "Note: this" and "[laughs] yes" look like names, so those forms count only where most captions have one.
    is_usual = 2 * sum(any(map(_NAME.match, lines)) for lines in cues_lines) > len(events)
    captions = []
    for event, lines in zip(events, cues_lines, strict=True):
        speaker = None
        for line in filter(None, lines):
            name = _NAME.match(line)
            if named := _VOICE.match(line) or (
                name if name and (is_usual or (name[1] or name[2] or "").isupper()) else None
            ):
                speaker, line = html.unescape(named[named.lastindex or 0]).strip(), line[named.end() :]
            captions.append(Caption(event.start / 1000, event.end / 1000, speaker, _words(line)))
    return captions


def _whisper(text: str) -> list[Caption]:
    """Whisper and WhisperX write ``segments``, whisper.cpp a ``transcription``, and Transformers ``chunks``."""
    try:
        rows = json.loads(text)
        if isinstance(rows, dict):
            lists = (rows.get(key) for key in ("segments", "transcription", "speakers", "chunks"))
            rows = next(filter(None, lists), None)
        return [
            Caption(*_times(row), _speaker(row.get("speaker")), _words(row.get("text") or "")) for row in rows
        ]
    except (json.JSONDecodeError, RecursionError) as error:
        raise FormatError(f"its JSON is broken ({error})") from None
    except LookupError, TypeError, AttributeError, ValueError:
        raise FormatError("it is JSON without Whisper's segments, each with a start and an end") from None


def _times(row: dict[str, Any]) -> tuple[float, float]:
    if "offsets" in row:
        return number(str(row["offsets"]["from"])) / 1000, number(str(row["offsets"]["to"])) / 1000
    start, end = row.get("timestamp") or (row["start"], row["end"])
    return number(str(start)), number(str(end))


def _speaker(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _words(text: str) -> str:
    return " ".join(html.unescape(_NO_WORDS.sub("", text)).split())
