"""``idiovox case``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli import _options as shared
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run
from idiovox.errors import InputError


def command(
    case_file: Annotated[Path, typer.Argument(metavar="CASE.toml", help="The case file.")],
    report: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write the report (.html) or a summary (.docx). Repeatable."),
    ] = None,
    as_json: shared.AsJson = False,
    seal: Annotated[
        bool, typer.Option("--seal", help="Add each SHA-256 that the case file does not have yet.")
    ] = False,
    system: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A system in place of the case file's.")
    ] = None,
    write_system: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the system that gave the LRs, as calibrated for this case."),
    ] = None,
    force: shared.Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Work a whole case: every known against every questioned exhibit, pooled, checked and reported."""
    from idiovox.casework.reading import in_keys
    from idiovox.engine.file import OWN, save_system
    from idiovox.io.outputs import claim
    from idiovox.names import printable
    from idiovox.report.case_report import claim_case_report, write_case_report
    from idiovox.report.case_tables import case_heading, case_tables
    from idiovox.report.case_wording import cautions
    from idiovox.report.table import print_tables

    case = idiovox.read_case(case_file)
    recordings = [exhibit.recording for exhibit in case.exhibits]
    inputs = [case_file, recordings, system, case.system, case.population and case.population.corpus]
    for path in report or ():
        claim_case_report(path, inputs, force=force)
    claim(write_system, inputs=inputs, force=force, own=OWN)
    if seal and (complete := idiovox.sealed(case, system)) != case:
        case = idiovox.save_case(complete, case_file)
    try:
        result = idiovox.work_case(case, system=system, run=make_run(jobs, scheduler, cache))
    except InputError as error:
        raise InputError(in_keys(error)) from error
    for path in report or ():
        write_case_report(result, path, force=force)
    if write_system:
        save_system(result.system, write_system, force=force)
    if as_json:
        shared.print_json(result.to_dict())
        return
    print_tables(case_heading(result), case_tables(result), cautions(result))
    for name, refusal in result.refusals.items():
        print(printable(f"To use {name}: {in_keys(InputError('', refusal.remedy)).strip()}"))
    if not all(exhibit.sha256 for exhibit in case.exhibits):
        print("To record each SHA-256, run this again with --seal.")
