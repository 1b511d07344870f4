"""The rows of a score file or a key: a table with a header, or one of Kaldi's and VoxCeleb's lists without."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from idiovox.io.tables.delimited import CHUNK_ROWS, Chunk
from idiovox.io.tables.sheets import SIGNATURES
from idiovox.io.tables.table import NoHeaderError, column_name, open_table
from idiovox.io.text import stream_lines

_NUMBER = r"(?:[-+]?(?:[\d.,]*\d\.?(?:e[-+]?\d+)?|inf)|nan)"
_WORD = r"(?:(?:non)?target|tgt|imp)"
SCORE_LISTS = {  # how a line looks: the columns of that kind of list
    rf"\S+ \S+ {_NUMBER} {_WORD}": ("known", "questioned", "score", "target"),
    rf"\S+ \S+ {_WORD} {_NUMBER}": ("known", "questioned", "target", "score"),
    rf"\S+ \S+ {_NUMBER}": ("known", "questioned", "score"),
    rf"{_NUMBER} \S+ \S+": ("score", "known", "questioned"),
    rf"{_NUMBER} {_WORD}": ("score", "target"),
}
KEY_LISTS = {
    rf"\S+ \S+ {_WORD}": ("known", "questioned", "target"),
    r"[01] \S+ \S+": ("target", "known", "questioned"),
    r"\S+ \S+ [01]": ("known", "questioned", "target"),
}

_Line = tuple[int, list[str]]


class Rows(NamedTuple):
    """``problems`` is filled with the bad rows as the chunks are read."""

    names: tuple[str, ...]
    chunks: Iterator[Chunk]
    problems: list[tuple[int, str]]


def open_rows(
    path: Path, wanted: Sequence[tuple[str, ...]], lists: Mapping[str, tuple[str, ...]]
) -> Rows | None:
    """The rows under a header that has one of the ``wanted`` sets of columns, or of one of the ``lists``."""
    problems, tables = list[tuple[int, str]](), []
    for required in wanted:
        with suppress(NoHeaderError):
            tables.append(open_table(path, required))
    # The word "target" is a column's name in some files, and a cell in others.
    if tables := [table for table in tables if not any(_fits(form, table.header) for form in lists)]:
        table = min(tables, key=lambda table: table.header_line)
        return Rows(table.names, table.chunks(problems), problems)
    with path.open("rb") as file:
        if file.read(4) in SIGNATURES:
            return None
    lines = stream_lines(path)
    start = list(islice(lines, CHUNK_ROWS))
    head = _filled(start, 1)[:100]
    form = max(lists, key=lambda form: sum(_fits(form, row) for _, row in head))
    names = tuple(map(column_name, head[0][1])) if head else ()
    if len(names) > 1 and any(set(own) <= set(names) for own in wanted) and not _fits(form, names):
        start[head[0][0] - 1] = ""
    elif 2 * sum(_fits(form, row) and row[0][-1] not in ",;" for _, row in head) > len(head):
        names = lists[form]
    else:
        return None
    return Rows(names, _list_chunks(start, lines, names, problems), problems)


def _fits(form: str, cells: Sequence[str]) -> bool:
    return re.fullmatch(form, " ".join(cells)[:5000], re.IGNORECASE) is not None


def _filled(lines: list[str], first: int) -> list[_Line]:
    """The numbers and the fields of the lines that are neither blank nor comments."""
    return [(line, row) for line, row in enumerate(map(str.split, lines), first) if row and row[0][0] != "#"]


def _list_chunks(
    block: list[str], lines: Iterator[str], names: Sequence[str], problems: list[tuple[int, str]]
) -> Iterator[Chunk]:
    first = 1
    while block:
        rows = list(map(str.split, block))
        if set(map(len, rows)) == {len(names)} and "#" not in "".join(block):
            yield range(first, first + len(rows)), rows
        else:
            filled, wanted = dict(_filled(block, first)), ", ".join(names)
            wrong = [line for line, row in filled.items() if len(row) != len(names)]
            problems += [
                (line, f"{len(filled.pop(line))} fields, where the list has {wanted}") for line in wrong
            ]
            if filled:
                yield list(filled), list(filled.values())
        first, block = first + len(block), list(islice(lines, CHUNK_ROWS))
