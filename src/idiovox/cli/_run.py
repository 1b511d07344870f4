"""The options that all long runs share."""

from pathlib import Path
from typing import Annotated

import typer

import idiovox

_PANEL = "Long runs"

Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, help="Cores to use; all of them by default.", rich_help_panel=_PANEL),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on this Dask cluster: tls://HOST:PORT.",
        rich_help_panel=_PANEL,
    ),
]
Cache = Annotated[
    Path | None,
    typer.Option(
        "--cache",
        metavar="DIR",
        file_okay=False,
        help="Keep each recording's result here, so that an interrupted run resumes.",
        rich_help_panel=_PANEL,
    ),
]


def make_run(jobs: int | None, scheduler: str | None, cache: Path | None) -> idiovox.Run:
    """How a command runs: as its options say, with progress on standard error."""
    return idiovox.Run(jobs=jobs, scheduler=scheduler, cache=cache, progress=True)
