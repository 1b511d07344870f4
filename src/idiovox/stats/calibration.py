"""How good likelihood ratios are, and how large they may be. Arrays hold log10 LRs, shape (trials,)."""

import numpy as np
from numpy.typing import ArrayLike

LN10 = float(np.log(10))


def _shares(values: np.ndarray, weights: ArrayLike | None) -> np.ndarray:
    weights = np.ones(len(values)) if weights is None else np.asarray(weights, float)
    return weights / weights.sum()


def cllr(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> float:
    """The log-likelihood-ratio cost in bits (Brümmer and du Preez, 2006): 0 is perfect, 1 says nothing."""
    cost = 0.0
    for against, weights in (
        (-np.asarray(same, float), same_weights),
        (np.asarray(different), different_weights),
    ):
        shares = _shares(against, weights)
        cost += np.logaddexp(0, LN10 * against[shares > 0]) @ shares[shares > 0]
    return float(cost / (2 * np.log(2)))


def isotonic_log10_lrs(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The best LRs that keep the scores' order, for the same- and the different-speaker trials."""
    from scipy.optimize import isotonic_regression

    same, different = np.asarray(same), np.asarray(different)
    levels, steps = np.unique(np.concatenate([same, different]), return_inverse=True)
    hits = np.bincount(steps[: len(same)], _shares(same, same_weights), len(levels))
    total = hits + np.bincount(steps[len(same) :], _shares(different, different_weights), len(levels))
    posterior = np.full(len(levels), 0.5)
    posterior[total > 0] = isotonic_regression(hits[total > 0] / total[total > 0], weights=total[total > 0]).x
    with np.errstate(divide="ignore"):
        best = (np.log10(posterior) - np.log10(np.maximum(1 - posterior, 0)))[steps]
    return best[: len(same)], best[len(same) :]


def cllr_min(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> float:
    """The lowest `cllr` that any calibration of these scores could give."""
    weights: dict = {"same_weights": same_weights, "different_weights": different_weights}
    return cllr(*isotonic_log10_lrs(same, different, **weights), **weights)


def elub(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> tuple[float, float]:
    """Empirical lower and upper bounds on the log10 LR (Vergeer and others, 2016).

    A threshold is supported if deciding by these LRs costs less than deciding by the prior alone, even
    with one more trial of each kind that misleads as badly as possible. A weight is the number of
    independent trials that a trial is worth, so small weights give tighter bounds.
    """
    thresholds = np.arange(1, 1000) / 100

    def beyond(values: np.ndarray, weights: ArrayLike | None, extra: float) -> np.ndarray:
        counts = np.ones(len(values)) if weights is None else np.asarray(weights, float)
        order = np.argsort(values)
        below = np.append(0, counts[order].cumsum())[np.searchsorted(values[order], thresholds)]
        return (counts.sum() - below + extra) / (counts.sum() + 1)

    def bound(right: np.ndarray, wrong: np.ndarray) -> float:
        return float(np.cumprod(right >= 10**thresholds * wrong).sum() / 100)

    same, different = np.asarray(same, float), np.asarray(different, float)
    upper = bound(beyond(same, same_weights, 0), beyond(different, different_weights, 1))
    lower = bound(beyond(-different, different_weights, 0), beyond(-same, same_weights, 1))
    return -lower, upper
