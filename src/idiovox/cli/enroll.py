"""``idiovox enroll``"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli import _options as shared
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run
from idiovox.errors import InputError


def command(
    gallery: Annotated[Path, typer.Argument(help="The gallery file, which is made if it does not exist.")],
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS | AUDIO...", help="A corpus, or one speaker's files or folder."),
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Who speaks in the files; --speaker by default."),
    ] = None,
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
    cache: Cache = None,
) -> None:
    """Add speakers to a gallery, to search it with identify."""
    from idiovox.io.tables.folders import audio_files, is_audio
    from idiovox.recording import Entry, Recording
    from idiovox.report.gallery_tables import enrolment_text

    name = speaker if name is None else name
    if name is not None:  # an empty folder stays, to be reported
        sources = [f for p in sources for f in (p.is_dir() and audio_files(p, depth=6)) or [p]]
    if (span or turns or labels) and (name is None or len(sources) > 1):
        raise InputError(
            "--span, --turns and --labels describe one audio file, given with --name. "
            "For several files, use a manifest's columns."
        )
    if name is not None:
        whose, spans = speaker if turns or labels else None, shared.parse_spans(span)
        entries = [
            Entry(Recording(p, spans=spans, turns=turns, speaker=whose, labels=labels), name) for p in sources
        ]
    elif audio := [path for path in sources if path.is_file() and is_audio(path)]:
        raise InputError(f"{audio[0]} is audio, not a corpus. Say who speaks in it with --name.")
    else:
        entries = [entry for path in sources for entry in idiovox.read_corpus(path)]
    options = {"channel": channel, "tier": tier, "alphabet": alphabet, "one_voice": one_voice}
    for position, entry in enumerate(entries):  # a manifest's own cells come first
        chosen: dict = {key: getattr(entry.recording, key) or value for key, value in options.items()}
        entries[position] = replace(entry, recording=replace(entry.recording, **chosen))
    enrolment = idiovox.enroll(gallery, entries, system=system, run=make_run(jobs, scheduler, cache))
    shared.show(enrolment, enrolment_text, lambda _: (), as_json=as_json)
