"""``idiovox calibrate``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli._options import Corpus, Force
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    corpus: Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The system file to write.")],
    population: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Who the speakers are, as results should say it.")
    ] = None,
    channel: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STAGES", help="Simulate the case's channel, as in telephone,noise:15. Repeatable."
        ),
    ] = None,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Simulate a questioned recording this short.")
    ] = None,
    neural: Annotated[
        bool, typer.Option("--neural", help="Add the neural cue; downloads CAM++ (28 MB).")
    ] = False,
    neural_model: Annotated[
        Path | None, typer.Option(metavar="FILE.onnx", help="Add the neural cue with this speaker model.")
    ] = None,
    system: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Adapt this system, not the default.")
    ] = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Make a system for your own relevant population."""
    from idiovox.calibration.calibrating import calibrate
    from idiovox.engine.file import OWN, chosen, save_system
    from idiovox.io.outputs import claim
    from idiovox.io.tables.corpus import read_corpus
    from idiovox.report.system_tables import system_heading, system_tables
    from idiovox.report.table import print_tables

    entries = read_corpus(corpus)
    claim(output, inputs=[corpus, entries, chosen(system), neural_model], force=force, own=OWN)
    made = calibrate(
        entries,
        system=system,
        population=population,
        channels=channel or (),
        duration_s=duration,
        neural=neural,
        neural_model=neural_model,
        run=make_run(jobs, scheduler, cache),
    )
    save_system(made, output, force=force)
    print_tables(system_heading(made), system_tables(made), ())
