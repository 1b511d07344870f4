"""Exact ROC figures for many millions of scores that are sorted in rising order. Nothing is copied."""

from bisect import bisect_left

import numpy as np

from idiovox.stats.roc import Roc

_CHUNK = 1 << 20


def curve_at(same: np.ndarray, different: np.ndarray, thresholds: np.ndarray) -> Roc:
    """The curve's two ends, and its points where scores from each threshold up are accepted."""
    falling = np.concatenate([[np.inf], np.unique(thresholds)[::-1], [-np.inf]])
    return Roc(_accepted(different, falling), _accepted(same, falling))


def sorted_auc(same: np.ndarray, different: np.ndarray) -> float:
    """The exact area beneath the curve."""
    twice_beaten = sum(
        int(np.searchsorted(different, same[start : start + _CHUNK], side).sum())
        for start in range(0, len(same), _CHUNK)
        for side in ("left", "right")
    )
    return twice_beaten / (2 * len(same) * len(different))


def sorted_eer(same: np.ndarray, different: np.ndarray) -> float:
    """The exact equal error rate, from the few points on either side of it."""

    def misses_lead(threshold: float) -> bool:
        return bool(_accepted(same, threshold) + _accepted(different, threshold) <= 1)

    near = []
    for scores in (same, different):
        at = bisect_left(scores, True, key=misses_lead)
        near.append(scores[max(at - 1, 0) : at + 1])
    return curve_at(same, different, np.concatenate(near)).eer


def _accepted(scores: np.ndarray, thresholds: np.ndarray | float) -> np.ndarray:
    return 1 - np.searchsorted(scores, np.asarray(thresholds, scores.dtype)) / len(scores)
