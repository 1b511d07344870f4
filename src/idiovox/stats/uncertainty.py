"""Intervals for the figures of `Performance`, fast enough for millions of trials."""

import dataclasses

import numpy as np

from idiovox.stats.bootstrap import DRAWS, bootstrap, interval
from idiovox.stats.calibration import LN10
from idiovox.stats.performance import MISLEADING_LOG10_LR, Performance, performance
from idiovox.stats.roc import Costs, roc_curve

Intervals = dict[str, tuple[float, float] | None]

FIGURES = (*(field.name for field in dataclasses.fields(Performance)[2:]), "min_dcf")
LEAST_DRAWS = 200

_STEPS = 1000  # for each kind of trial
_BLOCKS = 2000  # more speakers or trials than this are drawn in so many lots
_TRIALS_DRAWN = 20_000_000


def performance_intervals(
    log10_lrs: np.ndarray,
    same: np.ndarray,
    speakers: np.ndarray | None,
    *,
    costs: Costs | None = None,
    most_draws: int = DRAWS,
) -> Intervals:
    """The 95% interval of each of `FIGURES`, or None where there is too little to draw from.

    Args:
        speakers: (2, trials) the numbers of each trial's speakers, who are drawn with replacement. If None,
            the trials themselves are drawn.
    """
    order = np.lexsort((log10_lrs, same))
    lrs, same = log10_lrs[order], same[order]
    if speakers is None:
        first = second = np.random.default_rng(0).permutation(len(lrs)) % _BLOCKS
    else:
        first, second = speakers[:, order] % _BLOCKS
    # The figures that depend on ranks are taken over steps of trials, so that no draw has to sort.
    levels = _coarse(lrs, same)
    starts = np.flatnonzero(np.append(True, (levels[1:] != levels[:-1]) | (same[1:] != same[:-1])))
    levels, kinds = levels[starts], same[starts]
    bits, split = np.logaddexp(0, LN10 * np.where(same, -lrs, lrs)) / np.log(2), int(np.sum(~same))

    def figures(weights: np.ndarray) -> tuple[float, ...]:
        sums = np.add.reduceat(weights, starts)
        of_same, of_different = sums[kinds], sums[~kinds]
        if not (of_same.any() and of_different.any()):
            return (np.nan,) * len(FIGURES)
        cllr = (
            bits[:split] @ weights[:split] / of_different.sum()
            + bits[split:] @ weights[split:] / of_same.sum()
        ) / 2
        found = dataclasses.replace(performance(levels, kinds, sums), cllr=cllr)
        curve = roc_curve(levels[kinds], levels[~kinds], same_weights=of_same, different_weights=of_different)
        return (*dataclasses.astuple(found)[2:], curve.min_dcf(costs or Costs()))

    draws = int(np.clip(_TRIALS_DRAWN // len(lrs), LEAST_DRAWS, most_draws))
    replicates = bootstrap(figures, first, second, draws=draws).reshape(-1, len(FIGURES))
    return dict(zip(FIGURES, map(interval, replicates.T), strict=True))


def _coarse(lrs: np.ndarray, same: np.ndarray) -> np.ndarray:
    """The LRs rounded toward 1, to `_STEPS` quantiles of each kind. None crosses a limit of misleading evidence."""
    sizes = np.abs(lrs)
    quantiles = [np.sort(own)[:: len(own) // _STEPS + 1] for own in (sizes[same], sizes[~same])]
    steps = np.unique(np.concatenate([*quantiles, [0, np.finfo(float).tiny, MISLEADING_LOG10_LR]]))
    return np.sign(lrs) * steps[np.searchsorted(steps, sizes, "right") - 1]
