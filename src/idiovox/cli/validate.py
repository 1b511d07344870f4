"""``idiovox validate``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli._options import AsJson, Corpus, Force, Report, print_json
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
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", file_okay=False, help="Write JSON, pairs and plots here."
        ),
    ] = None,
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Measure error rates and calibration on a corpus of known speakers."""
    import idiovox
    from idiovox.io.outputs import claim, own_report
    from idiovox.io.tables.corpus import read_corpus
    from idiovox.report.table import print_tables
    from idiovox.report.validation_tables import validation_heading, validation_tables

    entries = read_corpus(corpus)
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
    if as_json:
        print_json(validation.to_dict())
    else:
        print_tables(validation_heading(validation), validation_tables(validation), validation.cautions)
