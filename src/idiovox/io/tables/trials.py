"""Lists of pairs to score: tables with ``known`` and ``questioned``, and the lists and keys of evaluations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.tables.delimited import CHUNK_ROWS
from idiovox.io.tables.kaldi import KaldiFolder
from idiovox.io.tables.manifest import parse_channel
from idiovox.io.tables.table import NoHeaderError, Table, open_table, raise_problems, table_column
from idiovox.io.text import stream_lines
from idiovox.recording import Recording, StrPath

Side = tuple[Recording, ...] | InputError
"""The recordings that a cell stands for, which need not exist, or the reason why it names none."""

_PAIR = ("known", "questioned")
_SRE = {"modelid": "known", "segmentid": "questioned", "targettype": "target"}
_LISTS = {  # how a first line looks: the columns of that kind of list
    r"[01]\s+\S+\.\w+\s+\S+\.\w+": ("target", *_PAIR),
    r"\S+\s+\S+\s+(?i:(?:non)?target|tgt|imp)": (*_PAIR, "target"),
    r"[^\s,;]+\s+[^\s,;]+": _PAIR,
}


class Trials:
    """A trial list on disk, which can be read any number of times in bounded memory.

    Attributes:
        header: The column names as typed, but for those of a NIST key, which get ours.
        known, questioned: The positions of those two columns in a row.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self._locator = Locator(self.path.parent)
        self._table: Table | None = None
        self._kaldi: KaldiFolder | None = None
        self._channel: int | None = None  # the column that gives the questioned recording's
        try:
            self._table = open_table(path, _PAIR)
            self.header, names = self._table.header, self._table.names
        except NoHeaderError:
            self._kaldi = KaldiFolder(self._locator)
            if (columns := self._key_columns() or self._list_columns(self._kaldi)) is None:
                raise
            self.header = names = columns
        self.known, self.questioned = map(names.index, _PAIR)

    @property
    def files(self) -> list[Path]:
        """Those that make up the list."""
        return [self.path, *(self._kaldi.files if self._kaldi else ())]

    def chunks(self) -> Iterator[list[list[str]]]:
        """The rows in order, a few thousand at a time, each as wide as the header.

        Rows that cannot be split into the columns are reported together when the pass ends.
        """
        problems: list[tuple[int, str]] = []
        if self._table:
            yield from (rows for _, rows in self._table.chunks(problems))
        else:
            rows = self._list_rows(problems)
            while chunk := list(islice(rows, CHUNK_ROWS)):
                yield chunk
        raise_problems(self.path, problems)

    def __iter__(self) -> Iterator[list[str]]:
        for chunk in self.chunks():
            yield from chunk

    def keys(self, rows: list[list[str]]) -> tuple[list[str], list[str]]:
        """The rows' known and questioned sides, as keys of `recordings`: the cell, with a channel if it has one."""
        known, questioned = ([row[column] for row in rows] for column in (self.known, self.questioned))
        if (at := self._channel) is not None:
            questioned = [f"{cell}\0{row[at]}" for cell, row in zip(questioned, rows, strict=True)]
        return known, questioned

    def recordings(self) -> dict[str, Side]:
        """One pass: each distinct side. Cells that name the same speech get the same tuple."""
        keys: dict[str, None] = {}
        for chunk in self.chunks():
            for column in self.keys(chunk):
                keys.update(dict.fromkeys(column))
        if not keys:
            raise InputError(f"{self.path} has a header but no trials. Add a row for each pair.")
        sides: dict[str, Side] = {}
        distinct: dict[tuple, Side] = {}
        for key in keys:
            try:
                side = self._side(key)
                sides[key] = distinct.setdefault(tuple((r.path, r.spans, r.channel) for r in side), side)
            except InputError as error:
                sides[key] = error
        return sides

    def _side(self, key: str) -> tuple[Recording, ...]:
        cell, _, channel = key.partition("\0") if self._channel is not None else (key, "", "")
        if not (cell := cell.strip()):
            raise InputError("The row has an empty cell.", "Name both recordings.")
        if self._kaldi and (cell in self._kaldi or not ("." in cell or self._locator.find(cell).is_file())):
            side = self._kaldi.recordings(cell)
        else:
            side = (Recording(self._locator.find(cell), given_as=cell),)
        return (
            tuple(replace(one, channel=parse_channel(channel)) for one in side) if channel.strip() else side
        )

    def _key_columns(self) -> tuple[str, ...] | None:
        """The columns of a NIST SRE key or trial list, or None if this is none."""
        with suppress(NoHeaderError):
            self._table = open_table(self.path, ("segmentid", "modelid"))
            self._channel = table_column(self._table, "side")
            self._require_ids(next((row[self._table.names.index("modelid")] for row in self), "."))
            return tuple(_SRE.get(name, name) for name in self._table.names)
        return None

    def _list_columns(self, kaldi: KaldiFolder) -> tuple[str, ...] | None:
        """The columns of a list that has no header, or None if this is no such list."""
        first = next((line.strip() for line in islice(stream_lines(self.path), 100) if line.strip()), "")
        columns = next((names for form, names in _LISTS.items() if re.fullmatch(form, first[:5000])), None)
        if columns is None:
            return None
        cell = first.split()[columns.index("known")]
        if columns == _PAIR and not (cell in kaldi or re.search(r"\.\w+$", cell)):
            return None  # two words, more likely a header with other names
        self._require_ids(cell)
        return columns

    def _require_ids(self, cell: str) -> None:
        if not self._kaldi and "." not in cell:
            raise InputError(
                f"{self.path} names recordings by ids, such as {cell}.",
                "Put a wav.scp beside it, with an id and its audio file on each line.",
            )

    def _list_rows(self, problems: list[tuple[int, str]]) -> Iterator[list[str]]:
        width = len(self.header)
        for line, row in enumerate(map(str.split, stream_lines(self.path)), 1):
            if len(row) == width:
                yield row
            elif row:
                problems.append((line, f"{len(row)} fields, where the list has {', '.join(self.header)}"))
