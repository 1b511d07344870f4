"""What every cue does: measure a recording, learn a population, and score pairs as a sum of parts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.cues.source import Source

PAIRINGS = ("wide", "mixed", "narrow")
"""Pairs of recordings, by how many of the two are narrowband. Each pairing has its own models."""

Model = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Measurement:
    """Means and what they rest on; no population is involved. Several may be stacked on a first axis.

    Attributes:
        counts: (cells,) frames or tokens; 0 where there is no evidence.
        values: (cells, dimensions); NaN at frequencies that the recording lacks.
    """

    counts: np.ndarray
    values: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice | None) -> Measurement:
        return Measurement(self.counts[rows], self.values[rows])


def means_of(counts: np.ndarray, sums: np.ndarray) -> Measurement:
    return Measurement(
        counts.astype(np.float32), (sums / np.maximum(counts, 1e-3)[..., None]).astype(np.float32)
    )


def stacked(measurements: Sequence[Measurement]) -> Measurement:
    return Measurement(np.stack([m.counts for m in measurements]), np.stack([m.values for m in measurements]))


def pooled(measurements: Sequence[Measurement]) -> Measurement:
    """One measurement of several recordings, each without its own channel."""
    every = stacked(measurements)
    return means_of(every.counts.sum(axis=0), np.einsum("nc,ncd->cd", every.counts, every.values))


@dataclass(frozen=True, eq=False)
class Population:
    """Stacked measurements, each with its speaker's number and whether it is narrowband.

    Attributes:
        passages: The same number for the same speech through different channels.
    """

    measured: Measurement
    speakers: np.ndarray
    narrow: np.ndarray
    passages: np.ndarray | None = None


@dataclass(frozen=True)
class Description:
    """A figure for each side, or with ``questioned`` None a distance between them."""

    cue: str
    part: str
    unit: str
    known: float
    questioned: float | None = None


def row_dots(a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray) -> np.ndarray:
    """The dot product of each pair of rows. No row is copied, and no pair depends on another."""
    order, dots = np.argsort(rows_a), np.empty(len(rows_a))  # one side's row then stays in the cache
    views = []
    for table, rows in ((a, rows_a[order].tolist()), (b, rows_b[order].tolist())):
        views.append(map({row: table[row] for row in set(rows)}.__getitem__, rows))
    dots[order] = np.fromiter(map(np.ndarray.dot, *views, strict=True), float, len(order))
    return dots


class Cue(ABC):
    name: str
    parts: tuple[str, ...]
    """What a score is a sum over."""

    @abstractmethod
    def measure(self, source: Source) -> Measurement: ...

    @abstractmethod
    def fit(self, population: Population, pairing: str, base: Model | None) -> Model:
        """The cue's model of a population, or ``base`` adapted to it."""

    @abstractmethod
    def vectors(self, measured: Measurement, model: Model, *, narrow: bool) -> np.ndarray:
        """(n, width) all that `scores` needs of stacked measurements whose own band is ``narrow``."""

    @abstractmethod
    def scores(
        self, a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, model: Model
    ) -> np.ndarray:
        """A score for each pair of rows of two arrays of `vectors`. Higher is more like one speaker."""

    @abstractmethod
    def explain(
        self, sides: tuple[Measurement, Measurement], model: Model, narrow: tuple[bool, bool]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each part: its term of the pair's score, and its share of the evidence (they sum to 1)."""

    def describe(self, sides: tuple[Measurement, Measurement]) -> list[Description]:
        """Figures for a phonetician to read, whether or not the cue has weight."""
        return []
