"""A tier as a file holds it, and what can be told about it without knowing its alphabet."""

import math
import re
from dataclasses import dataclass
from statistics import median

from idiovox.errors import InputError
from idiovox.intervals import Interval, Tier
from idiovox.recording import StrPath

_PAUSE = re.compile(r"|sil|silence|silent|sp|pau|pause|h#|#|<(p:?|sil|sp|eps)>|_+|\.\.\.|!(enter|exit)", re.I)
_PHONE_TIER = re.compile(r"(?<![a-z])(phon|fon[eoè]|phn|seg(ment)?s?\b|ipa\b)|^mau$", re.I)
_OTHER_TIER = re.compile(r"(?<![a-z])(words?|mots?|ort|ortho\w*|kan|syll\w*|speakers?|turns?|tones?)\b", re.I)


class FormatError(Exception):
    """What is wrong with a label file. `read_labels` adds the file's name."""


class NotLabelsError(InputError):
    """A text file that has no times in it."""


@dataclass(frozen=True, slots=True)
class FileTier(Tier):
    """Intervals in the file's order, pauses included, with labels as typed.

    Attributes:
        speaker: Whose tier it is, where the file says so.
        audio_s: The length of the audio, where the file says so.
        cautions: Doubts about the reading of this tier.
    """

    speaker: str | None = None
    audio_s: float | None = None
    cautions: tuple[str, ...] = ()


def number(token: str) -> float:
    """A finite number, with a decimal point or comma."""
    try:
        value = float(token.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise FormatError(f"{token[:40]!r} stands where a number should")
    return value


def is_pause(label: str) -> bool:
    return _PAUSE.fullmatch(label.strip()) is not None


def labelled(tier: Tier) -> list[Interval]:
    """The intervals that are neither pauses nor of zero length."""
    pauses = {label for label in {interval.label for interval in tier.intervals} if is_pause(label)}
    return [item for item in tier.intervals if item.label not in pauses and item.end != item.start]


def check_forward(tier: Tier, path: StrPath) -> None:
    for position, item in enumerate(tier.intervals, 1):
        if item.end < item.start:
            raise InputError(
                f"{path}: interval {position} ({item.label.strip()!r}) ends at {item.end:g} s, before it "
                f"starts at {item.start:g} s. Correct its times."
            )


def named_as_phones(tier: Tier) -> bool:
    return _PHONE_TIER.search(tier.name) is not None


def holds_phones(tier: Tier) -> bool:
    """Whether the labels are as short, in letters and in time, as phones and not as words or turns."""
    items = labelled(tier)[:500]
    if not items or (_OTHER_TIER.search(tier.name) and not named_as_phones(tier)):
        return False
    cores = (re.sub(r"\\..", "x", bare_symbol(item.label)) for item in items)
    short = sum(len(re.findall(r"[^\W\d_\u02b0-\u02ff]", core)) <= 3 for core in cores) / len(items)
    typical_s = median(item.end - item.start for item in items)
    if named_as_phones(tier):
        sustained = re.search(r"phon(e|eme)s$", tier.name, re.I) is not None  # "phone" may be a telephone
        return short >= 0.5 and (typical_s <= 0.3 or sustained)
    return short >= 0.85 and typical_s <= 0.22


def bare_symbol(label: str) -> str:
    """The label without Kaldi's word position, HTK's neighbours, or slashes round it."""
    label = label.strip()
    if match := re.match(r"[^-+\s]+-([^-+\s]+)\+\S", label) or re.fullmatch(r"/(.+)/|(.+)_[BIES]", label):
        return match[match.lastindex or 0]
    return label
