"""Users' names for files, speakers and tiers: matching them, numbering them, and putting them in messages."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

Name = TypeVar("Name", bound=Hashable)


def folded(name: str) -> str:
    """The same for names that differ only in case or in the Unicode form of accents."""
    return unicodedata.normalize("NFC", name).casefold()


def same_name(a: str, b: str) -> bool:
    """For a tier or a speaker. Spaces at the ends do not count, as they would in a file's name."""
    return folded(a.strip()) == folded(b.strip())


def numbered(names: Iterable[Name]) -> tuple[tuple[Name, ...], np.ndarray]:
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
