"""Turns several scores into one log10 LR, by logistic regression that knows the pair's conditions.

    log10 LR = exp(conditions · shrinkage) × (weights · trust × (scores − centres) + bias + conditions · shifts)

A condition is 0 at its best and grows as things get worse. ``shrinkage`` is never positive, so poor
conditions can only pull an LR toward 1. ``trust``, from 0 to 1, says how much each cue counts in a pair.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from idiovox.stats.calibration import LN10


@dataclass(frozen=True, eq=False)
class Fusion:
    """``centres`` are where each cue breaks even, and ``gaps`` lie between its mean scores of the two kinds."""

    centres: np.ndarray
    gaps: np.ndarray
    weights: np.ndarray
    bias: float
    conditions: tuple[str, ...]
    shifts: np.ndarray
    shrinkage: np.ndarray

    def gain_and_offset(self, conditions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gain = np.exp((conditions * self.shrinkage).sum(axis=-1))
        return gain, gain * (self.bias + (conditions * self.shifts).sum(axis=-1))

    def log10_lrs(
        self, scores: np.ndarray, conditions: np.ndarray, trust: np.ndarray | float = 1
    ) -> np.ndarray:
        """Of (trials, cues) scores and trust, and (trials, conditions) conditions."""
        gain, offset = self.gain_and_offset(conditions)
        return gain * ((scores - self.centres) * trust * self.weights).sum(axis=-1) + offset


@dataclass(frozen=True, eq=False)
class ScoredPairs:
    """Trials of known truth.

    Attributes:
        weights: How many independent trials each is worth.
        shares: How much each counts in a fit, within its kind.
        corpora: The number of each one's corpus.
        trust: For each score; 1 unless given.
    """

    scores: np.ndarray
    conditions: np.ndarray
    same: np.ndarray
    weights: np.ndarray
    shares: np.ndarray
    corpora: np.ndarray
    trust: np.ndarray = field(default_factory=lambda: np.ones(()))

    def __post_init__(self) -> None:
        object.__setattr__(self, "trust", np.broadcast_to(self.trust, self.scores.shape))

    def __getitem__(self, rows: np.ndarray) -> ScoredPairs:
        return ScoredPairs(*(column[rows] for column in vars(self).values()))

    @property
    def balanced(self) -> np.ndarray:
        """Shares that give each of the two kinds of trial half of the total."""
        return self.shares / np.bincount(self.same, self.shares)[self.same.astype(int)] / 2


class Effect(Enum):
    """What a condition may do to an LR: the limits of its shift, and of its shrinkage."""

    SHIFTS = (None, None), (None, 0)
    LOWERS = (None, 0), (None, 0)
    NONE = (0, 0), (0, 0)
    SILENCES = (0, 0), (-1, -1)


def _centres_and_gaps(group: ScoredPairs) -> tuple[np.ndarray, np.ndarray]:
    """Where a cue is trusted, its centre is equally many standard deviations from the mean of either kind."""
    means, spreads = [], []
    for kind in (group[~group.same], group[group.same]):
        weights = kind.shares[:, None] * (kind.trust + 1e-9)
        means.append(np.average(kind.scores, 0, weights))
        spreads.append(np.sqrt(np.average((kind.scores - means[-1]) ** 2, 0, weights)) + 1e-9)
    return np.average(means, 0, spreads[::-1]), np.maximum(means[1] - means[0], 1e-3)


def fit_fusions(
    groups: Sequence[ScoredPairs],
    *,
    effects: Mapping[str, Effect],
    priors: Sequence[Fusion] | None,
    pull: float,
) -> list[Fusion]:
    """A fusion for each group of trials, such as each pairing of bandwidths, with the lowest Cllr.

    Args:
        effects: The conditions, in the order of the trials' columns.
        priors: Fusions to stay near, for each group; cues past their last, and conditions that they lack,
            start from nothing. Without them, the groups stay near each other.
        pull: How strongly, in bits for a squared unit of log10 LR.
    """
    from scipy.optimize import minimize

    cues, conditions = groups[0].scores.shape[1], len(effects)
    cuts = np.cumsum([cues, 1, conditions])
    scales, start = [], np.zeros((len(groups), cuts[-1] + conditions))
    for index, group in enumerate(groups):
        centres, gaps = _centres_and_gaps(group)
        if priors:
            prior, known = priors[index], len(priors[index].weights)
            centres[:known], gaps[:known] = prior.centres, prior.gaps
            start[index, :known] = prior.weights * prior.gaps
            earlier = dict(
                zip(prior.conditions, zip(prior.shifts, prior.shrinkage, strict=True), strict=True)
            )
            start[index, cues:] = [prior.bias, *np.transpose([earlier.get(c, (0, 0)) for c in effects]).flat]
        scales.append((centres, gaps))
    # A weight is in log10 LR for a whole gap, so it is several times the size of the other terms.
    stiffness = pull * np.where(np.arange(start.shape[1]) < cues, 0.1, 1)
    data = [
        ((g.scores - c) * g.trust / gaps, g.conditions, 2.0 * g.same - 1, g.balanced)
        for g, (c, gaps) in zip(groups, scales, strict=True)
    ]

    def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = flat.reshape(start.shape)
        away = parameters - (start if priors else 0.9 * parameters.mean(axis=0))
        total, slope = (
            (stiffness * away**2).sum(),
            2 * stiffness * (away - (0 if priors else 0.9 * away.mean(axis=0))),
        )
        for row, (scores, given, sign, shares) in enumerate(data):
            weights, bias, shifts, shrinkage = np.split(parameters[row], cuts)
            gain = np.exp(given @ shrinkage)
            lrs = gain * (scores @ weights + bias + given @ shifts)
            losses = np.logaddexp(0, -LN10 * sign * lrs)
            total += shares @ losses / np.log(2)
            by_lr = shares * sign * np.expm1(-losses) * LN10 / np.log(2)
            slope[row] += np.hstack(
                [(by_lr * gain) @ scores, by_lr @ gain, (by_lr * gain) @ given, (by_lr * lrs) @ given]
            )
        return total, slope.ravel()

    of_effects = [effect.value[part] for part in (0, 1) for effect in effects.values()]
    limits = [*[(0, None)] * cues, (None, None), *of_effects] * len(groups)
    best = minimize(cost, start.ravel(), jac=True, method="L-BFGS-B", bounds=limits, tol=1e-8).x
    fusions = []
    for (centres, gaps), row in zip(scales, best.reshape(start.shape), strict=True):
        weights, bias, shifts, shrinkage = np.split(row, cuts)
        fusions.append(
            Fusion(centres, gaps, weights / gaps, float(bias[0]), tuple(effects), shifts, shrinkage)
        )
    return fusions
