"""Scores many pairs, profiling each recording once."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from idiovox.cues.ltas import LtasCue
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import System
from idiovox.engine.profiling import pool, profile
from idiovox.engine.scoring import by_pairing, log10_lrs, prepare, shared_audio, uncovered
from idiovox.errors import InputError
from idiovox.io.tables.table import write_csv
from idiovox.io.tables.trials import Trials
from idiovox.recording import Recording, RecordingLike, StrPath, as_recording
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings
from idiovox.verbs.comparing import same_audio

_CHUNK = 20_000
_DIGITS = 5


class Score(NamedTuple):
    """The figures are None where there is an error."""

    log10_lr: float | None
    sddd_db: float | None
    r: float | None
    error: str | None


@dataclass(frozen=True, eq=False)
class Prepared:
    records: np.ndarray
    landmarks: np.ndarray


def _prepared(system: System, recording: Recording) -> Prepared:
    found = pool([profile(recording, system)], str(recording))
    return Prepared(prepare(found, system), found.landmarks[0])


class Scorer:
    """Recordings profiled once, to be scored in any pairs by their positions.

    Attributes:
        errors: The message for each position that could not be profiled.
    """

    def __init__(self, recordings: Sequence[Recording | InputError], system: System, run: Run | None) -> None:
        self._recordings, self._system = recordings, system
        self.errors = {row: str(item) for row, item in enumerate(recordings) if isinstance(item, InputError)}
        self._landmarks: dict[int, np.ndarray] = {}
        self._records = np.zeros(0)
        readable = {row: item for row, item in enumerate(recordings) if isinstance(item, Recording)}
        results = map_recordings(
            functools.partial(_prepared, system),
            list(readable.values()),
            run=run,
            label="Profiling",
            key=lambda recording: recording_key(recording) + system.sha256,
        )
        for row, result in zip(readable, results, strict=True):
            if isinstance(result, InputError):
                self.errors[row] = str(result)
                continue
            if not self._landmarks:
                self._records = np.zeros((len(recordings), 2), result.records.dtype)
            self._records[row], self._landmarks[row] = result.records, result.landmarks
        self._usable = np.isin(np.arange(len(recordings)), list(self._landmarks))

    def _figures(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
        """(pairs, 3) log10 LR, SDDD and R, and the message for each pair whose row is NaN."""
        figures, usable = np.full((len(first), 3), np.nan), self._usable[first] & self._usable[second]
        errors = {
            pair: " ".join(
                dict.fromkeys(self.errors[row] for row in (first[pair], second[pair]) if row in self.errors)
            )
            for pair in np.flatnonzero(~usable).tolist()
        }
        if not len(pairs := np.flatnonzero(usable)):
            return figures, errors
        sides = (self._records, first[pairs], self._records, second[pairs])
        figures[pairs, 0] = log10_lrs(*sides, self._system).bounded
        for _, chosen, (a, rows_a, b, rows_b) in by_pairing(*sides, self._system):
            figures[pairs[chosen], 1:] = np.column_stack(
                LtasCue().indices(a["ltas"], rows_a, b["ltas"], rows_b)
            )
        errors |= dict.fromkeys(pairs[np.isnan(figures[pairs, 0])].tolist(), uncovered(self._system))
        # Shared audio always looks like one speaker, so only those pairs are searched for it.
        for pair in np.flatnonzero(figures[:, 0] > 0).tolist():
            one, other = first[pair], second[pair]
            if one == other or shared_audio([self._landmarks[one]], [self._landmarks[other]]):
                figures[pair], errors[pair] = (
                    np.nan,
                    same_audio(self._recordings[one], self._recordings[other]),
                )
        return figures, errors

    def columns(self, first: Sequence[int], second: Sequence[int]) -> list[list]:
        """Each field of `Score`, with a value for each pair."""
        figures, errors = self._figures(np.array(first, int), np.array(second, int))
        columns: list[list] = [*figures.round(_DIGITS).T.tolist(), [None] * len(figures)]
        for pair, error in errors.items():
            for column, cell in zip(columns, (None, None, None, error), strict=True):
                column[pair] = cell
        return columns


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
    return list(map(Score, *Scorer(recordings, load_system(system), run).columns(rows[::2], rows[1::2])))


def score_file(
    trials: StrPath, output: StrPath, *, system: SystemLike = None, run: Run | None = None
) -> tuple[int, int]:
    """Write a trial list's rows with their scores as CSV, in bounded memory. Returns (rows, rows with errors)."""
    system, table = load_system(system), Trials(trials)
    located = table.recordings()
    places = {path: place for place, path in enumerate(dict.fromkeys(located.values()))}
    place_of = {cell: places[path] for cell, path in located.items()}
    # Scores from an earlier run are replaced, so that no column stands twice.
    kept = [column for column, name in enumerate(table.header) if name.strip().lower() not in Score._fields]
    counts = [0, 0]

    def rows() -> Iterator[Sequence[object]]:
        scorer = Scorer(
            [path if isinstance(path, InputError) else Recording(path) for path in places], system, run
        )
        stream = iter(table)
        while chunk := list(islice(stream, _CHUNK)):
            found = scorer.columns(
                *([place_of[row[side]] for row in chunk] for side in (table.known, table.questioned))
            )
            if len(kept) < len(table.header):
                chunk = [[row[column] for column in kept] for row in chunk]
            counts[0] += len(chunk)
            counts[1] += len(chunk) - found[-1].count(None)
            yield from ([*row, *cells] for row, *cells in zip(chunk, *found, strict=True))

    write_csv(output, [*(table.header[column] for column in kept), *Score._fields], rows())
    return counts[0], counts[1]
