"""``idiovox inspect``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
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
    from idiovox.io.outputs import claim
    from idiovox.recording import Recording
    from idiovox.report.comparison_tables import inspection_tables
    from idiovox.report.system_tables import system_heading, system_tables

    if is_system(audio):
        return shared.show(idiovox.load_system(audio), system_heading, system_tables, as_json=as_json)
    claim(write_turns, inputs=[audio, turns, labels, system], force=force)
    part: dict = {"channel": channel, "spans": shared.parse_spans(span), "turns": turns, "speaker": speaker}
    recording = Recording(audio, **part, labels=labels, tier=tier, alphabet=alphabet)
    found = idiovox.inspect(recording, system=system)
    if write_turns:
        idiovox.write_textgrid(write_turns, found.turn_tiers, found.duration_s, force=force)
    shared.show(found, lambda _: recording.name, inspection_tables, as_json=as_json)
