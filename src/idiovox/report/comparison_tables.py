"""A comparison and its recordings, as plain tables."""

from collections import Counter
from collections.abc import Iterable

from idiovox.engine import verbal
from idiovox.io.times import clock
from idiovox.report.ledger import signed
from idiovox.report.naming import shortened
from idiovox.report.sound_tables import class_table, cue_table, phone_table
from idiovox.report.table import MISSING, Table, number
from idiovox.verbs.comparing import role
from idiovox.verbs.comparison import Comparison, Side
from idiovox.verbs.inspecting import Inspection


def ratio_text(log10_lr: float, *, bounded: bool = False) -> str:
    """The LR itself, as ``250`` or ``1/30``; at a bound, as ``at least 250`` or ``at most 1/30``."""
    if log10_lr >= 0:
        return "at least " * bounded + verbal.times(log10_lr)
    return "at most " * bounded + f"1/{verbal.times(log10_lr)}"


def direction_text(log10_lr: float) -> str:
    if not verbal.strength(log10_lr):
        return "for neither proposition"
    return f"for {verbal.SAME if log10_lr > 0 else verbal.DIFFERENT}"


def support_text(log10_lr: float) -> str:
    return f"{verbal.strength(log10_lr) or ''} support {direction_text(log10_lr)}".strip().capitalize()


def comparison_heading(comparison: Comparison) -> str:
    ltas, ratio = comparison.ltas, ratio_text(comparison.log10_lr, bounded=comparison.bounded)
    return (
        f"Likelihood ratio {ratio} (log10 LR {signed(comparison.log10_lr)})\n"
        f"{comparison.sentence}\n"
        f"Wording: {verbal.SCALE}. System: {comparison.system.name}. Population: {comparison.system.population}.\n"
        f"Long-term spectra, {ltas.band_hz[0]:g} to {ltas.band_hz[1]:g} Hz: SDDD {ltas.sddd_db:.2f} dB, R {ltas.r:.3f}."
    )


def sides(comparison: Comparison) -> dict[str, Side]:
    return {"known": comparison.known, "questioned": comparison.questioned}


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


def quality_table(recordings: Iterable[tuple[str, Inspection]]) -> Table:
    rows = tuple(
        (
            name,
            clock(found.duration_s, 1),
            clock(found.speech_s, 1),
            number(found.bandwidth_hz),
            number(found.snr_db),
            number(found.facts.clipped_pct, 1),
        )
        for name, found in recordings
    )
    return Table("Quality", ("Recording", "Length", "Speech", "Bandwidth Hz", "SNR dB", "Clipped %"), rows)


def named_recordings(comparison: Comparison) -> list[tuple[str, Inspection]]:
    return [
        (f"{role(name, place, len(side.recordings)).capitalize()}: {shortened(found.recording.name)}", found)
        for name, side in sides(comparison).items()
        for place, found in enumerate(side.recordings, 1)
    ]


def comparison_tables(comparison: Comparison) -> list[Table]:
    tables = [table(comparison) for table in (class_table, phone_table, cue_table)]
    return [*tables, quality_table(named_recordings(comparison))]


def inspection_tables(found: Inspection) -> list[Table]:
    counts: dict[str, Counter[str]] = {}
    for phone in found.phones:
        counts.setdefault(phone.phone_class, Counter())[phone.ipa] += 1
    phones = tuple(
        (name, " ".join(ipa for ipa, _ in tally.most_common(12)), number(tally.total()))
        for name, tally in sorted(counts.items(), key=lambda item: -item[1].total())
    )
    source = "model-labelled" if found.recording.labels is None else "from the label file"
    tables = [quality_table([(shortened(found.recording.name), found)])]
    if phones:
        tables.append(Table(f"Phones, {source}", ("Class", "Most frequent", "Tokens"), phones, labels=2))
    if found.voices:
        turns = tuple((turn.label, clock(turn.start, 1), clock(turn.end, 1)) for turn in found.voices)
        tables.append(Table("Turns", ("Voice", "Start", "End"), turns))
    return tables
