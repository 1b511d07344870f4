"""Which sounds carry a comparison's evidence, and what they are like, as plain tables."""

from collections.abc import Iterable

from idiovox.engine.resampling import LEVEL
from idiovox.report.ledger import Line, ledger, signed
from idiovox.report.table import MISSING, Table, number
from idiovox.verbs.comparison import Comparison

_HEADER = ("log10 LR", f"{LEVEL:.0%} interval", "Tokens", "Speaks")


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
            f"{signed(term.low)} to {signed(term.high)}",
            f"{term.known_tokens:,} | {term.questioned_tokens:,}",
            "unsettled" if not term.named else "for" if term.log10_lr > 0 else "against",
        )
        if term
        else (name, shown, "", "", "")
        for name, shown, _, term in lines
    )


def cue_table(comparison: Comparison) -> Table:
    lines = ledger(comparison)
    rows = tuple((line.name, line.shown) for line in (*lines.cues, lines.offset, *lines.totals))
    note = "Learnt traits are what a small network, trained to tell speakers apart, hears of the voice."
    return Table(
        "The same evidence by cue", ("", "log10 LR"), rows, note * bool(comparison.by_cue.get("traits"))
    )


def phone_figure_table(comparison: Comparison) -> Table:
    """The figures of each named phone, side by side."""
    rows = []
    for term in comparison.named_phones:
        own = [found for found in comparison.phone_figures if found.ipa == term.part]
        rows += [
            (
                f"/{found.ipa}/" * (found is own[0]),
                f"{found.figure[0].upper()}{found.figure[1:]}, {found.unit}",
                *map(
                    number,
                    (found.known, found.questioned, found.known_percentile, found.questioned_percentile),
                ),
            )
            for found in own
        ]
    header = ("Phone", "Figure", "Known", "Questioned", "Known percentile", "Questioned percentile")
    note = (
        "Description only, measured automatically. Formants and centres are from the middle of each token. A "
        "percentile is among the population's speakers of either sex, as recorded in that side's band: two that lie "
        "near each other and far from 50 are alike in an unusual way. "
        f"A dash ({MISSING}) means that the system holds too few speakers with that phone."
    )
    if comparison.pairing != "wide":
        note += " A telephone raises F1 and cuts off most of a fricative's spectrum."
    return Table("The named phones in figures", header, tuple(rows), note, labels=2)
