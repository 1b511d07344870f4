"""Spreadsheet cells as text."""

import datetime
import zipfile
from collections.abc import Iterator
from pathlib import Path

from idiovox.errors import InputError

MAX_UNPACKED_BYTES = 1_000_000_000
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


def read_sheets(path: Path) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """(name, rows from row 1) for each visible sheet."""
    import python_calamine as calamine

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path} unpacks to more than the limit of 1 GB. Save it as CSV.")
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            for index, about in enumerate(book.sheets_metadata):
                if about.visible == calamine.SheetVisibleEnum.Visible:
                    try:
                        sheet = book.get_sheet_by_index(index, load_merged_cells=True)
                        merged = sheet.merged_cell_ranges
                    except calamine.MergedCellsNotSupported:
                        sheet, merged = book.get_sheet_by_index(index, load_merged_cells=False), []
                    yield (
                        about.name,
                        _rows(sheet.to_python(skip_empty_area=False, preserve_errors=True), merged),
                    )
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} cannot be read as a spreadsheet ({error}). Save it as xlsx or CSV, with no password."
        ) from None


def _rows(rows: list[list], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> Iterator[list[str]]:
    """A cell that is merged downwards fills its rows. Empty columns on the left are dropped."""
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    first = 0
    while rows and first < len(rows[0]) and all(row[first] == "" for row in rows):
        first += 1
    return ([_text(cell) for cell in row[first:]] for row in rows)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that a spreadsheet shows
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    return str(getattr(cell, "value", cell))  # an error cell has its text, such as #N/A, as its value
