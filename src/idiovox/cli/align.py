"""``idiovox align``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import idiovox
from idiovox.cli import _options as shared
from idiovox.cli._run import Jobs, Scheduler, make_run
from idiovox.errors import InputError

if TYPE_CHECKING:
    from idiovox.verbs.aligning_corpus import AlignedFile


def command(
    audio: Annotated[Path, typer.Argument(help="A recording, or a corpus: a manifest or a folder.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.TextGrid", help="For a corpus, a folder.")
    ],
    text: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The words that are said: text, SRT, VTT or Whisper JSON."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The text's language, such as en, fr or nl.")
    ] = None,
    channel: shared.Channel = None,
    span: shared.Spans = None,
    turns: shared.Turns = None,
    speaker: shared.Speaker = None,
    force: shared.Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Label phones in a Praat TextGrid; with a transcript, its words and their phonemes."""
    from idiovox.io.outputs import claim
    from idiovox.io.tables.sidecars import read_transcript
    from idiovox.verbs.listing import TABLE_SUFFIXES

    if audio.is_dir() or audio.suffix.lower() in TABLE_SUFFIXES:
        if text or channel or span or turns or speaker:
            raise InputError(f"{audio} is a corpus. Give each row's text and selection in a manifest.")
        run = make_run(jobs, scheduler, None)
        _report(idiovox.align_corpus(audio, output, language=language, run=run, force=force), output)
        return
    claim(output, inputs=[audio, text, turns], force=force)
    spans = shared.parse_spans(span)
    recording = idiovox.Recording(audio, channel=channel, spans=spans, turns=turns, speaker=speaker)
    transcript = (read_transcript(text, recording) or "") if text else None
    found = idiovox.align(recording, text=transcript, language=language)
    idiovox.write_textgrid(output, found.tiers, found.duration_s, force=force)
    unused = ["--language has no effect without --text."] * bool(language and not text)
    for caution in (*found.cautions, *unused):
        shared.say(f"Caution: {caution}")
    words = f"{len(found.words):,} words and " * bool(found.words)
    shared.say(f"Wrote {words}{len(found.phones):,} phones to {output}")


def _report(files: list[AlignedFile], folder: Path) -> None:
    for file in files:
        for line in [f"Left out: {file.error}"] if file.error else [f"Caution: {c}" for c in file.cautions]:
            shared.say(line)
    kept, failed = sum(file.kept for file in files), sum(bool(file.error) for file in files)
    if failed == len(files):
        raise InputError("No recording could be aligned. The lines above say why.")
    rest = f"; {kept:,} were there already and are unchanged" * bool(kept)
    rest += f"; {failed:,} failed" * bool(failed)
    shared.say(f"Wrote {len(files) - kept - failed:,} TextGrids to {folder}{rest}")
