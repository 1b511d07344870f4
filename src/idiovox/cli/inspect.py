"""``idiovox inspect``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli import _options as shared


def command(
    audio: Annotated[
        Path, typer.Argument(help="A recording of any length, or a system file (or the word default).")
    ],
    write_turns: Annotated[
        Path | None,
        typer.Option(metavar="FILE.TextGrid", help="Write each voice's turns, to correct and pass back."),
    ] = None,
    system: shared.SystemFile = None,
    as_json: shared.AsJson = False,
    force: shared.Force = False,
    channel: shared.Channel = None,
    span: shared.Spans = None,
    turns: shared.Turns = None,
    speaker: shared.Speaker = None,
    labels: shared.Labels = None,
    tier: shared.TierName = None,
    alphabet: shared.Alphabet = None,
) -> None:
    """Describe a recording: usable speech, bandwidth, noise, voices and phones. Or describe a system."""
    from idiovox.engine.file import is_system
    from idiovox.io.labels import write_textgrid
    from idiovox.io.outputs import claim
    from idiovox.recording import Recording
    from idiovox.report.comparison_tables import inspection_tables
    from idiovox.report.table import print_tables
    from idiovox.verbs.inspecting import inspect

    if is_system(audio):
        return _describe_system(audio, as_json=as_json)
    claim(write_turns, inputs=[audio, turns, labels, system], force=force)
    spans = shared.parse_spans(span)
    recording = Recording(
        audio,
        channel=channel,
        spans=spans,
        turns=turns,
        speaker=speaker,
        labels=labels,
        tier=tier,
        alphabet=alphabet,
    )
    found = inspect(recording, system=system)
    if write_turns:
        write_textgrid(write_turns, found.turn_tiers, found.duration_s, force=force)
    if as_json:
        shared.print_json(found.to_dict())
    else:
        print_tables(recording.name, inspection_tables(found), found.cautions)


def _describe_system(path: Path, *, as_json: bool) -> None:
    from idiovox.engine.file import load_system
    from idiovox.report.system_tables import system_heading, system_tables
    from idiovox.report.table import print_tables

    system = load_system(path)
    if as_json:
        shared.print_json(system.to_dict())
    else:
        print_tables(system_heading(system), system_tables(system), ())
