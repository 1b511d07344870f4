"""``idiovox serve``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli import _options as shared


def command(
    case: Annotated[
        Path | None,
        typer.Argument(metavar="[CASE.toml]", help="The case file to edit. It is made if it does not exist."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; any free one if 0.")] = 0,
    system: shared.SystemFile = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    limit_mb: Annotated[int, typer.Option(min=1, help="The largest file that the page takes.")] = 4000,
) -> None:
    """Look, listen, select and compare on a page that only this computer can reach."""
    idiovox.serve(case, port=port, system=system, browser=browser, limit_mb=limit_mb)
