"""Phone labels and transcripts that lie beside the audio, under its name."""

import re
from functools import cache
from pathlib import Path

from idiovox.io.audio.reader import selection
from idiovox.io.audio.sound import MAX_DURATION_S
from idiovox.io.labels import NotLabelsError, holds_phones, read_labels
from idiovox.io.labels.formats import read_captions
from idiovox.io.locate import Locator
from idiovox.io.text import read_text
from idiovox.recording import Recording
from idiovox.timeline import Timeline

_LABELS = (".TextGrid", ".eaf", ".phn", ".ctm", ".lab", ".txt")
_TRANSCRIPTS = (".txt", ".lab", ".normalized.txt")


class Sidecars:
    """Looks beside audio files, and reads each file that it finds once."""

    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self._kind = cache(_kind)
        self._chapter = cache(_chapter)

    def labels(self, audio: Path) -> Path | None:
        """The file of phone labels. Words, turns and transcripts are passed over."""
        files = self._beside(audio, _LABELS)
        return next((file for file in files if self._kind(file, audio.stem) == "phones"), None)

    def text(self, audio: Path) -> tuple[str | None, tuple[Path, ...]]:
        """The transcript of the whole file, and where it is from: its own file or a LibriSpeech chapter's."""
        for file in self._beside(audio, _TRANSCRIPTS):
            if self._kind(file, audio.stem) == "transcript":
                return read_transcript(file), (file,)
        chapter = self._locator.child(audio.parent, audio.stem.rpartition("-")[0] + ".trans.txt")
        return (self._chapter(chapter).get(audio.stem), (chapter,)) if chapter else (None, ())

    def _beside(self, audio: Path, suffixes: tuple[str, ...]) -> list[Path]:
        names = [stem + suffix for suffix in suffixes for stem in (audio.stem, audio.name)]
        return [file for name in names if (file := self._locator.child(audio.parent, name))]


def read_transcript(path: Path, recording: Recording | None = None) -> str | None:
    """The words of a transcript file, without times and speakers' names.

    Args:
        recording: Of subtitles, only those that lie mostly in its selection are taken.
    """
    text = read_text(path)
    if (captions := read_captions(text, path)) is None:
        return re.sub(r"\A0 \d{4,} ", "", " ".join(text.split())) or None  # TIMIT's range of samples
    if recording:
        times_s = [(caption.start, caption.end) for caption in captions]
        spans = tuple((start, min(end, MAX_DURATION_S)) for start, end in selection(recording))
        joined_s = Timeline(spans).from_file(times_s).reshape(-1, 2)
        captions = [c for c, (a, b) in zip(captions, joined_s, strict=True) if 2 * (b - a) >= c.end - c.start]
    return " ".join(filter(None, (caption.text for caption in captions))) or None


def _kind(path: Path, audio_name: str) -> str:
    try:
        tiers = read_labels(path, audio_name=audio_name)
    except NotLabelsError:
        if path.suffix.lower() in _TRANSCRIPTS:
            return "transcript"
        raise
    return "phones" if any(map(holds_phones, tiers)) else "other"


def _chapter(path: Path) -> dict[str, str]:
    lines = (line.strip().partition(" ") for line in read_text(path).split("\n"))
    return {name: words for name, _, words in lines}
