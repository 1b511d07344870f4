"""``idiovox embed``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli._options import Channel, Force, OneVoice, Recordings, SystemFile
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    corpus: Recordings,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.npz", help="The vectors, paths and speakers.")
    ],
    kaldi: Annotated[bool, typer.Option("--kaldi", help="Also write FILE.ark and FILE.scp.")] = False,
    system: SystemFile = None,
    channel: Channel = None,
    one_voice: OneVoice = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Give each recording a vector, whose cosines rank pairs of voices."""
    from idiovox.report.embeddings import claim_embeddings, embeddings_heading, write_embeddings
    from idiovox.report.table import print_tables
    from idiovox.verbs.listing import as_entries

    entries = as_entries(corpus)
    claim_embeddings(output, kaldi=kaldi, inputs=[corpus, system, entries], force=force)
    run = make_run(jobs, scheduler, cache)
    embeddings = idiovox.embed(entries, system=system, channel=channel, one_voice=one_voice, run=run)
    write_embeddings(embeddings, output, kaldi=kaldi, force=force)
    print_tables(embeddings_heading(embeddings), [], embeddings.cautions)
