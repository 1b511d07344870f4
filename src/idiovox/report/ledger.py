"""A comparison's terms as they are shown: rounded so that the printed numbers add up too."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from idiovox.engine.resampling import Term
from idiovox.verbs.comparison import Comparison

CUE_TEXTS = {
    "phones": (
        "Phone spectra",
        "The spectrum of each phone, and how it moves at the phone's onset, middle and offset, against the same "
        "phone on the other side.",
    ),
    "traits": (
        "Learnt traits",
        "A small neural network was trained to tell many speakers apart from their spectrograms. It sums up a voice "
        "as a list of numbers, and the two lists are compared. The numbers have no phonetic names: they mix voice "
        "quality, pitch and the shape of the vocal tract. Each moment is credited to the phone being said, though "
        "the network also hears the sounds around it.",
    ),
    "context": ("Phones in context", "The spectrum of each phone between the same kinds of neighbour."),
    "prosody": ("Prosody", "The level, range and movement of F0, and the pace of the speech."),
    "microprosody": ("Micro-prosody", "The small movements of F0 that consonants and vowels cause."),
    "formants": ("Formants", "The long-term means of F1 to F3."),
    "ltas": ("Long-term spectrum", "How far the two sides' mean spectra differ in shape (SDDD)."),
    "neural": (
        "Neural network",
        "A large network, trained by others to tell speakers apart, sums up each voice as a list of numbers without "
        "phonetic names, and the two lists are compared. It hears far more than the phone that it is credited to.",
    ),
}
"""Each cue's shown name, and what it measures."""
_NAMES = {cue: name for cue, (name, _) in CUE_TEXTS.items()}


class Line(NamedTuple):
    """``shown`` is ``log10_lr`` to within the last digit. Only a class or a named phone has a ``term``."""

    name: str
    shown: str
    log10_lr: float
    term: Term | None = None


class Ledger(NamedTuple):
    """With ``offset``, ``cues`` add up to the first of the ``totals``; so do ``unsplit`` and the classes or phones.

    Attributes:
        phones: The named ones, then one line for all the rest.
        unsplit: What belongs to no phone.
        totals: The sum, and what is left of it if a bound cuts it.
    """

    classes: list[Line]
    phones: list[Line]
    cues: list[Line]
    unsplit: list[Line]
    offset: Line
    totals: list[Line]

    @property
    def by_cue(self) -> list[Line]:
        return [*self.cues, self.offset, *self.totals]

    @property
    def closing(self) -> list[Line]:
        """What follows the classes, or the phones."""
        return [*self.unsplit, self.offset, *self.totals]


def signed(log10_lr: float) -> str:
    return f"{log10_lr:+z.2f}"


def ledger(comparison: Comparison) -> Ledger:
    totals = [_line("Sum", comparison.unbounded_log10_lr)]
    if comparison.bounded:
        totals.append(_line("Held at the bound", comparison.log10_lr))
    offset = _line("Offset for the conditions", comparison.offset)
    evidence = _hundredths(totals[0]) - _hundredths(offset)
    cues = _apportioned({_NAMES[cue]: value for cue, value in comparison.by_cue.items() if value}, evidence)
    terms = comparison.class_terms
    parts = _apportioned(
        {f"{term.part.capitalize()}s": term.log10_lr for term in terms}
        | {f"{_NAMES[cue]}, not by phone": value for cue, value in comparison.unsplit.items()},
        evidence,
    )
    classes = [line._replace(term=term) for line, term in zip(parts, terms, strict=False)]
    named = [_line(f"/{term.part}/", term.log10_lr, term) for term in comparison.named_phones]
    left = sum(map(_hundredths, classes)) - sum(map(_hundredths, named))
    rest = Line("All other phones" if named else "All phones", signed(left / 100), comparison.remainder)
    return Ledger(classes, [*named, rest], cues, parts[len(terms) :], offset, totals)


def _line(name: str, log10_lr: float, term: Term | None = None) -> Line:
    return Line(name, signed(log10_lr), log10_lr, term)


def _hundredths(line: Line) -> int:
    return round(100 * float(line.shown))


def _apportioned(values: Mapping[str, float], total: int) -> list[Line]:
    """Rounded to hundredths that add up to ``total``. Those that were nearest to the other way give in."""
    exact = 100 * np.array([*values.values()])
    shown = exact.round()
    gap = total - int(shown.sum())
    shown[np.argsort(np.sign(gap) * (shown - exact))[: abs(gap)]] += np.sign(gap)
    return [
        Line(name, signed(x / 100), value) for (name, value), x in zip(values.items(), shown, strict=True)
    ]
