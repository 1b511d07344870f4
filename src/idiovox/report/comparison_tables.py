"""A comparison and its recordings, as plain tables."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, zip_longest

from idiovox.engine import verbal
from idiovox.report.table import MISSING, Table, number
from idiovox.verbs.comparing import Comparison, Side
from idiovox.verbs.inspecting import Inspection

CUE_NAMES = {
    "phones": "Phone spectra",
    "traits": "Learnt traits",
    "context": "Phones in context",
    "prosody": "Prosody",
    "microprosody": "Micro-prosody",
    "formants": "Formants",
    "ltas": "Long-term spectrum",
    "neural": "Neural network",
}
_SHOWN_PHONES = 5


def signed(log10_lr: float) -> str:
    return f"{log10_lr:+z.2f}"


def ratio_text(log10_lr: float) -> str:
    """The LR itself, as ``250`` or ``1/30``."""
    return verbal.times(log10_lr) if log10_lr >= 0 else f"1/{verbal.times(log10_lr)}"


def comparison_heading(comparison: Comparison) -> str:
    ltas = comparison.ltas
    return (
        f"Likelihood ratio {ratio_text(comparison.log10_lr)} (log10 LR {signed(comparison.log10_lr)})\n"
        f"{comparison.sentence}\n"
        f"Wording: {verbal.SCALE}. Population: {comparison.system.population}.\n"
        f"Long-term spectra, {ltas.band_hz[0]:g} to {ltas.band_hz[1]:g} Hz: SDDD {ltas.sddd_db:.2f} dB, R {ltas.r:.3f}."
    )


def sides(comparison: Comparison) -> dict[str, Side]:
    return {"known": comparison.known, "questioned": comparison.questioned}


def sum_terms(comparison: Comparison) -> tuple[list[tuple[str, float]], list[tuple[str, float]]]:
    """The named terms of the log10 LR; then their sum, and what is left of it if the bounds cut it."""
    terms = [(CUE_NAMES[cue], total) for cue, total in comparison.by_cue.items()]
    totals = [("Sum", comparison.unbounded_log10_lr)]
    if comparison.log10_lr != comparison.unbounded_log10_lr:
        totals.append(("Within the bounds", comparison.log10_lr))
    return [*terms, ("Offset for the conditions", comparison.offset)], totals


def sum_table(comparison: Comparison) -> Table:
    rows = tuple((name, signed(value)) for name, value in chain(*sum_terms(comparison)))
    return Table("How it adds up", ("", "log10 LR"), rows)


def description_table(comparison: Comparison) -> Table:
    """Figures that a phonetician reads, each with its term of the log10 LR if it has one."""
    terms = {(term.cue, term.part): signed(term.log10_lr) for term in comparison.contributions}
    rows = tuple(
        (
            found.part[0].upper() + found.part[1:],
            found.unit,
            *(number(x, 0 if found.unit in ("Hz", "ms") else 2) for x in (found.known, found.questioned)),
            terms.get((found.cue, found.part), MISSING),
        )
        for found in comparison.descriptions
        if found.questioned is not None
    )
    header = ("", "Unit", "Known", "Questioned", "log10 LR")
    note = "A figure without a log10 LR is description only, and has no weight."
    return Table("Prosody and formants", header, rows, note, labels=2)


def distance_table(comparison: Comparison) -> Table:
    rows = tuple(
        (found.part.capitalize(), found.unit, number(found.known, 1))
        for found in comparison.descriptions
        if found.questioned is None
    )
    note = "These distances are description only, and have no weight."
    return Table("Distances between the sides", ("", "Unit", "Value"), rows, note, labels=2)


def phone_table(comparison: Comparison) -> Table:
    ranked = list(comparison.by_phone.items())
    for_, against = (
        [(f"/{ipa}/", signed(value)) for ipa, value in phones[:_SHOWN_PHONES] if sign * value >= 0.005]
        for phones, sign in ((ranked, 1), (ranked[::-1], -1))
    )
    rows = tuple(
        (*one, *other)
        for one, other in zip_longest(for_ or [("none", "")], against or [("none", "")], fillvalue=("", ""))
    )
    return Table(
        "Phones that speak most for and against one speaker", ("For", "log10 LR", "Against", "log10 LR"), rows
    )


def quality_table(recordings: Iterable[tuple[str, Inspection]]) -> Table:
    rows = tuple(
        (
            name,
            number(found.duration_s, 1),
            number(found.speech_s, 1),
            number(found.bandwidth_hz),
            number(found.snr_db),
            number(found.facts.clipped_pct, 1),
        )
        for name, found in recordings
    )
    return Table(
        "Quality", ("Recording", "Length s", "Speech s", "Bandwidth Hz", "SNR dB", "Clipped %"), rows
    )


def named_recordings(comparison: Comparison) -> list[tuple[str, Inspection]]:
    return [
        (f"{name.capitalize()}: {found.recording.name}", found)
        for name, side in sides(comparison).items()
        for found in side.recordings
    ]


def comparison_tables(comparison: Comparison) -> list[Table]:
    return [sum_table(comparison), phone_table(comparison), quality_table(named_recordings(comparison))]


def inspection_tables(found: Inspection) -> list[Table]:
    counts: dict[str, Counter[str]] = {}
    for phone in found.phones:
        counts.setdefault(phone.phone_class, Counter())[phone.ipa] += 1
    phones = tuple(
        (name, " ".join(ipa for ipa, _ in tally.most_common(12)), number(tally.total()))
        for name, tally in sorted(counts.items(), key=lambda item: -item[1].total())
    )
    source = "model-labelled" if found.recording.labels is None else "from the label file"
    tables = [quality_table([(found.recording.name, found)])]
    if phones:
        tables.append(Table(f"Phones, {source}", ("Class", "Most frequent", "Tokens"), phones, labels=2))
    if found.voices:
        turns = tuple((turn.label, number(turn.start, 1), number(turn.end, 1)) for turn in found.voices)
        tables.append(Table("Turns", ("Voice", "Start s", "End s"), turns))
    return tables
