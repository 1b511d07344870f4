"""Telling a label file's format from its content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.labels import columns, elan, subtitles, textgrid
from idiovox.io.labels.tiers import FileTier, FormatError, NotLabelsError
from idiovox.io.text import decode, read_bytes
from idiovox.recording import StrPath

_UNSUPPORTED = {
    r"^@Begin\b": "CHAT",
    r"<Trans[\s>]": "Transcriber",
    r"<basic-transcription[\s>]": "EXMARaLDA",
}


def read_labels(path: StrPath, *, rate_hz: float = 16000, audio_name: str | None = None) -> list[FileTier]:
    """All the tiers of a label file, with times in seconds.

    Args:
        rate_hz: The audio's sample rate, for files that count in samples.
        audio_name: The audio file's name without its suffix, for files that cover several recordings.
    """
    path = Path(path)
    data = read_bytes(path)
    with _naming(path):
        if data.startswith(textgrid.BINARY_SIGNATURE):
            return textgrid.parse_binary(data)
        text = decode(textgrid.with_byte_order_mark(data), path)
        if re.search("ooTextFile|Praat chronological", text[:200]):
            return textgrid.parse_text(text)
        if "<ANNOTATION_DOCUMENT" in text[:2000]:
            return elan.parse(text, audio_name)
        if path.suffix.lower() in (".textgrid", ".eaf"):
            raise FormatError(f"it does not begin as a {path.suffix} file does")
        if (captions := read_captions(text, path)) is not None:
            return [subtitles.turn_tier(captions)]
        tiers = columns.parse(text, path.suffix.lower(), rate_hz, audio_name or path.stem)
    if not tiers:
        raise NotLabelsError(
            f"{path} has no timed labels: it is empty or a transcript. Give a label file, "
            "or make one from the transcript with `idiovox align --text`."
        )
    return tiers


def read_captions(text: str, path: Path) -> list[subtitles.Caption] | None:
    """The captions in a file's text, or None if it is not SRT, WebVTT or Whisper's JSON."""
    for sign, program in _UNSUPPORTED.items():
        if re.search(sign, text[:2000], re.MULTILINE):
            raise InputError(
                f"{path} is in the {program} format, which idiovox does not read.",
                "Import it into ELAN and save it as .eaf, or export it as a TextGrid or as plain text.",
            )
    with _naming(path):
        return subtitles.parse(text)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise InputError(
            f"{path} cannot be read as labels: {error}. Correct it, or save it again from its program."
        ) from None
