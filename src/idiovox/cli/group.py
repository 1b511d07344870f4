"""``idiovox group``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli._options import AsJson, Channel, Force, OneVoice, Report, SystemFile, print_json
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    folder: Annotated[Path, typer.Argument(help="A folder of audio, subfolders included; or a manifest.")],
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="LOG10_LR", help="The mean log10 LR that joins two groups. Higher gives purer groups."
        ),
    ] = None,
    system: SystemFile = None,
    as_json: AsJson = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", file_okay=False, help="Write CSV, JSON and the heat map here."
        ),
    ] = None,
    report: Report = None,
    channel: Channel = None,
    one_voice: OneVoice = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Find which unlabelled recordings are probably of one person."""
    import idiovox
    from idiovox.io.outputs import claim, own_report
    from idiovox.report.groups import TITLE, claim_grouping, grouping_heading, grouping_tables
    from idiovox.report.table import print_tables
    from idiovox.verbs.listing import as_entries

    entries = as_entries(folder, by_layout=False)
    claim(report, inputs=[folder, system, entries], force=force, own=own_report(TITLE))
    claim_grouping(output, inputs=[folder, system, entries], force=force)
    grouping = idiovox.group(
        entries,
        threshold=threshold,
        system=system,
        channel=channel,
        one_voice=one_voice,
        run=make_run(jobs, scheduler, cache),
    )
    if output:
        idiovox.write_grouping(grouping, output, force=force)
    if report:
        idiovox.write_report(grouping, report, force=force)
    if as_json:
        print_json(grouping.to_dict())
    else:
        print_tables(grouping_heading(grouping), grouping_tables(grouping), grouping.cautions)
