"""Times as people type them, and in the one form that results give them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from idiovox.errors import InputError


def parse_seconds(text: str) -> float:
    """Seconds from ``12.5``, ``12,5``, ``12.5 s``, ``1 234,5``, ``mm:ss`` or ``h:mm:ss``."""
    number = re.sub(r"\s*s(ec)?$|(?<=\d) (?=\d{3}\b)", "", unicodedata.normalize("NFKC", text).strip())
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", number):
        number = re.sub(r"[.,](?=.*[.,])", "", number)
    number = number.replace(",", ".")
    if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\d+(:[0-5]?\d){1,2}(\.\d+)?", number):
        seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(number.split(":"))))
        if math.isfinite(seconds):
            return seconds
    raise InputError(f"{text!r} is not a time. Give seconds, mm:ss or h:mm:ss.")


def parse_spans(texts: Iterable[str] | None) -> tuple[tuple[float, float], ...]:
    """``START-END`` pairs; either may be left out."""
    spans = []
    for text in texts or ():
        start, dash, end = text.replace("–", "-").partition("-")
        if not dash:
            raise InputError(f"{text!r} is not a stretch of time. Write START-END, as in 1:05-2:30.")
        spans.append(
            (parse_seconds(start.strip() or "0"), parse_seconds(end) if end.strip() else float("inf"))
        )
    return tuple(spans)


def clock(time_s: float, digits: int = 2) -> str:
    """As ``1:05.25``, and from an hour on as ``1:01:05.25``."""
    whole, _, fraction = f"{time_s:.{digits}f}".partition(".")
    minutes, seconds = divmod(int(whole), 60)
    lead = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{lead}:{seconds:02}" + f".{fraction}" * bool(digits)
