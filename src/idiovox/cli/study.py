"""``idiovox study``: the experiments of the two papers, on any corpus."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import idiovox
from idiovox.cli._options import AsJson, Corpus, Force, Report, folder_option, show
from idiovox.cli._run import Cache, Jobs, Scheduler, make_run

if TYPE_CHECKING:
    from idiovox.report.study_files import Study

command = typer.Typer(help="Run a published experiment on your own corpus.", no_args_is_help=True)


class FigureFormat(StrEnum):
    svg = "svg"
    pdf = "pdf"
    png = "png"


Output = Annotated[Path | None, folder_option("JSON, CSV and figures")]
Figures = Annotated[FigureFormat, typer.Option(help="The format of the figures.")]
Trials = Annotated[bool, typer.Option(help="Write the large table of every pair or test.")]


def _any_of(name: str, choices: str) -> typer.models.OptionInfo:
    return typer.Option(name, metavar="NAME", help=f"{choices}. Repeat it for several; all by default.")


@command.command()
def languages(
    corpus: Corpus,
    by: Annotated[str, typer.Option(metavar="COLUMN", help="Compare across this column.")] = "language",
    band: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="Compare this band only, in Hz.")
    ] = None,
    speech_only: Annotated[bool, typer.Option("--speech-only", help="Leave out the pauses.")] = False,
    pitch_corrected: Annotated[
        bool, typer.Option("--pitch-corrected", help="Take the envelope of voiced speech.")
    ] = False,
    as_json: AsJson = False,
    report: Report = None,
    output: Output = None,
    figures: Figures = FigureFormat.svg,
    trials: Trials = True,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Long-term spectra within and across languages (Harmegnies, Landercy and Bruyninckx)."""
    entries = _prepare("languages", corpus, report, output, figures, trials, force)
    run = make_run(jobs, scheduler, cache)
    study = idiovox.study_languages(
        entries, by=by, band_hz=band, speech_only=speech_only, pitch_corrected=pitch_corrected, run=run
    )
    _show(study, as_json, report, output, figures, trials, force)


@command.command()
def phonemes(
    corpus: Corpus,
    spectra: Annotated[
        list[str] | None, _any_of("--spectrum", "fft, lpc14, lpc21, or lpc of any order")
    ] = None,
    scales: Annotated[list[str] | None, _any_of("--scale", "mel24 or linear128")] = None,
    contexts: Annotated[list[str] | None, _any_of("--context", "triplet, past, next or none")] = None,
    matchings: Annotated[list[str] | None, _any_of("--matching", "explicit or blind")] = None,
    distance: Annotated[
        str,
        typer.Option(metavar="NAME", help="comp, level, unadjusted, formants, peaks, worst or threshold."),
    ] = "comp",
    margin: Annotated[float, typer.Option(metavar="PERCENT", help="The safety margin.")] = 95,
    as_json: AsJson = False,
    report: Report = None,
    output: Output = None,
    figures: Figures = FigureFormat.svg,
    trials: Trials = True,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
) -> None:
    """Inter- and intra-speaker variability of each phone (Bonastre and Méloni)."""
    entries = _prepare("phonemes", corpus, report, output, figures, trials, force)
    given = {"spectra": spectra, "scales": scales, "contexts": contexts, "matchings": matchings}
    chosen: dict = {name: values for name, values in given.items() if values}
    run = make_run(jobs, scheduler, cache)
    study = idiovox.study_phonemes(entries, **chosen, distance=distance, margin_pct=margin, run=run)
    _show(study, as_json, report, output, figures, trials, force)


def _prepare(
    kind: str, corpus: Path, report: Path | None, output: Path | None, figures: str, trials: bool, force: bool
) -> list[idiovox.Entry]:
    """Read the corpus, and find an output that cannot be made before the long work."""
    from idiovox.io.outputs import claim, own_report
    from idiovox.report.study_files import STUDY_TITLES, claim_study

    entries = idiovox.read_corpus(corpus)
    claim(report, inputs=[corpus, entries], force=force, own=own_report(STUDY_TITLES[kind]))
    if output:
        claim_study(kind, output, figure_format=figures, trials=trials, inputs=[corpus, entries], force=force)
    return entries


def _show(
    study: Study,
    as_json: bool,
    report: Path | None,
    output: Path | None,
    figures: str,
    trials: bool,
    force: bool,
) -> None:
    from idiovox.report.study_files import study_heading, study_tables

    if output:
        idiovox.write_study(study, output, figure_format=figures, trials=trials, force=force)
    if report:
        idiovox.write_report(study, report, force=force)
    show(study, study_heading, study_tables, as_json=as_json)
