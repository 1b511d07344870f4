"""Any system's score file, or a key, as columns of numbers."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idiovox.errors import InputError
from idiovox.io.tables.score_rows import KEY_LISTS, SCORE_LISTS, Rows, open_rows
from idiovox.io.tables.table import raise_problems
from idiovox.recording import StrPath

MAX_TRIALS = 20_000_000
SCORE_COLUMNS = ("log10_lr", "score", "llr")
TRUTH_COLUMNS = ("target", "targettype", "same_speaker", "label")
PAIR_COLUMNS = (
    ("known", "questioned"),
    ("modelid", "segmentid"),
    ("enroll", "test"),
    ("enrol", "test"),
    ("recording_a", "recording_b"),
)
SPEAKER_COLUMNS = ("known_speaker", "questioned_speaker")

_TEXT_COLUMNS = {*TRUTH_COLUMNS, *SPEAKER_COLUMNS, "side", "system_sha256"}
_SAME = r"1([.,]0*)?|true|yes|target|tgt|same([ _-]speaker)?"
_DIFFERENT = r"(0|-1)([.,]0*)?|false|no|non[ _-]?target|imp(ost[eo]r)?|different([ _-]speakers?)?"
_NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "none", "null"}


class Column(NamedTuple):
    """Text that is mostly repeats: the distinct cells, and each row's place among them."""

    cells: list[str]
    places: np.ndarray

    def merged(self, tidy: Callable[[str], str]) -> Column:
        """With each cell tidied, and those that are then alike made one."""
        numbers: dict[str, int] = {}
        places = _numbers(list(map(tidy, self.cells)), numbers)[self.places]
        return Column(list(numbers), places)


@dataclass(frozen=True, eq=False)
class TrialTable:
    """The columns of a score file or a key that an evaluation can use.

    Attributes:
        lines: Each row's line in the file.
        scores: By column; NaN where a row has none.
        pairs: (2, rows) the 64-bit hashes of the recordings' names, which hold within this process; (0, rows) if
            there are none. Looking millions of names up would take longer than all the rest.
        first_pair: The first row's names, for a message.
    """

    path: Path
    lines: np.ndarray
    scores: dict[str, np.ndarray]
    columns: dict[str, Column]
    pairs: np.ndarray
    first_pair: str

    def truth(self) -> np.ndarray | None:
        """Whether each row is of one speaker, if the table says."""
        if name := next((name for name in TRUTH_COLUMNS if name in self.columns), None):
            cells, places = self.columns[name]
            same, different = (
                np.array([bool(re.fullmatch(form, cell, re.I)) for cell in cells])
                for form in (_SAME, _DIFFERENT)
            )
            cause = "{} is {!r}; give 1 or target for one speaker, and 0 or nontarget for two"
            bad = np.flatnonzero(~(same | different)[places])
            raise_problems(
                self.path, [(self.lines[row], cause.format(name, cells[places[row]])) for row in bad]
            )
            return same[places]
        speakers = self.speakers()
        return None if speakers is None else speakers[0] == speakers[1]

    def speakers(self) -> np.ndarray | None:
        """(2, rows) a number for each speaker, if every row names both."""
        sides = [self.columns.get(name) for name in SPEAKER_COLUMNS]
        named = [side for side in sides if side and "" not in side.cells]
        if len(named) < 2:
            return None
        numbers: dict[str, int] = {}
        return np.array([_numbers(side.cells, numbers)[side.places] for side in named])

    def recordings(self) -> np.ndarray | None:
        """(2, rows) a number for each recording, in order of appearance, if every row names both."""
        if not len(self.pairs) or (self.pairs == hash("")).any():
            return None
        distinct, places = np.unique(self.pairs.ravel(), return_inverse=True)
        firsts = np.full(len(distinct), len(places))
        np.minimum.at(firsts, places, np.arange(len(places)))
        return firsts.argsort().argsort()[places].reshape(2, -1)


def hashes(names: Sequence[str]) -> np.ndarray:
    tidy = map(partial(unicodedata.normalize, "NFC"), map(str.strip, names))
    return np.fromiter(map(hash, tidy), np.int64, len(names))


def read_scores(path: StrPath, *, columns: Sequence[str] = (), by: str | None = None) -> TrialTable:
    """A score file's named ``columns``, or else the first of `SCORE_COLUMNS` that it has."""
    wanted = [tuple(columns)] if columns else [(name,) for name in SCORE_COLUMNS]
    rows = open_rows(Path(path), wanted, SCORE_LISTS)
    scored = next((own for own in wanted if rows and set(own) <= set(rows.names)), None)
    if rows is None or scored is None:
        named = " or ".join(" and ".join(map(repr, own)) for own in wanted)
        raise InputError(
            f"{path} has no header row with {named}"
            + ", and is no Kaldi or VoxCeleb list" * (not rows)
            + ".",
            "Name the column of scores with {column}, or add a header.",
        )
    return _read(Path(path), rows, scored, by)


def read_key(path: StrPath, *, by: str | None = None) -> TrialTable:
    """The truth of named trials, as Kaldi, VoxCeleb or NIST give it, or as a table."""
    wanted = [(name,) for name in (*TRUTH_COLUMNS, SPEAKER_COLUMNS[0])]
    if (rows := open_rows(Path(path), wanted, KEY_LISTS)) is None:
        raise InputError(
            f"{path} is no Kaldi, VoxCeleb or NIST key.",
            "Give one, or a table with the columns known, questioned and target.",
        )
    return _read(Path(path), rows, (), by)


def _read(path: Path, source: Rows, scored: Sequence[str], by: str | None) -> TrialTable:
    names, chunks, problems = source
    numbers: dict[str, dict[str, int]] = {name: {} for name in names if name in _TEXT_COLUMNS or name == by}
    paired = next((pair for pair in PAIR_COLUMNS if set(pair) <= set(names)), ())
    if twice := next((name for name in (*scored, *numbers, *paired) if names.count(name) > 1), None):
        raise InputError(f"{path} has more than one column {twice!r}.", "Rename or remove the others.")
    lines, pairs, first_pair, count = list[np.ndarray](), list[np.ndarray](), "", 0
    scores, places = ({name: list[np.ndarray]() for name in own} for own in (scored, numbers))
    marks: dict[str, set[str]] = {name: set() for name in scored}
    for numbered_lines, rows in chunks:
        cells = dict(zip(names, zip(*rows, strict=True), strict=True))
        lines.append(np.array(numbered_lines))
        pairs.append(np.reshape([hashes(cells[name]) for name in paired], (len(paired), len(rows))))
        first_pair = first_pair or " ".join(cells[name][0] for name in paired)
        for name, parts in scores.items():
            parts.append(_scores(name, cells[name], numbered_lines, problems))
            marks[name] |= {mark for mark in ".," if mark in "".join(cells[name])}
        for name, parts in places.items():
            parts.append(_numbers(cells[name], numbers[name]))
        if (count := count + len(rows)) > MAX_TRIALS:
            raise InputError(f"{path} has more than the limit of {MAX_TRIALS:,} trials.", "Split it.")
    raise_problems(path, problems)
    if not count:
        raise InputError(f"{path} has no trials.", "Add a row for each pair.")
    if mixed := next((name for name in scored if len(marks[name]) > 1), None):
        raise InputError(
            f"{path}: the column {mixed!r} has both points and commas in its numbers.",
            "Use one decimal mark, and none for thousands.",
        )
    columns = {
        name: Column(list(numbers[name]), np.concatenate(parts)).merged(str.strip)
        for name, parts in places.items()
    }
    joined = {name: np.concatenate(parts) for name, parts in scores.items()}
    return TrialTable(path, np.concatenate(lines), joined, columns, np.hstack(pairs), first_pair)


def _numbers(cells: Sequence[str], numbers: dict[str, int]) -> np.ndarray:
    """Each cell's number, after new cells have been given the next ones."""
    return np.array([numbers.setdefault(cell, len(numbers)) for cell in cells], np.int32)


def _scores(
    name: str, cells: Sequence[str], lines: Sequence[int], problems: list[tuple[int, str]]
) -> np.ndarray:
    with suppress(ValueError):
        if not np.isinf(scores := np.fromiter(map(float, cells), float)).any():
            return scores
    scores = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        if cell.strip().lower() not in _NO_SCORE:
            with suppress(ValueError):
                scores[row] = float(cell.replace(",", ".").replace("−", "-"))
            if not math.isfinite(scores[row]):
                problems.append((lines[row], f"{name} is {cell[:40]!r}; give a finite number, or nothing"))
    return scores
