"""Any finished result as one HTML file that needs nothing else, or as a notebook's output."""

import functools
import re
from importlib import metadata
from typing import Any

import jinja2

from idiovox.engine.model import System
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim, own_report
from idiovox.recording import StrPath
from idiovox.report.comparison_tables import (
    comparison_heading,
    comparison_tables,
    inspection_tables,
    named_recordings,
)
from idiovox.report.system_tables import system_heading, system_tables
from idiovox.verbs.aligning import Alignment
from idiovox.verbs.comparison import Comparison
from idiovox.verbs.inspecting import Inspection

COMPARISON_TITLE = "Speaker comparison"

_NOTEBOOK_FIGURES = 4
_LIBRARIES = ("idiovox", "numpy", "scipy", "onnxruntime", "av", "soxr")

# What stands before a file's name in a caution, from the start of the caution or of the path's first word.
_FOLDERS = re.compile(
    r"(?:(?:^|(?<=Left out: ))[^\\/:]*|(?<!\S)\S*?)[\\/](?:(?:(?!: |\.\w+,? ).)*[\\/])?(?=[^\\/]*\.[A-Za-z]\w)"
)


def write_report(result: Any, path: StrPath, *, audio: bool = False, force: bool = False) -> None:
    """Write the report of a comparison, a case, or a verb's result on a corpus. It holds no folder names.

    Args:
        audio: Put tokens of a comparison's named phones in the report, which then only its owner may read.
        force: Replace a file that is not an earlier report of this kind.
    """
    if _is_case(result):
        from idiovox.report.case_report import write_case_report

        return write_case_report(result, path, force=force)
    title, body = report_parts(result, audio=audio)
    recordings = named_recordings(result) if isinstance(result, Comparison) else []
    claim(path, inputs=[found.recording for _, found in recordings], force=force, own=own_report(title))
    with replacing(path, private=audio) as temporary:
        temporary.write_text(whole_page(title, body), encoding="utf-8", errors="replace", newline="\n")


def report_parts(result: Any, *, audio: bool = False) -> tuple[str, str]:
    """A report's title, and the HTML of its body."""
    if isinstance(result, Comparison):
        from idiovox.report.case import case_context

        return COMPARISON_TITLE, render("case.html", **case_context(result, audio=audio))
    from idiovox.report.contents import contents

    found, cautions = contents(result), [_FOLDERS.sub("", caution) for caution in result.cautions]
    drawn = found._asdict() | {"figures": found.drawn(result), "cautions": cautions}
    return found.title, render("corpus.html", **drawn)


def versions() -> str:
    """Of idiovox and of the libraries that its numbers depend on."""
    return ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)


def whole_page(title: str, body: str) -> str:
    return render("page.html", title=title, body=body)


def summary_html(result: Any) -> str:
    """What the terminal shows of a result, and a corpus's figures, as HTML without a style of its own."""
    from idiovox.gallery.enrolling import Enrolment
    from idiovox.gallery.identifying import Identification
    from idiovox.report import gallery_tables

    figures, cautions = [], getattr(result, "cautions", ())
    if isinstance(result, Comparison):
        heading, tables = comparison_heading(result), comparison_tables(result)
    elif isinstance(result, Inspection):
        heading, tables = result.recording.name, inspection_tables(result)
    elif isinstance(result, Alignment):
        heading, tables = f"{len(result.words):,} words and {len(result.phones):,} phones", []
    elif isinstance(result, System):
        heading, tables = system_heading(result), system_tables(result)
    elif isinstance(result, Enrolment):
        heading, tables = gallery_tables.enrolment_text(result), []
    elif isinstance(result, Identification):
        heading, tables = (
            gallery_tables.identification_heading(result),
            gallery_tables.identification_tables(result),
        )
    elif _is_case(result):
        from idiovox.report import case_tables, case_wording

        heading, tables = case_tables.case_heading(result), case_tables.case_tables(result)
        cautions = case_wording.cautions(result)
    else:
        from idiovox.report.contents import contents

        found = contents(result)
        heading, tables, figures = found.heading, found.tables, found.drawn(result, _NOTEBOOK_FIGURES)
    return render("summary.html", heading=heading, tables=tables, figures=figures, cautions=cautions)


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
    return _templates().get_template(template).render(variables, versions=versions)
