"""Telling a label file's format from its content."""

import re
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.labels import columns, elan, textgrid
from idiovox.io.labels.tiers import FileTier, FormatError, NotLabelsError
from idiovox.io.text import decode, read_bytes
from idiovox.recording import StrPath


def read_labels(path: StrPath, *, rate_hz: float = 16000, audio_name: str | None = None) -> list[FileTier]:
    """All the tiers of a label file, with times in seconds.

    Args:
        rate_hz: The audio's sample rate, for files that count in samples.
        audio_name: The audio file's name without its suffix, for files that cover several recordings.
    """
    path = Path(path)
    data = read_bytes(path)
    try:
        if data.startswith(textgrid.BINARY_SIGNATURE):
            return textgrid.parse_binary(data)
        text = decode(textgrid.with_byte_order_mark(data), path)
        if re.search("ooTextFile|Praat chronological", text[:200]):
            return textgrid.parse_text(text)
        if "<ANNOTATION_DOCUMENT" in text[:2000]:
            return elan.parse(text, audio_name)
        if path.suffix.lower() in (".textgrid", ".eaf"):
            raise FormatError(f"it does not begin as a {path.suffix} file does")
        tiers = columns.parse(text, path.suffix.lower(), rate_hz, audio_name or path.stem)
    except FormatError as error:
        raise InputError(
            f"{path} cannot be read as labels: {error}. Correct it, or save it again from its program."
        ) from None
    if not tiers:
        raise NotLabelsError(
            f"{path} has no timed labels: it is empty or a transcript. Give a label file, "
            "or make one from the transcript with `idiovox align --text`."
        )
    return tiers
