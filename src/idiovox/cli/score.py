"""``idiovox score``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli._options import Force, SystemFile, say
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    trials: Annotated[
        Path,
        typer.Argument(help="A table with known and questioned, or a VoxCeleb, Kaldi, VOiCES or NIST list."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="SCORES.csv", help="The rows with their scores.")
    ],
    system: SystemFile = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Score a list of pairs."""
    from idiovox.verbs.batch import score_file

    rows, failed = score_file(
        trials, output, system=system, run=make_run(jobs, scheduler, cache), force=force
    )
    say(f"Wrote {rows:,} rows to {output}" + f"; {failed:,} have an error" * bool(failed))
