"""A comparison and its recordings, as plain tables."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from idiovox.report.table import Table, number
from idiovox.system import verbal
from idiovox.system.comparing import Comparison
from idiovox.system.inspecting import Inspection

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


def sum_table(comparison: Comparison) -> Table:
    rows = [(CUE_NAMES[cue], total) for cue, total in comparison.by_cue.items()]
    rows += [("Offset for the conditions", comparison.offset), ("Sum", comparison.unbounded_log10_lr)]
    if comparison.log10_lr != comparison.unbounded_log10_lr:
        rows.append(("Within the bounds", comparison.log10_lr))
    return Table("How it adds up", ("", "log10 LR"), tuple((name, signed(value)) for name, value in rows))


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
    sides = (("Known", comparison.known), ("Questioned", comparison.questioned))
    return [(f"{name}: {found.recording.name}", found) for name, side in sides for found in side.recordings]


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
