"""From time in the selected audio, joined end to end, back to time in the original file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Spans = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Timeline:
    """The (start, end) seconds of the file that were read, in order and without overlap."""

    spans: Spans

    @property
    def joins_s(self) -> np.ndarray:
        """Where each span starts in the joined audio, then the joined audio's length."""
        return np.cumsum([0.0, *(end - start for start, end in self.spans)])

    def to_file(self, times_s: ArrayLike, *, side: Literal["start", "end"] = "start") -> np.ndarray:
        """File times of joined times. One on a join starts the later span, or ends the earlier."""
        times, joins = np.asarray(times_s, dtype=float), self.joins_s
        index = np.searchsorted(joins[1:-1], times + (1e-9 if side == "start" else -1e-9))
        return np.array(self.spans)[index, 0] + (times - joins[index])

    def from_file(self, times_s: ArrayLike) -> np.ndarray:
        """Joined times of file times. A time that was not selected falls on the nearest join."""
        return np.interp(np.asarray(times_s, dtype=float), np.ravel(self.spans), self.joins_s.repeat(2)[1:-1])


def merged(spans: Iterable[tuple[float, float]]) -> Spans:
    """The same stretches in time order, with those that touch or overlap made one."""
    result: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            start, end = result[-1][0], max(end, result.pop()[1])
        result.append((start, end))
    return tuple(result)


def overlap(a: Spans, b: Spans) -> Spans:
    """The stretches that lie in both lists, each of which is in order."""
    result, i, j = [], 0, 0
    while i < len(a) and j < len(b):
        start, end = max(a[i][0], b[j][0]), min(a[i][1], b[j][1])
        if start < end:
            result.append((start, end))
        i, j = (i + 1, j) if a[i][1] < b[j][1] else (i, j + 1)
    return tuple(result)
