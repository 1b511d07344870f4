"""Users' names for files, speakers and tiers: matching them, numbering them, and putting them in messages."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

# Controls, and the marks that turn the direction of all that follows
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def folded(name: str) -> str:
    """The same for names that differ only in case or in the Unicode form of accents."""
    return unicodedata.normalize("NFC", name).casefold()


def same_name(a: str, b: str) -> bool:
    """For a tier or a speaker. The kind and number of spaces do not count, as they would in a file's name."""
    return folded(a).split() == folded(b).split()


def lookalikes(names: Iterable[str]) -> list[list[str]]:
    """The groups of different names that differ only in case, spacing or Unicode form."""
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault("".join(unicodedata.normalize("NFKC", name).casefold().split()), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def printable(text: str, *, lines: bool = False, whole: bool = False) -> str:
    """For a terminal, which would obey control characters: they become escapes, as JSON writes them.

    Args:
        lines: Line breaks stay.
        whole: Escape the marks that reports put round a right-to-left name too, which are otherwise dropped.
    """
    text = text if whole else text.replace("\u2066", "").replace("\u2069", "")
    return _UNPRINTABLE.sub(lambda c: c[0] if lines and c[0] == "\n" else f"\\u{ord(c[0]):04x}", text)


def numbered[Name: Hashable](names: Iterable[Name]) -> tuple[tuple[Name, ...], np.ndarray]:
    """The distinct names in order of first appearance, and each one's place among them."""
    places: dict[Name, int] = {}
    numbers = np.array([places.setdefault(name, len(places)) for name in names], int)
    return tuple(places), numbers


def listed(names: Sequence[str], most: int = 5, *, between: str = ", ") -> str:
    """The first few names, and how many more there are."""
    return between.join([*names[:most], f"and {len(names) - most:,} more"] if len(names) > most else names)


def naming(subject: object, error: Exception) -> str:
    """The error's message, led by its subject unless it names that already."""
    return str(error) if str(subject) in str(error) else f"{subject}: {error}"
