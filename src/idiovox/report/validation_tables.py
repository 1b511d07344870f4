"""A validation as plain tables."""

from idiovox.calibration.validation import Validation
from idiovox.report.evaluation import FIGURE_LABELS
from idiovox.report.system_tables import performance_table
from idiovox.report.table import Table, number, span

_SHOWN_SPEAKERS = 10


def validation_heading(validation: Validation) -> str:
    method = (
        "Speaker-disjoint cross-validation: each pair was scored by a system calibrated on other speakers."
        if validation.cross_validated
        else f"A test of the system {validation.system.name}, for {validation.system.population}."
    )
    overall = validation.overall
    return (
        f"{method}\n{len(validation.speakers):,} speakers and {len(validation.entries):,} recordings give "
        f"{overall.same:,} same-speaker and {overall.different:,} different-speaker pairs."
    )


def validation_tables(validation: Validation) -> list[Table]:
    figures = tuple(
        (label, number(getattr(validation.overall, name), digits), span(validation.intervals[name], digits))
        for name, (label, digits) in FIGURE_LABELS.items()
    )
    tables = [
        Table(
            "All pairs",
            ("", "Value", "95% interval"),
            figures,
            "Intervals are from a bootstrap over speakers.",
        )
    ]
    if validation.by:
        word = {True: "same", False: "different"}
        cells = tuple(
            (
                word[c.same_speaker],
                word[c.same_value],
                number(c.pairs),
                number(c.median_log10_lr, 2),
                number(c.misleading_pct, 1),
            )
            for c in validation.cells
        )
        header = ("Speaker", validation.by.capitalize(), "Pairs", "Median log10 LR", "Misleading %")
        tables += [
            Table(f"Speaker by {validation.by}", header, cells, labels=2),
            performance_table(f"By {validation.by}", validation.groups),
        ]
    worst = sorted(
        validation.speakers, key=lambda view: -view.misleading / max(view.same + view.different, 1)
    )
    speakers = tuple(
        (
            v.speaker,
            number(v.same),
            number(v.same_median_log10_lr, 2),
            number(v.different),
            number(v.different_median_log10_lr, 2),
            number(v.misleading),
        )
        for v in worst[:_SHOWN_SPEAKERS]
    )
    header_ = ("Speaker", "Same", "Median log10 LR", "Different", "Median log10 LR", "Misleading")
    return [
        *tables,
        Table("Speakers with the most misleading pairs", header_, speakers, "The JSON lists every speaker."),
    ]
