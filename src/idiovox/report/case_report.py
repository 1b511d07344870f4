"""The report of a whole case, to hand over."""

from pathlib import Path

from idiovox.casework.results import CaseResult
from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim, own_report
from idiovox.recording import StrPath
from idiovox.report import case_tables, case_wording
from idiovox.report.html import render, whole_page
from idiovox.report.ledger import CUE_TEXTS, ledger
from idiovox.verbs.comparison import Comparison

_TITLE = "Case report"


def claim_case_report(path: StrPath, *inputs: object, force: bool = False) -> None:
    """Refuse a place for a report before the work. A summary may have been edited, so it is never replaced unasked."""
    suffix = Path(path).suffix.lower()
    if suffix in (".pdf", ".doc", ".odt", ".rtf"):
        raise InputError(
            "a report is HTML or DOCX.",
            "For a PDF, print either from a browser or word processor.",
            subject=path,
        )
    claim(path, inputs=inputs, force=force, own=None if suffix == ".docx" else own_report(_TITLE))


def write_case_report(result: CaseResult, path: StrPath, *, force: bool = False) -> None:
    """Write one HTML file, or a summary if ``path`` ends in ``.docx``. Neither holds audio or folder names."""
    claim_case_report(path, [exhibit.recording for exhibit in result.case.exhibits], force=force)
    content = case_report_bytes(result, Path(path).suffix)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def case_report_bytes(result: CaseResult, suffix: str) -> bytes:
    if suffix.lower() == ".docx":
        from idiovox.report.case_summary import summary_docx

        return summary_docx(result)
    return whole_page(*case_report_parts(result)).encode(errors="replace")


def case_report_parts(result: CaseResult) -> tuple[str, str]:
    """The report's title, and the HTML of its body."""
    from idiovox.report.case_tippetts import SIZE_IN, Tippett, tippetts
    from idiovox.report.style import figure_uri, new_figure

    body = render(
        "case_report.html",
        result=result,
        wording=case_wording,
        tables=case_tables,
        tippetts=[
            (figure_uri(one, [Tippett.plot], new_figure(SIZE_IN)), one.caption) for one in tippetts(result)
        ],
        reasons=[(finding, *_reasons(result.comparison(finding))) for finding in case_wording.stated(result)],
        meanings=dict(CUE_TEXTS[cue] for cue in result.system.cues),
    )
    return f"{_TITLE}: {case_wording.title(result)}", body


def _reasons(comparison: Comparison) -> list[str]:
    """The bars of its cues, of its classes and of its phones."""
    from idiovox.report.case_figures import plot_class_terms, plot_phone_terms, plot_sum
    from idiovox.report.style import figure_uri, figure_with_margins

    lines = ledger(comparison)
    plots = {plot_sum: lines.by_cue, plot_class_terms: lines.classes, plot_phone_terms: lines.phones}
    margins_in = {"left_in": 1.8, "top_in": 0.05, "bottom_in": 0.45}
    return [
        figure_uri(comparison, [plot], figure_with_margins((8, 0.55 + 0.2 * len(bars)), **margins_in))
        for plot, bars in plots.items()
    ]
