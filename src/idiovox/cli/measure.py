"""``idiovox measure``"""

from pathlib import Path
from typing import Annotated

import typer

import idiovox
from idiovox.cli._options import Force, Recordings, Report, show
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run


def command(
    corpus: Recordings,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="TOKENS.csv", help="A row for each token.")
    ],
    points: Annotated[int, typer.Option(metavar="N", help="Also measure at N evenly spaced points.")] = 0,
    ceiling: Annotated[
        float | None,
        typer.Option(metavar="HZ", help="The formant ceiling. By default each speaker's is chosen."),
    ] = None,
    formants: Annotated[
        int, typer.Option(metavar="N", help="How many formants to seek below the ceiling.")
    ] = 5,
    fricative_band: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH", help="The band of the spectral moments, in Hz; 0 to 11025 by default."
        ),
    ] = None,
    normalise: Annotated[
        bool, typer.Option("--normalise", "--normalize", help="Add Lobanov and Nearey columns.")
    ] = False,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The texts' language, for rows that name none.")
    ] = None,
    write_speakers: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Also write a row for each speaker.")
    ] = None,
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Measure the duration, F0, formants and spectral moments of every phone."""
    from idiovox.io.outputs import claim, own_report
    from idiovox.report.measurements import TITLE, claim_tables, measurements_heading, measurements_tables
    from idiovox.studies.measurements import Layout
    from idiovox.studies.token_table import FRICATIVE_BAND_HZ, measured_entries

    entries = measured_entries(corpus, language)
    layout, inputs = Layout(entries, points, normalise), [corpus, entries]
    tables = [(output, layout.token_columns), (write_speakers, layout.speaker_columns)]
    claim_tables(tables, inputs=inputs, force=force)
    claim(report, inputs=inputs, force=force, own=own_report(TITLE))
    found = idiovox.measure(
        entries,
        points=points,
        ceiling_hz=ceiling,
        formants=formants,
        fricative_band_hz=fricative_band or FRICATIVE_BAND_HZ,
        normalise=normalise,
        run=make_run(jobs, scheduler, cache),
    )
    idiovox.write_measurements(found, output, speakers=write_speakers, force=force)
    if report:
        idiovox.write_report(found, report, force=force)
    show(found, measurements_heading, measurements_tables)
