"""``idiovox identify``"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli import _options as shared
from idiovox.cli._run import Jobs, Scheduler, make_run


def command(
    gallery: shared.Gallery,
    audio: Annotated[Path, typer.Argument(help="The questioned recording.")],
    top: Annotated[int, typer.Option(metavar="N", min=1, help="Speakers to show and explain.")] = 10,
    system: shared.SystemFile = None,
    as_json: shared.AsJson = False,
    channel: shared.Channel = None,
    span: shared.Spans = None,
    turns: shared.Turns = None,
    speaker: shared.Speaker = None,
    labels: shared.Labels = None,
    tier: shared.TierName = None,
    alphabet: shared.Alphabet = None,
    one_voice: shared.OneVoice = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Rank a gallery's speakers for a recording, allowing for the size of the search."""
    from idiovox.recording import Recording
    from idiovox.report.gallery_tables import identification_heading, identification_tables

    part: dict = {"channel": channel, "spans": shared.parse_spans(span), "turns": turns, "speaker": speaker}
    recording = Recording(audio, **part, labels=labels, tier=tier, alphabet=alphabet, one_voice=one_voice)
    found = idiovox.identify(gallery, recording, system=system, top=top, run=make_run(jobs, scheduler, None))
    shared.show(found, identification_heading, partial(identification_tables, top=top), as_json=as_json)
