"""Which sounds carry a comparison's evidence, and what they are like, as plain tables."""

from collections.abc import Iterable

import numpy as np

from idiovox.cues.segments import WHOLE_BAND_HZ, PhoneFigure
from idiovox.engine.resampling import LEVEL
from idiovox.report.ledger import Line, ledger, signed
from idiovox.report.table import MISSING, Table, number
from idiovox.verbs.comparison import Comparison

_HEADER = ("log10 LR", f"{LEVEL:.0%} interval", "Tokens", "Speaks")
_TAIL_PCT = 10
_APART_PCT = 50


def class_table(comparison: Comparison) -> Table:
    lines = ledger(comparison)
    note = "Above 0 speaks for the same speaker, and below 0 against. Tokens: known, then questioned."
    return Table("Evidence by class of sound", ("", *_HEADER), _rows([*lines.classes, *lines.closing]), note)


def phone_table(comparison: Comparison) -> Table:
    lines = ledger(comparison)
    note = "A phone is named only if its interval excludes 0." + " None does." * (len(lines.phones) == 1)
    return Table("The same evidence by phone", ("", *_HEADER), _rows([*lines.phones, *lines.closing]), note)


def _rows(lines: Iterable[Line]) -> tuple[tuple[str, ...], ...]:
    return tuple(
        (
            name,
            shown,
            f"{_end(term.low)} to {_end(term.high)}",
            f"{term.known_tokens:,} | {term.questioned_tokens:,}",
            "unsettled" if not term.named else "for" if term.log10_lr > 0 else "against",
        )
        if term
        else (name, shown, "", "", "")
        for name, shown, _, term in lines
    )


def _end(log10_lr: float) -> str:
    """An end that is not 0 never reads as 0, so a reader can see which intervals exclude it."""
    if log10_lr and not float(signed(log10_lr)):
        return np.format_float_positional(log10_lr, precision=1, fractional=False, sign=True)
    return signed(log10_lr)


def cue_table(comparison: Comparison) -> Table:
    rows = tuple((line.name, line.shown) for line in ledger(comparison).by_cue)
    note = "Learnt traits are what a small network, trained to tell speakers apart, hears of the voice."
    return Table(
        "The same evidence by cue", ("", "log10 LR"), rows, note * bool(comparison.by_cue.get("traits"))
    )


def phone_figure_table(comparison: Comparison) -> Table:
    """The figures of each named phone, side by side, with their percentiles if the system has any."""
    rows = []
    for term in comparison.named_phones:
        own = [found for found in comparison.phone_figures if found.ipa == term.part]
        rows += [
            (
                f"/{found.ipa}/" * (found is own[0]),
                f"{found.figure[0].upper()}{found.figure[1:]}, {found.unit}",
                number(found.known),
                number(found.questioned),
                f"{number(found.known_percentile)} | {number(found.questioned_percentile)}",
                _reading(found),
            )
            for found in own
        ]
    header = ("Phone", "Figure", "Known", "Questioned", "Percentiles", "Reading")
    columns = len(header)
    note = "Description only, measured automatically. Formants and centres are from the middle of each token."
    if comparison.pairing != "wide":
        note += " A telephone raises F1 and cuts off most of a fricative's spectrum."
    if any(found.known_percentile or found.questioned_percentile for found in comparison.phone_figures):
        note += (
            " The percentiles, known then questioned, are among the population's speakers of either sex, as recorded "
            f"in that side's band. Unusual: both lie in the same outer {_TAIL_PCT}%. Apart: they differ by "
            f"{_APART_PCT} or more. The speaker's sex, the words or a shared microphone can cause either. A dash "
            f"({MISSING}): too few speakers have the phone, or the band ends below {WHOLE_BAND_HZ:,} Hz."
        )
    else:
        columns = 4
        note += " This system holds no percentiles for them; one that is calibrated anew will."
    shown = tuple(row[:columns] for row in rows)
    return Table("The named phones in figures", header[:columns], shown, note, labels=2)


def _reading(found: PhoneFigure) -> str:
    if found.known_percentile is None or found.questioned_percentile is None:
        return ""
    low, high = sorted((found.known_percentile, found.questioned_percentile))
    if high <= _TAIL_PCT or low >= 100 - _TAIL_PCT:
        return f"both unusually {'low' if high <= _TAIL_PCT else 'high'}"
    return "apart" * (high - low >= _APART_PCT)
