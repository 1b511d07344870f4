"""Scores joined with their truth, from their own file or from a key."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from idiovox.errors import InputError
from idiovox.io.tables.scores import PAIR_COLUMNS, Column, TrialTable, hashes
from idiovox.io.tables.table import raise_problems

_MIXER = 1_000_003


@dataclass(frozen=True, eq=False)
class KnownTrials:
    """Trials of known truth. Every array has one element for each.

    Attributes:
        scores: By column; NaN where a trial has none.
        speakers: (2, trials) numbers, where the files name the speakers.
        recordings: (2, trials) numbers, where they name the recordings.
        values: The ``by`` column.
    """

    scores: dict[str, np.ndarray]
    same: np.ndarray
    speakers: np.ndarray | None = None
    recordings: np.ndarray | None = None
    values: Column | None = None
    cautions: tuple[str, ...] = ()


def known_trials(table: TrialTable, key: TrialTable | None, by: str | None) -> KnownTrials:
    """The key's trials with their scores, or without a key the table's own."""
    source, cautions = key or table, list[str]()
    if (same := source.truth()) is None:
        raise InputError(
            f"{source.path} does not say which trials are of one speaker.",
            "Add a column 'target' with 1 or 0, or give a key with {key}.",
        )
    scores, columns = table.scores, table.columns
    if key:
        rows = _rows_of(table, key, same, cautions)
        scores = {name: np.where(rows < 0, np.nan, own[rows]) for name, own in scores.items()}
        columns = key.columns
        if by and by not in columns and (own := table.columns.get(by)):
            columns = {by: Column([*own.cells, ""], np.where(rows < 0, len(own.cells), own.places[rows]))}
    if by and by not in columns:
        raise InputError(
            f"{table.path} has no column {by!r}.", "Give {by} a column of the scores or of the key."
        )
    values = columns.get(by or "")
    return KnownTrials(scores, same, source.speakers(), source.recordings(), values, tuple(cautions))


def _trial_numbers(table: TrialTable, *, sided: bool) -> np.ndarray:
    """(2, rows) a hash of each row's trial, and of the same with its recordings swapped."""
    sides = hashes(table.columns["side"].cells)[table.columns["side"].places] if sided else 0
    return (table.pairs * _MIXER + table.pairs[::-1]) * _MIXER + sides


def _in_order(table: TrialTable, numbers: np.ndarray, values: Iterable[np.ndarray]) -> np.ndarray:
    """The rows by their trials' numbers. A trial that stands twice must have the same ``values``."""
    order = np.argsort(numbers, kind="stable")
    repeats = np.flatnonzero(np.diff(numbers[order]) == 0)
    earlier, later = order[repeats], order[repeats + 1]
    for own in values:
        differ = ~np.isclose(own[earlier], own[later], atol=1e-4, equal_nan=True)
        lines = zip(table.lines[later[differ]], table.lines[earlier[differ]], strict=True)
        raise_problems(table.path, [(line, f"contradicts line {other}") for line, other in lines])
    return order


def _rows_of(table: TrialTable, key: TrialTable, same: np.ndarray, cautions: list[str]) -> np.ndarray:
    """The score file's row for each row of the key, or -1."""
    for own in (table, key):
        if not len(own.pairs):
            pairs = ", or ".join(" and ".join(pair) for pair in PAIR_COLUMNS[:3])
            raise InputError(
                f"{own.path} does not name each trial's recordings, so scores and key cannot be matched.",
                f"Give it the columns {pairs}.",
            )
    sided = "side" in table.columns and "side" in key.columns  # NIST's name for a channel
    numbers, wanted = (_trial_numbers(own, sided=sided) for own in (table, key))
    scored, left = _in_order(table, numbers[0], table.scores.values()), _in_order(key, wanted[0], [same])
    ranked, rows = numbers[0, scored], np.full(len(same), -1)
    for trials in wanted:
        places = np.searchsorted(ranked, trials[left]).clip(max=len(ranked) - 1)
        rows[left] = np.where(ranked[places] == trials[left], scored[places], -1)
        left = left[rows[left] < 0]
    if len(left) == len(rows):
        ours, theirs = table.first_pair, key.first_pair
        raise InputError(
            f"No trial of {table.path} is in {key.path}. They start with {ours!r} and {theirs!r}.",
            "Name the recordings in the same way in both.",
        )
    if unused := 1 + np.count_nonzero(np.diff(ranked)) - np.count_nonzero(np.bincount(rows[rows >= 0])):
        cautions.append(
            f"{table.path.name}: {unused:,} scores are of trials that the key lacks, and are left out."
        )
    return rows
