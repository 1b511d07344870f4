"""An evaluation as plain tables, and as a folder of files."""

from collections.abc import Iterable
from pathlib import Path

from idiovox.io.outputs import claim_folder, own_text
from idiovox.recording import StrPath
from idiovox.report.as_json import write_json
from idiovox.report.table import Table, number, span
from idiovox.verbs.evaluation import Evaluation, Figures

TITLE = "Evaluation of scores"
FIGURE_LABELS = {
    "eer_pct": ("Equal error rate, %", 1),
    "cllr": ("Cllr", 3),
    "cllr_min": ("Lowest Cllr of any calibration", 3),
    "same_misleading_pct": ("Same speaker with LR < 1, %", 1),
    "different_misleading_pct": ("Different speakers with LR > 1, %", 1),
    "same_strongly_pct": ("Same speaker with LR ≤ 1/100, %", 2),
    "different_strongly_pct": ("Different speakers with LR ≥ 100, %", 2),
}
"""The label and the digits of each figure of a `Performance`."""

_LABELS = {"eer_pct": ("Equal error rate, %", 2), "min_dcf": ("minDCF", 3)}
_LABELS |= {name: label for name, label in FIGURE_LABELS.items() if name not in _LABELS}
_BY_VALUE = {"eer_pct": "EER %", "min_dcf": "minDCF", "cllr": "Cllr", "cllr_min": "Lowest Cllr"}
_SCALES = {"log10": "log10 LRs", "ln": "natural-log LRs", "none": "scores that are no LRs"}


def evaluation_heading(evaluation: Evaluation) -> str:
    return "\n".join(
        f"{own.name}{f' (system {own.system_sha256[:12]})' if own.system_sha256 else ''}: "
        f"{own.overall.same:,} same-speaker and {own.overall.different:,} different-speaker trials"
        f"{f', from the column {own.column}' if own.column else ''}, read as {_SCALES[own.scale]}."
        for own in evaluation.systems
    )


def evaluation_tables(evaluation: Evaluation) -> list[Table]:
    systems, costs = evaluation.systems, evaluation.costs
    rows = tuple(
        (label, *(_cell(own.overall, name) for own in systems))
        for name, (label, _) in _LABELS.items()
        if any(name in own.overall.values for own in systems)
    )
    note = (
        f"In brackets, 95% intervals from a bootstrap over {' or '.join(sorted({own.drawn for own in systems}))}. "
        f"minDCF is for a prior of {costs.p_target:g}, and costs of {costs.miss:g} for a miss and "
        f"{costs.false_alarm:g} for a false alarm."
    )
    tables = [Table("All trials", ("", *(own.name for own in systems)), rows, note)]
    if evaluation.by:
        groups = sorted(
            ((value, own.name, found) for own in systems for value, found in own.groups.items()),
            key=lambda group: group[0],
        )
        cells = tuple(
            (
                value or "(blank)",
                system,
                number(f.same),
                number(f.different),
                *(_cell(f, name) for name in _BY_VALUE),
            )
            for value, system, f in groups
        )
        header = (evaluation.by.capitalize(), "System", "Same", "Different", *_BY_VALUE.values())
        tables.append(Table(f"By {evaluation.by}", header, cells, labels=2))
    return tables


def _cell(figures: Figures, name: str) -> str:
    digits, ends = _LABELS[name][1], figures.intervals.get(name)
    return number(figures.values.get(name), digits) + (f" ({span(ends, digits)})" if ends else "")


def claim_evaluation(folder: StrPath | None, *, inputs: Iterable[object] = (), force: bool = False) -> None:
    names = ("tippett.svg", "det.svg", "calibration.svg")
    own = own_text('"p_target"', '"cost_false_alarm"')
    claim_folder(folder, names, last="evaluation.json", own=own, inputs=inputs, force=force)


def write_evaluation(evaluation: Evaluation, folder: StrPath, *, force: bool = False) -> None:
    """Write ``evaluation.json`` and an SVG for each plot into a folder."""
    from idiovox.report.style import write_figures
    from idiovox.report.validation_figures import EVALUATION_FIGURES

    claim_evaluation(folder, force=force)
    write_figures(evaluation, EVALUATION_FIGURES, Path(folder), "svg")
    write_json(evaluation.to_dict(), Path(folder) / "evaluation.json")
