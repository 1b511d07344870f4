"""A case's conclusion, results and exhibits as a plain Word document, to go into a statement."""

import io
import re
from typing import Any

import docx
from docx.shared import Inches, Pt

from idiovox.casework.results import CaseResult
from idiovox.report import case_tables as tables
from idiovox.report import case_wording as wording
from idiovox.report.case_tippetts import SIZE_IN, tippetts
from idiovox.report.html import versions
from idiovox.report.style import figure_bytes, new_figure
from idiovox.report.table import Table

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def summary_docx(result: CaseResult) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    properties.title = _clean(wording.title(result))[:255]
    properties.author, properties.comments = _clean(result.case.examiner)[:255], ""
    document.add_heading(_clean(wording.title(result)), 0)
    document.add_heading("Conclusion")
    _paragraph(document, wording.barred(result) or wording.tally(result))
    for finding in wording.stated(result):
        _paragraph(document, wording.statement(result, finding), lead=finding.name)
    _table(document, tables.conclusion_table(result))
    _paragraph(document, wording.validity(result))
    _paragraph(document, wording.MEANING)
    document.add_heading("The case")
    for label, text in wording.details(result):
        _paragraph(document, text, lead=label)
    for caution in wording.cautions(result):
        _paragraph(document, caution, lead="Caution")
    for table in tables.result_tables(result):
        _table(document, table)
    document.add_heading("Validation")
    for tippett in tippetts(result):
        tippett.plot(ax=(figure := new_figure(SIZE_IN)).add_subplot())
        document.add_picture(io.BytesIO(figure_bytes(figure, "png")), width=Inches(6))
        _paragraph(document, tippett.caption, style="Caption")
    _paragraph(document, wording.method(result))
    for table in tables.validation_tables(result):
        _table(document, table)
    document.add_heading("Exhibits")
    for exhibit in tables.listings(result):
        document.add_heading(_clean(f"{exhibit.side}: {exhibit.name}"), 2)
        files = [(role, f"{name}, SHA-256 {sha256}") for role, name, sha256 in exhibit.files]
        for label, text in (*files, *exhibit.facts):
            _paragraph(document, text, lead=label, style="No Spacing")
    document.add_heading("Software")
    _paragraph(document, f"{wording.system(result)}, SHA-256 {result.system.sha256}", lead="System")
    _paragraph(document, versions(), lead="Versions")
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _clean(text: str) -> str:
    """Word draws a box for the marks that isolate a name's direction."""
    return _NOT_XML.sub("\ufffd", re.sub("[\u2066\u2069]", "", text))


def _paragraph(document: Any, text: str, *, lead: str = "", style: str | None = None) -> None:
    if text:
        paragraph = document.add_paragraph(style=style)
        paragraph.add_run(_clean(lead and f"{lead}: ")).bold = True
        paragraph.add_run(_clean(text))


def _table(document: Any, table: Table) -> None:
    if not table.rows:
        return
    document.add_heading(table.title, 2)
    grid = document.add_table(0, len(table.header), style="Table Grid")
    for row in (table.header, *table.rows):
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            run = cell.paragraphs[0].add_run(_clean(text))
            run.bold, run.font.size = row is table.header, Pt(9)
    _paragraph(document, table.note or " ", style="Caption")
