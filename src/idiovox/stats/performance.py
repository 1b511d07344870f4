"""The figures by which a set of likelihood ratios of known truth is judged."""

from dataclasses import dataclass

import numpy as np

from idiovox.stats.calibration import cllr, cllr_min
from idiovox.stats.roc import eer

MISLEADING_LOG10_LR = 2


@dataclass(frozen=True)
class Performance:
    """``*_misleading_pct`` count LRs on the wrong side of 1, and ``*_strongly_pct`` those by 100 or more."""

    same: int
    different: int
    eer_pct: float
    cllr: float
    cllr_min: float
    same_misleading_pct: float
    different_misleading_pct: float
    same_strongly_pct: float
    different_strongly_pct: float


def performance(log10_lrs: np.ndarray, same: np.ndarray, weights: np.ndarray | None = None) -> Performance:
    """Of (trials,) LRs, of which those in the mask ``same`` are from one speaker."""
    weights = np.ones(len(same)) if weights is None else weights
    lrs = (log10_lrs[same], log10_lrs[~same])
    weighted = {"same_weights": weights[same], "different_weights": weights[~same]}
    wrong = np.where(same, -log10_lrs, log10_lrs)
    rates = [
        100 * float(np.average(misled[kind], weights=weights[kind]))
        for misled in (wrong > 0, wrong >= MISLEADING_LOG10_LR)
        for kind in (same, ~same)
    ]
    figures = (100 * eer(*lrs, **weighted), cllr(*lrs, **weighted), cllr_min(*lrs, **weighted))
    return Performance(len(lrs[0]), len(lrs[1]), *figures, *rates)
