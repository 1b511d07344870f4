"""``idiovox group``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli._options import AsJson, Channel, Force, OneVoice, Report, SystemFile, folder_option, show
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
    output: Annotated[Path | None, folder_option("CSV, JSON and the heat map")] = None,
    report: Report = None,
    channel: Channel = None,
    one_voice: OneVoice = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Find which unlabelled recordings are probably of one person."""
    from idiovox.io.outputs import claim, own_report
    from idiovox.report.groups import TITLE, claim_grouping, grouping_heading, grouping_tables
    from idiovox.verbs.listing import as_entries

    entries = as_entries(folder, by_layout=False)
    claim(report, inputs=[folder, system, entries], force=force, own=own_report(TITLE))
    claim_grouping(output, inputs=[folder, system, entries], force=force)
    run = make_run(jobs, scheduler, cache)
    grouping = idiovox.group(
        entries, threshold=threshold, system=system, channel=channel, one_voice=one_voice, run=run
    )
    if output:
        idiovox.write_grouping(grouping, output, force=force)
    if report:
        idiovox.write_report(grouping, report, force=force)
    show(grouping, grouping_heading, grouping_tables, as_json=as_json)
