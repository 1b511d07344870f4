"""``idiovox calibrate``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli._options import Force, say, show
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The system file to write.")],
    corpus: Annotated[
        Path | None,
        typer.Argument(
            help="A manifest, or a folder laid out as speaker/session/audio. With a large network it may be left "
            "out, and 756 MB of open speech are downloaded."
        ),
    ] = None,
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
        bool, typer.Option("--neural", help="Add a large network; downloads CAM++ (28 MB).")
    ] = False,
    neural_model: Annotated[
        Path | None, typer.Option(metavar="FILE.onnx", help="Add this large network in its place.")
    ] = None,
    system: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Adapt this system, not the default.")
    ] = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Make a system for your own relevant population, or one with a large network."""
    from idiovox.calibration.calibrating import calibrate, starting_system
    from idiovox.engine.file import OWN, save_system
    from idiovox.io.outputs import claim
    from idiovox.report.system_tables import system_heading, system_tables

    entries, start = idiovox.read_corpus(corpus) if corpus else None, starting_system(corpus, system)
    claim(output, inputs=[corpus, entries, start, neural_model], force=force, own=OWN)
    made = calibrate(
        entries,
        system=system,
        population=population,
        channels=channel or (),
        duration_s=duration,
        neural=neural,
        neural_model=neural_model,
        run=make_run(jobs, scheduler, cache),
        on_caution=say,
    )
    save_system(made, output, force=force)
    show(made, system_heading, system_tables)
    say(f"Wrote {output}. Use it with --system, or set IDIOVOX_SYSTEM to {output.resolve()}")
