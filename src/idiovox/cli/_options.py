"""Options and output that several verbs share."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from idiovox.io.times import parse_spans as parse_spans

Corpus = Annotated[Path, typer.Argument(help="A manifest, or a folder laid out as speaker/session/audio.")]
Recordings = Annotated[Path, typer.Argument(help="A manifest, a folder of audio, or one recording.")]
Gallery = Annotated[Path, typer.Argument(help="A gallery made by enroll.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")]
SystemFile = Annotated[
    Path | None,
    typer.Option("--system", metavar="FILE", help="A system made by calibrate, in place of the default."),
]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Also write a self-contained report.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that is in the way, unless it is an input.")
]

_PANEL = "Which speech"
Channel = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="The channel, from 1.", rich_help_panel=_PANEL)
]
Spans = Annotated[
    list[str] | None,
    typer.Option(
        metavar="START-END", help="Use this stretch, as in 1:05-2:30. Repeatable.", rich_help_panel=_PANEL
    ),
]
Turns = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Turns: TextGrid, ELAN, Audacity, RTTM, SRT, VTT, Whisper.",
        rich_help_panel=_PANEL,
    ),
]
Speaker = Annotated[
    str | None, typer.Option(metavar="NAME", help="Whose turns to use.", rich_help_panel=_PANEL)
]
Labels = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Phone labels, in place of the labeller's.", rich_help_panel=_PANEL),
]
TierName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The labels' phone tier.", rich_help_panel=_PANEL)
]
Alphabet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The labels' alphabet.", rich_help_panel=_PANEL)
]
OneVoice = Annotated[
    bool,
    typer.Option(
        "--one-voice", help="Vouch that one person speaks in each recording.", rich_help_panel=_PANEL
    ),
]


def folder_option(files: str) -> typer.models.OptionInfo:
    return typer.Option("--output", "-o", metavar="DIR", file_okay=False, help=f"Write {files} here.")


def show(result: Any, heading: Callable, tables: Callable[[Any], Iterable], *, as_json: bool = False) -> None:
    """Print a result as JSON, or else as its heading, its tables and its cautions."""
    from idiovox.report.table import print_tables

    if as_json:
        print_json(result.to_dict())
    else:
        print_tables(heading(result), tables(result), getattr(result, "cautions", ()))


def print_json(value: object) -> None:
    from idiovox.names import printable
    from idiovox.report.as_json import json_text

    print(printable(json_text(value), lines=True, whole=True))


def say(text: str) -> None:
    """Tell the user something on standard error. Names in it stay text."""
    from idiovox.names import printable

    print(printable(text, lines=True), file=sys.stderr)
