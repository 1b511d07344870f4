"""Delimited text to cells, such that a stray quote never swallows a row."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

Chunk = tuple[Sequence[int], list[list[str]]]
"""Rows, and the number of the line on which each begins."""

CHUNK_ROWS = 2048
_MAX_LINES_IN_ROW = 1000
_FILE_NAME = re.compile(r'\S\.[A-Za-z3]\w{1,4}"?\s*$')


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line. A quote that does not enclose a whole cell is an ordinary character."""
    cells = re.findall(
        rf'{delimiter}(?: *"((?:[^"]|"")*+)" *(?={delimiter}|\Z)| *([^{delimiter}]*))',
        delimiter + line.rstrip("\n"),
    )
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def split_lines(
    lines: Iterator[str], delimiter: str, *, first_line: int, file_column: int
) -> Iterator[Chunk]:
    """Rows in chunks. ``file_column`` holds file names, which tell a row from a line break in a cell."""
    while block := list(islice(lines, CHUNK_ROWS)):
        rows = _strictly(block, delimiter)
        if len(rows) == len(block):
            yield range(first_line, first_line + len(rows)), rows
            first_line += len(rows)
            continue
        numbers, rows, waiting = [], [], deque(block)
        while waiting:
            n_lines = _lines_in_row(waiting, lines, delimiter, file_column)
            rows.append(split_line("".join(waiting.popleft() for _ in range(n_lines)), delimiter))
            numbers.append(first_line)
            first_line += n_lines
            if len(rows) == CHUNK_ROWS or not waiting:
                yield numbers, rows
                numbers, rows = [], []


def _strictly(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return []


def _lines_in_row(waiting: deque[str], more: Iterator[str], delimiter: str, file_column: int) -> int:
    """How many of the waiting lines make the next row; reads ahead from ``more`` as needed."""
    if waiting[0].count('"') % 2 == 0:
        return 1
    n_quotes = n_files = 0
    for index in range(_MAX_LINES_IN_ROW):
        if index == len(waiting):
            waiting.extend(islice(more, 1))
        if index == len(waiting):
            break
        cells = split_line(waiting[index], delimiter)
        n_files += any(_FILE_NAME.search(cell) for cell in cells[file_column : file_column + 1])
        if n_files > 1:
            break
        n_quotes += waiting[index].count('"')
        if n_quotes % 2 == 0:
            return index + 1 if len(_strictly(list(islice(waiting, index + 1)), delimiter)) == 1 else 1
    return 1
