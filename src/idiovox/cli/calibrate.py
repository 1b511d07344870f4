"""``idiovox calibrate``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli._options import Corpus, refuse_overwrite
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
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Make a system for your own relevant population."""
    from idiovox.calibration.calibrating import calibrate
    from idiovox.engine.file import system_bytes
    from idiovox.io.atomic import replacing
    from idiovox.report.system_tables import system_heading, system_tables
    from idiovox.report.table import print_tables

    refuse_overwrite(output, corpus, neural_model)
    with replacing(output) as temporary:  # entered first, so that an unwritable place fails before the work
        made = calibrate(
            corpus,
            system=system,
            population=population,
            channels=channel or (),
            duration_s=duration,
            neural=neural,
            neural_model=neural_model,
            run=make_run(jobs, scheduler, cache),
        )
        temporary.write_bytes(system_bytes(made))
    print_tables(system_heading(made), system_tables(made), ())
