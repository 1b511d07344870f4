"""Tables as people save them (CSV, TSV, xlsx), read as text in a stream; and CSV that is safe to open."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.tables.delimited import CHUNK_ROWS, Chunk, split_line, split_lines
from idiovox.io.tables.sheets import SIGNATURES, read_sheets
from idiovox.io.text import reading, stream_lines
from idiovox.names import listed
from idiovox.recording import StrPath

_HEADER_WITHIN_LINES = 100
_PROBLEMS_SHOWN = 100
_FORMULA = re.compile(r"[\t\r]|\s*(?:[=@]|[-+](?!(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?\s*$|inf$|$))")
_CELL_STARTS_ODDLY = re.compile(r"\0(?:[=@+\s]|-(?!\d+\.?\d*(?:e-?\d+)?\0))")


class NoHeaderError(InputError):
    """No row of the file names the columns that are needed."""


@dataclass(frozen=True)
class Table:
    """A table whose header has been found. Its rows are read anew on each pass."""

    path: Path
    header: tuple[str, ...]
    header_line: int
    file_column: int
    delimiter: str = ""
    sheet_rows: Sequence[list[str]] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The header in lower case."""
        return tuple(map(column_name, self.header))

    def chunks(self, problems: list[tuple[int, str]]) -> Iterator[Chunk]:
        """Rows as wide as the header, without blank rows, comments and repeats of the header.

        A row with too many cells is left out and noted in ``problems`` as (line, cause).
        """
        width, key = len(self.header), self.file_column
        doubtful = {"", self.header[key]}
        for lines, rows in self._raw_chunks():
            if set(map(len, rows)) == {width} and doubtful.isdisjoint([row[key].strip() for row in rows]):
                yield lines, rows
                continue
            kept = {}
            for line, row in zip(lines, rows, strict=True):
                filled = [cell.strip() for cell in row if cell.strip()]
                if not filled or filled == [name for name in self.header if name]:
                    continue
                if len(filled) == 1 and filled[0].startswith(("#", "```")):
                    continue
                if "".join(row[width:]).strip():
                    cause = "more cells than the header; put quotes round a cell that holds the separator"
                    problems.append((line, cause))
                else:
                    kept[line] = row[:width] + [""] * (width - len(row))
            if kept:
                yield list(kept), list(kept.values())

    def _raw_chunks(self) -> Iterator[Chunk]:
        first = self.header_line + 1
        if self.sheet_rows is None:
            lines = islice(stream_lines(self.path), self.header_line, None)
            yield from split_lines(lines, self.delimiter, first_line=first, file_column=self.file_column)
        else:
            for at in range(0, len(self.sheet_rows), CHUNK_ROWS):
                rows = [list(row) for row in self.sheet_rows[at : at + CHUNK_ROWS]]
                yield range(first + at, first + at + len(rows)), rows


def open_table(path: StrPath, required: Sequence[str]) -> Table:
    """Find the header that has the required columns, of which the first holds file names."""
    path = Path(path)
    with reading(path), path.open("rb") as file:
        if not path.is_file():
            raise InputError(f"{path} is a pipe or a device, and is read twice. Save it as a file.")
        is_spreadsheet = file.read(4) in SIGNATURES
    table = _find_in_sheets(path, required) if is_spreadsheet else _find_in_text(path, required)
    if table is None:
        raise NoHeaderError(
            f"{path} has no header row with the columns {' and '.join(map(repr, required))}. "
            "Add one above the rows, in an xlsx file or in CSV or TSV saved as UTF-8."
        )
    for name in required:
        table_column(table, name)
    return _without_empty_end(table)


def table_column(table: Table, name: str) -> int | None:
    """The position of the column with that name, if there is one."""
    if table.names.count(name) > 1:
        raise InputError(f"{table.path} has more than one column {name!r}. Rename or remove the others.")
    return table.names.index(name) if name in table.names else None


def column_name(cell: str) -> str:
    return cell.strip().lstrip("#\ufeff ").lower()


def _header(path: Path, line: int, cells: list[str], required: Sequence[str]) -> Table | None:
    names = [column_name(cell) for cell in cells]
    if set(required) <= set(names):
        return Table(path, tuple(cell.strip() for cell in cells), line, names.index(required[0]))
    return None


def _find_in_text(path: Path, required: Sequence[str]) -> Table | None:
    for line, text in enumerate(islice(stream_lines(path), _HEADER_WITHIN_LINES), 1):
        for delimiter in ",;\t":
            if table := _header(path, line, split_line(text, delimiter), required):
                return replace(table, delimiter=delimiter)
    return None


def _find_in_sheets(path: Path, required: Sequence[str]) -> Table | None:
    found = {}
    for name, rows in read_sheets(path):
        for line, cells in enumerate(islice(rows, _HEADER_WITHIN_LINES), 1):
            if table := _header(path, line, cells, required):
                found[name] = replace(table, sheet_rows=list(rows))
                break
    if len(found) > 1:
        raise InputError(
            f"{path} has such a table on several sheets: {', '.join(found)}. Hide or remove all but one."
        )
    return next(iter(found.values()), None)


def _without_empty_end(table: Table) -> Table:
    """Drop the unnamed, empty columns that trailing separators make."""
    width = max(index for index, name in enumerate(table.header) if name) + 1
    rest = ("".join(row[width:]).strip() for _, rows in table.chunks([]) for row in rows)
    return table if table.header[-1] or any(rest) else replace(table, header=table.header[:width])


def raise_problems(path: StrPath, problems: list[tuple[int, str]]) -> None:
    """Report all the bad rows of a table together, if there are any."""
    if problems:
        lines = [f"line {line}: {cause}" for line, cause in sorted(problems)]
        shown = listed(lines, _PROBLEMS_SHOWN, between="\n  ")
        raise InputError(f"{path} has rows that cannot be used. Correct or remove them:\n  {shown}")


def write_csv(
    path: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]], *, excel: bool = False
) -> None:
    """Write UTF-8 CSV atomically from a stream of rows. None becomes an empty cell.

    Text that a spreadsheet would run as a formula gets an apostrophe before it; numbers do not.

    Args:
        excel: Start with the byte-order mark without which Excel garbles IPA.
    """
    stream = iter(rows)
    with (
        replacing(path) as temporary,
        temporary.open(
            "w", encoding="utf-8-sig" if excel else "utf-8", errors="backslashreplace", newline=""
        ) as file,
    ):
        writer = csv.writer(file)
        chunk: list[Sequence[object]] = [header]
        while chunk:
            texts = "\0".join(["", *[cell for row in chunk for cell in row if isinstance(cell, str)], ""])
            if _CELL_STARTS_ODDLY.search(texts):  # one search of the chunk spares one for each cell
                chunk = [[_inert(cell) for cell in row] for row in chunk]
            writer.writerows(chunk)
            chunk = list(islice(stream, CHUNK_ROWS))


def _inert(cell: object) -> object:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
