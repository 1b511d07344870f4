"""Lists of pairs to score: tables with ``known`` and ``questioned``, and VoxCeleb and Kaldi trial lists."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.tables.delimited import CHUNK_ROWS
from idiovox.io.tables.table import NoHeaderError, Table, open_table, raise_problems
from idiovox.io.text import stream_lines
from idiovox.recording import StrPath

_PAIR = ("known", "questioned")
_LISTS = {  # how a first line looks: the columns of that kind of list
    r"[01]\s+\S+\.\w+\s+\S+\.\w+": ("target", *_PAIR),
    r"\S+\s+\S+\s+(?:non)?target": (*_PAIR, "target"),
    r"[^\s,;]+\s+[^\s,;]+": _PAIR,
}


class Trials:
    """A trial list on disk, which can be read any number of times in bounded memory.

    Attributes:
        header: The column names as typed.
        known, questioned: The positions of those two columns in a row.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self._locator = Locator(self.path.parent)
        self._located: dict[str, Path | InputError] = {}
        self._table: Table | None = None
        self._wav_scp: dict[str, str] = {}
        try:
            self._table = open_table(path, _PAIR)
            self.header, names = self._table.header, self._table.names
        except NoHeaderError:
            if (columns := self._list_columns()) is None:
                raise
            self.header = names = columns
        self.known, self.questioned = map(names.index, _PAIR)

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

    def recordings(self) -> dict[str, Path | InputError]:
        """One pass: each distinct ``known`` or ``questioned`` cell, and what `locate` gives for it."""
        cells: dict[str, None] = {}
        for chunk in self.chunks():
            for column in (self.known, self.questioned):
                cells.update(dict.fromkeys([row[column] for row in chunk]))
        if not cells:
            raise InputError(f"{self.path} has a header but no trials. Add a row for each pair.")
        return {cell: self.locate(cell) for cell in cells}

    def locate(self, cell: str) -> Path | InputError:
        """The file that a cell names, which need not exist, or the reason why it names none."""
        if cell not in self._located:
            self._located[cell] = self._locate(cell)
        return self._located[cell]

    def _locate(self, cell: str) -> Path | InputError:
        if not cell.strip():
            return InputError(f"A row of {self.path} has an empty cell. Name both recordings.")
        name = self._wav_scp.get(cell, cell)
        if cell in self._wav_scp and name.endswith("|"):
            return InputError(
                f"wav.scp gives a command for {cell}, and commands are never run. Give the audio file's path."
            )
        path = self._locator.find(name)
        if self._wav_scp and cell not in self._wav_scp and not path.is_file():
            return InputError(f"{cell} is not in the wav.scp beside {self.path}. Add its audio file there.")
        return path

    def _list_columns(self) -> tuple[str, ...] | None:
        """The columns of a list that has no header, or None if this is no such list."""
        first = next((line.strip() for line in islice(stream_lines(self.path), 100) if line.strip()), "")
        columns = next((names for form, names in _LISTS.items() if re.fullmatch(form, first[:5000])), None)
        if columns is None:
            return None
        if scp := self._locator.child(self._locator.folder, "wav.scp"):
            pairs = (line.strip().split(maxsplit=1) for line in stream_lines(scp))
            self._wav_scp = {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
        cell = first.split()[columns.index("known")]
        if columns == _PAIR and not (cell in self._wav_scp or re.search(r"\.\w+$", cell)):
            return None  # two words, more likely a header with other names
        if not self._wav_scp and "." not in cell:
            raise InputError(
                f"{self.path} names recordings by Kaldi ids, such as {cell}. Put their wav.scp beside it."
            )
        return columns

    def _list_rows(self, problems: list[tuple[int, str]]) -> Iterator[list[str]]:
        width = len(self.header)
        for line, row in enumerate(map(str.split, stream_lines(self.path)), 1):
            if len(row) == width:
                yield row
            elif row:
                problems.append((line, f"{len(row)} fields, where the list has {', '.join(self.header)}"))
