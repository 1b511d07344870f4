"""Receiver operating characteristics. Scores have shape (trials,), and higher means more alike."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from idiovox.errors import InputError


class Costs(NamedTuple):
    """An application, as NIST states one: the prior of a same-speaker trial, and the cost of each error."""

    p_target: float = 0.01
    miss: float = 1.0
    false_alarm: float = 1.0


class Roc(NamedTuple):
    """The rates of accepting a trial as the threshold falls, from (0, 0) to (1, 1)."""

    false_alarm: np.ndarray
    hit: np.ndarray

    @property
    def auc(self) -> float:
        """The area beneath: the chance that a same-speaker score is the higher, ties counting half."""
        return min(float(np.diff(self.false_alarm) @ (self.hit[1:] + self.hit[:-1])) / 2, 1.0)

    @property
    def eer(self) -> float:
        """The rate, from 0 to 1, at which misses equal false alarms, interpolated along the curve."""
        return float(np.interp(1, self.false_alarm + self.hit, self.false_alarm))

    def min_dcf(self, costs: Costs) -> float:
        """The lowest detection cost of any threshold, over that of the better of always and never accepting."""
        miss, false_alarm = costs.miss * costs.p_target, costs.false_alarm * (1 - costs.p_target)
        return float(np.min(miss * (1 - self.hit) + false_alarm * self.false_alarm)) / min(miss, false_alarm)

    def polynomial_auc(self, *, degree: int = 7) -> float:
        """The area beneath a least-squares polynomial, as the SDDD paper took it, held to 0 … 1.

        The fit takes the highest hit rate at each false-alarm rate. Points along the curve at every
        5% join them, since a polynomial would swing freely through the gaps of a small sample.
        """
        rates = np.union1d(self.false_alarm, np.linspace(0, 1, 21))
        fitted = Polynomial.fit(rates, np.interp(rates, self.false_alarm, self.hit), degree)
        return float(np.clip(fitted.integ(lbnd=0)(1), 0, 1))


class RankedTrials:
    """Scores sorted once, to draw curves under many weightings, as a bootstrap does."""

    def __init__(self, same: ArrayLike, different: ArrayLike) -> None:
        same, different = np.ravel(same), np.ravel(different)
        scores = np.concatenate([same, different], dtype=float)
        if not len(same) or not len(different) or np.isnan(scores).any():
            raise InputError("An ROC curve needs same-speaker and different-speaker scores, and no NaN.")
        levels, steps = np.unique(-scores, return_inverse=True)
        self._same, self._different = steps[: len(same)] + 1, steps[len(same) :] + 1
        self._points = len(levels) + 1

    def curve(self, same_weights: ArrayLike | None = None, different_weights: ArrayLike | None = None) -> Roc:
        """One point per distinct score."""
        return Roc(self._rate(self._different, different_weights), self._rate(self._same, same_weights))

    def _rate(self, steps: np.ndarray, weights: ArrayLike | None) -> np.ndarray:
        accepted = np.bincount(steps, weights, self._points).cumsum()
        return accepted / accepted[-1]


def roc_curve(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> Roc:
    """The exact curve. A trial of weight 2 counts as two trials."""
    return RankedTrials(same, different).curve(same_weights, different_weights)


def auc(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> float:
    """The exact area beneath the ROC curve: 1 is perfect and 0.5 is chance."""
    return RankedTrials(same, different).curve(same_weights, different_weights).auc


def eer(
    same: ArrayLike,
    different: ArrayLike,
    *,
    same_weights: ArrayLike | None = None,
    different_weights: ArrayLike | None = None,
) -> float:
    """The equal error rate, from 0 to 1."""
    return RankedTrials(same, different).curve(same_weights, different_weights).eer


def relative_power(across_auc: float, within_aucs: ArrayLike) -> float:
    """The ROC area across two languages over the mean of the areas within each."""
    return float(across_auc / np.mean(np.asarray(within_aucs)))
