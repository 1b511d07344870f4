"""Labelled stretches of time. Times are seconds in the original file."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Interval:
    """A stretch with a label as its author typed it."""

    start: float
    end: float
    label: str


@dataclass(frozen=True, slots=True)
class Tier:
    """Named intervals in time order, with gaps allowed."""

    name: str
    intervals: tuple[Interval, ...]


@dataclass(frozen=True, slots=True)
class Phone:
    """One token of a speech sound; never a pause."""

    start: float
    end: float
    ipa: str
    phone_class: str

    def to_dict(self) -> dict[str, float | str]:
        return {"start": self.start, "end": self.end, "ipa": self.ipa, "class": self.phone_class}


def phone_tier(phones: Iterable[Phone]) -> Tier:
    return Tier("phones", tuple(Interval(phone.start, phone.end, phone.ipa) for phone in phones))
