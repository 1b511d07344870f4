"""``idiovox evaluate``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli._options import AsJson, Force, Report, folder_option, show

_PANEL = "minDCF"


def command(
    scores: Annotated[
        list[Path], typer.Argument(help="Score files: tables, or Kaldi, VoxCeleb or NIST lists.")
    ],
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The truth, if the scores have no column 'target'.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also for each of its values.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The scores' column, if not log10_lr, score or llr. Repeatable."),
    ] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="NAME", help="log10 or ln for log LRs; none for other scores.")
    ] = None,
    p_target: Annotated[float, typer.Option(help="The prior of one speaker.", rich_help_panel=_PANEL)] = 0.01,
    cost_miss: Annotated[float, typer.Option(help="The cost of a miss.", rich_help_panel=_PANEL)] = 1,
    cost_false_alarm: Annotated[
        float, typer.Option(help="The cost of a false alarm.", rich_help_panel=_PANEL)
    ] = 1,
    as_json: AsJson = False,
    output: Annotated[Path | None, folder_option("JSON and plots")] = None,
    report: Report = None,
    force: Force = False,
) -> None:
    """Measure the error rates and the calibration of any system's scores."""
    from idiovox.io.outputs import claim, own_report
    from idiovox.report.evaluation import TITLE, claim_evaluation, evaluation_heading, evaluation_tables

    claim(report, inputs=[scores, key], force=force, own=own_report(TITLE))
    claim_evaluation(output, inputs=[scores, key], force=force)
    evaluation = idiovox.evaluate(
        scores,
        key,
        by=by,
        column=column or (),
        scale=scale,
        p_target=p_target,
        cost_miss=cost_miss,
        cost_false_alarm=cost_false_alarm,
    )
    if output:
        idiovox.write_evaluation(evaluation, output, force=force)
    if report:
        idiovox.write_report(evaluation, report, force=force)
    show(evaluation, evaluation_heading, evaluation_tables, as_json=as_json)
