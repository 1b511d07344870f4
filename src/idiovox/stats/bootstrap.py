"""A bootstrap over speakers. Trials that share a speaker are not independent, so speakers are drawn."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

MIN_SPEAKERS = 5  # with fewer, the draws are too alike to say how a figure would vary
DRAWS = 1000
_LEVEL = 0.95


def speaker_counts(speakers: int, *, draws: int = DRAWS) -> np.ndarray:
    """How often each speaker is picked in each draw with replacement, shape (draws, speakers)."""
    return np.random.default_rng(0).multinomial(speakers, np.full(speakers, 1 / speakers), draws)


def bootstrap(
    statistic: Callable[[np.ndarray], ArrayLike],
    first: ArrayLike,
    second: ArrayLike,
    *,
    draws: int = DRAWS,
) -> np.ndarray:
    """The statistic in each draw, shape (draws, ...); empty with fewer than `MIN_SPEAKERS`.

    ``first`` and ``second`` name the two speakers of each trial, shape (trials,). ``statistic`` takes
    a weight per trial: the times that its speaker was picked, or the product for two speakers.
    Draws that lose all the same-speaker or all the different-speaker trials are left out.
    """
    names, codes = np.unique(np.stack([np.asarray(first), np.asarray(second)]), return_inverse=True)
    if len(names) < MIN_SPEAKERS:
        return np.empty(0)
    one, other = codes.reshape(2, -1)
    same = one == other
    kinds = [kind.astype(float) for kind in (same, ~same) if kind.any()]
    other = np.where(same, len(names), other)  # points at the 1 appended below
    replicates = []
    for counts in speaker_counts(len(names), draws=draws):
        picked = np.append(counts, 1.0)
        weights = picked[one] * picked[other]
        if all(weights @ kind for kind in kinds):
            replicates.append(statistic(weights))
    return np.array(replicates, float)


def interval(replicates: ArrayLike) -> tuple[float, float] | None:
    """The 95% percentile interval of replicates of shape (draws,), or None when there are none."""
    values = np.asarray(replicates, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    low, high = np.quantile(values, [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2])
    return float(low), float(high)


def p_value(differences: ArrayLike) -> float | None:
    """The two-sided p-value of a paired difference being zero, from its replicates."""
    values = np.asarray(differences, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    tail = min(np.count_nonzero(values <= 0), np.count_nonzero(values >= 0))
    return min(1.0, 2 * (int(tail) + 1) / (len(values) + 1))
