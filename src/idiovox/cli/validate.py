"""``idiovox validate``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli._options import AsJson, Corpus, Force, Report, folder_option, show
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    corpus: Corpus,
    system: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Test this system, or 'default', in place of a cross-validation."),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Also within and across its values.")
    ] = None,
    as_json: AsJson = False,
    output: Annotated[Path | None, folder_option("JSON, pairs and plots")] = None,
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Measure error rates and calibration on a corpus of known speakers."""
    from idiovox.io.outputs import claim, own_report
    from idiovox.report.validation_tables import validation_heading, validation_tables

    entries = idiovox.read_corpus(corpus)
    inputs = [corpus, entries, system]
    claim(report, inputs=inputs, force=force, own=own_report("Validation"))
    if output:
        from idiovox.report.validation_files import claim_validation

        claim_validation(output, inputs=inputs, force=force)
    validation = idiovox.validate(entries, system=system, by=by, run=make_run(jobs, scheduler, cache))
    if output:
        idiovox.write_validation(validation, output, force=force)
    if report:
        idiovox.write_report(validation, report, force=force)
    show(validation, validation_heading, validation_tables, as_json=as_json)
