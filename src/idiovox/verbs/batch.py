"""Scores many pairs, profiling each recording once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.weighing import Scales
from idiovox.errors import InputError
from idiovox.io.tables.table import write_csv
from idiovox.io.tables.trials import Trials
from idiovox.recording import Recording, RecordingLike, StrPath, as_recording
from idiovox.runs.parallel import Run
from idiovox.runs.profiles import scales_of

_CHUNK = 20_000
_DIGITS = 5
COLUMNS = ("log10_lr", "unbounded_log10_lr", "sddd_db", "r", "cautions", "error")


class _Figures(NamedTuple):
    log10_lr: float | None
    sddd_db: float | None
    r: float | None
    error: str | None


class Score(_Figures):
    """A tuple of ``log10_lr``, ``sddd_db``, ``r`` and ``error``. The figures are None where there is an error."""

    unbounded_log10_lr: float | None = None
    cautions: tuple[str, ...] = ()


def _columns(scales: Scales, first: Sequence[int], second: Sequence[int]) -> list[list]:
    """Each of `COLUMNS`, with a value for each pair."""
    found = scales.weigh(np.array(first, int), np.array(second, int))
    figures = [column.round(_DIGITS).tolist() for column in found[:4]]
    pairs = enumerate(zip(first, second, found.flags.tolist(), strict=True))
    cautions = [() if pair in found.refusals else scales.cautions(*sides) for pair, sides in pairs]
    errors: list[str | None] = [None] * len(first)
    for pair, error in found.refusals.items():
        errors[pair] = str(error)
        for column in figures:
            column[pair] = None
    return [*figures, cautions, errors]


def score(
    pairs: Iterable[tuple[RecordingLike, RecordingLike]], *, system: SystemLike = None, run: Run | None = None
) -> list[Score]:
    """A score for each (known, questioned), in order. A bad recording fills its pairs' ``error``."""
    places: dict[object, int] = {}
    recordings, rows = list[Recording](), []
    for audio in list(chain.from_iterable(pairs)):
        key = (id(audio[0]), audio[1]) if isinstance(audio, tuple) else audio
        if key not in places:
            places[key] = len(recordings)
            recordings.append(as_recording(audio))
        rows.append(places[key])
    scores, columns = [], _columns(scales_of(recordings, load_system(system), run), rows[::2], rows[1::2])
    for log10_lr, unbounded, sddd_db, r, cautions, error in zip(*columns, strict=True):
        scores.append(found := Score(log10_lr, sddd_db, r, error))
        found.unbounded_log10_lr, found.cautions = unbounded, cautions
    return scores


def score_file(
    trials: StrPath, output: StrPath, *, system: SystemLike = None, run: Run | None = None
) -> tuple[int, int]:
    """Write a trial list's rows with their scores as CSV, in bounded memory. Returns (rows, rows with errors)."""
    system, table = load_system(system), Trials(trials)
    located = table.recordings()
    places = {path: place for place, path in enumerate(dict.fromkeys(located.values()))}
    place_of = {cell: places[path] for cell, path in located.items()}
    # Scores from an earlier run are replaced, so that no column stands twice.
    kept = [column for column, name in enumerate(table.header) if name.strip().lower() not in COLUMNS]
    counts = [0, 0]

    def rows() -> Iterator[Sequence[object]]:
        scales = scales_of(
            [path if isinstance(path, InputError) else Recording(path) for path in places], system, run
        )
        stream = iter(table)
        while chunk := list(islice(stream, _CHUNK)):
            found = _columns(
                scales, *([place_of[row[side]] for row in chunk] for side in (table.known, table.questioned))
            )
            found[-2] = list(map(" ".join, found[-2]))
            if len(kept) < len(table.header):
                chunk = [[row[column] for column in kept] for row in chunk]
            counts[0] += len(chunk)
            counts[1] += len(chunk) - found[-1].count(None)
            yield from ([*row, *cells] for row, *cells in zip(chunk, *found, strict=True))

    write_csv(output, [*(table.header[column] for column in kept), *COLUMNS], rows())
    return counts[0], counts[1]
