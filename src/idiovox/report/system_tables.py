"""A system's population, calibration and cues, as plain tables."""

from collections.abc import Mapping

from idiovox.engine.model import System
from idiovox.report.table import Table, number, span
from idiovox.stats.performance import Performance

PAIRING_NAMES = {"wide": "both wideband", "mixed": "wideband and telephone", "narrow": "both telephone"}


def system_heading(system: System) -> str:
    described, paired = system.speakers
    file = system.file
    earlier = (
        f"Reports of format 1 gave its hash as {file.reported_sha256}\n"
        if file and file.reported_sha256
        else ""
    )
    return (
        f"SHA-256: {system.sha256}{f' (format {file.version})' if file else ''}\n{earlier}"
        f"Population: {system.population}\n"
        f"{described:,} speakers describe it, and pairs of {paired:,} calibrate the LR. "
        f"Simulated: {'; '.join(system.channels)}."
    )


def performance_table(title: str, rows: Mapping[str, Performance], note: str = "") -> Table:
    header = (
        "",
        "Same",
        "Different",
        "EER %",
        "Cllr",
        "Minimum",
        "Same, LR < 1",
        "Different, LR > 1",
        "By 100×",
    )
    cells = tuple(
        (
            name,
            number(found.same),
            number(found.different),
            number(found.eer_pct, 1),
            number(found.cllr, 3),
            number(found.cllr_min, 3),
            f"{found.same_misleading_pct:.1f}%",
            f"{found.different_misleading_pct:.1f}%",
            f"{max(found.same_strongly_pct, found.different_strongly_pct):.2f}%",
        )
        for name, found in rows.items()
    )
    return Table(title, header, cells, note or "The last three columns are rates of misleading evidence.")


def system_tables(system: System) -> list[Table]:
    pairings = {PAIRING_NAMES[name]: pairing for name, pairing in system.pairings.items()}
    return [
        performance_table(
            "Calibration pairs, short and degraded ones included",
            {name: pairing.performance for name, pairing in pairings.items()},
            "The calibration was fitted on these pairs. For an independent test, run idiovox validate.",
        ),
        Table(
            "Bounds that the data supports",
            ("", "log10 LR"),
            tuple((name, span(pairing.bounds, 2)) for name, pairing in pairings.items()),
        ),
        Table(
            "Each cue's worth",
            ("Cue", "Used", "EER alone %", "Lowers Cllr by"),
            tuple(
                (cue.cue, "yes" if cue.weighted else "no", number(cue.eer_pct, 1), number(cue.cllr_gain, 3))
                for cue in system.worth
            ),
            labels=2,
        ),
    ]
