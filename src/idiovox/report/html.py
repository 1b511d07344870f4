"""Any finished result as one HTML file that needs nothing else, or as a notebook's output."""

import functools
import inspect
import re
from importlib import metadata
from typing import Any

import jinja2

from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim, own_report
from idiovox.recording import StrPath
from idiovox.report.comparison_tables import (
    comparison_heading,
    comparison_tables,
    inspection_tables,
    named_recordings,
)
from idiovox.report.table import Table
from idiovox.verbs.comparison import Comparison
from idiovox.verbs.inspecting import Inspection

SYSTEM_NAME = "system.idiovox"
COMPARISON_TITLE = "Speaker comparison"

_LIBRARIES = ("idiovox", "numpy", "scipy", "onnxruntime", "av", "soxr")

# What stands before a file's name in a caution, from the start of the caution or of the path's first word.
_FOLDERS = re.compile(
    r"(?:(?:^|(?<=Left out: ))[^\\/:]*|(?<!\S)\S*?)[\\/](?:(?:(?!: |\.\w+,? ).)*[\\/])?(?=[^\\/]*\.[A-Za-z]\w)"
)


def write_report(
    result: Any, path: StrPath, *, system_name: str | None = None, audio: bool = False, force: bool = False
) -> None:
    """Write the report of a `Comparison`, a case, a `Validation` or a study. It holds no folder names.

    Args:
        system_name: What a comparison's command calls the system's file, unless that is the default system.
        audio: Put tokens of a comparison's named phones in the report, which then only its owner may read.
        force: Replace a file that is not an earlier report of this kind.
    """
    if _is_case(result):
        from idiovox.report.case_report import write_case_report

        return write_case_report(result, path, force=force)
    title, body = report_parts(result, system_name=system_name, audio=audio)
    used = (
        [found.recording for _, found in named_recordings(result)] if isinstance(result, Comparison) else []
    )
    claim(path, inputs=used, force=force, own=own_report(title))
    with replacing(path, private=audio) as temporary:
        temporary.write_text(whole_page(title, body), encoding="utf-8", errors="replace", newline="\n")


def report_parts(result: Any, *, system_name: str | None = None, audio: bool = False) -> tuple[str, str]:
    """A report's title, and the HTML of its body."""
    if isinstance(result, Comparison):
        from idiovox.report.case import case_context

        name = system_name or (result.system.file.name if result.system.file else SYSTEM_NAME)
        return COMPARISON_TITLE, render(
            "case.html", versions=versions(), **case_context(result, name, audio=audio)
        )
    from idiovox.report.style import figure_uri, new_figure

    title, heading, tables, plots = _contents(result)
    figures = [
        (
            figure_uri(result, [plot], new_figure(size_in)),
            (inspect.getdoc(plot) or "").split("\n\n")[0],
            size_in[0],
        )
        for plot, size_in in plots
    ]
    cautions = [_FOLDERS.sub("", caution) for caution in result.cautions]
    contents = {"heading": heading, "tables": tables, "figures": figures, "cautions": cautions}
    return title, render("corpus.html", title=title, result=result, versions=versions(), **contents)


def versions() -> str:
    """Of idiovox and of the libraries that its numbers depend on."""
    return ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)


def whole_page(title: str, body: str) -> str:
    return render("page.html", title=title, body=body)


def stylesheet() -> str:
    return render("report.css")


def summary_html(result: Any) -> str:
    """What the terminal shows of a result, as HTML without a style of its own."""
    if isinstance(result, Comparison):
        heading, tables = comparison_heading(result), comparison_tables(result)
    elif isinstance(result, Inspection):
        heading, tables = result.recording.name, inspection_tables(result)
    elif _is_case(result):
        from idiovox.report import case_tables, case_wording

        heading, tables = case_tables.case_heading(result), case_tables.case_tables(result)
        return render("summary.html", heading=heading, tables=tables, cautions=case_wording.cautions(result))
    else:
        _, heading, tables, _ = _contents(result)
    return render("summary.html", heading=heading, tables=tables, cautions=result.cautions)


def _contents(result: Any) -> tuple[str, str, list[Table], list[Any]]:
    """The title, the heading, the tables and the (plot, size) pairs of a study or a validation."""
    from idiovox.calibration.validation import Validation
    from idiovox.report.language_figures import LANGUAGE_FIGURES
    from idiovox.report.phoneme_figures import PHONEME_FIGURES
    from idiovox.report.study_files import study_tables
    from idiovox.report.validation_figures import VALIDATION_FIGURES
    from idiovox.report.validation_tables import validation_heading, validation_tables
    from idiovox.studies.language_results import LanguageStudy
    from idiovox.studies.phoneme_results import PhonemeStudy

    if isinstance(result, LanguageStudy):
        return "Study of long-term spectra", *study_tables(result), list(LANGUAGE_FIGURES.values())
    if isinstance(result, PhonemeStudy):
        return "Study of phonemes", *study_tables(result), list(PHONEME_FIGURES.values())
    if isinstance(result, Validation):
        return (
            "Validation",
            validation_heading(result),
            validation_tables(result),
            [*VALIDATION_FIGURES.values()],
        )
    raise TypeError(f"A {type(result).__name__} has no report. Give a Comparison, a Validation or a study.")


def _is_case(result: object) -> bool:
    """Casework is slow to import, and a single pair needs none of it."""
    if isinstance(result, Comparison):
        return False
    from idiovox.casework.results import CaseResult

    return isinstance(result, CaseResult)


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("idiovox.report")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def render(template: str, **variables: Any) -> str:
    return _templates().get_template(template).render(variables)
