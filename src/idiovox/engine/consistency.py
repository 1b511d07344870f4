"""The rule that recordings are pooled as one person only if they do not contradict it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from idiovox.engine.model import Profile, System
from idiovox.engine.refusals import LEAST_SPEECH_S
from idiovox.engine.weighing import Scales, prepared
from idiovox.errors import InputError
from idiovox.names import listed

LEAST_LOG10_LR = -1.25
"""Chosen on training speakers by benchmarks/consistency.py."""


class DisagreementError(InputError):
    """Recordings that are said to be one person seem not to be."""


class Check(NamedTuple):
    """Two of one person's recordings, by position. The figures are None if they cannot be compared."""

    first: int
    second: int
    log10_lr: float | None
    unbounded_log10_lr: float | None
    agrees: bool


def disagreeing(log10_lrs: np.ndarray, least: float = LEAST_LOG10_LR) -> np.ndarray:
    """Which pairs of a symmetric (n, n) table disagree. NaN stands for a pair that cannot be compared.

    Among many recordings of one person some pair is low by chance, whereas a wrong one is low against all. So
    the closest groups are joined while their mean reaches ``least``, and only low pairs that are left apart count.
    """
    known = ~np.isnan(log10_lrs) & ~np.eye(len(log10_lrs), dtype=bool)
    sums, counts, groups = np.where(known, log10_lrs, 0.0), known.astype(float), np.arange(len(known))
    while True:
        means = np.where(np.triu(counts, 1) > 0, sums / counts.clip(1), -np.inf)
        kept, joined = np.unravel_index(means.argmax(), means.shape)
        if means[kept, joined] < least:
            return (groups[:, None] != groups) & (log10_lrs < least)
        groups[groups == joined] = kept
        for table in (sums, counts, sums.T, counts.T):
            table[kept] += table[joined]
            table[joined] = 0


def check_consistency(profiles: Sequence[Profile], system: System) -> list[Check]:
    """Compare each two of the recordings that are said to be one person.

    The rule reads the LRs before their bounds, since a small calibration's lower bound may lie above its threshold.
    """
    if len(profiles) < 2:
        return []
    scales, (first, second) = Scales(system, len(profiles)), np.triu_indices(len(profiles), 1)
    for row, profile in enumerate(profiles):
        scales[row] = prepared(profile, system) if profile.speech_s >= LEAST_SPEECH_S else InputError("short")
    weights, table = scales.weigh(first, second), np.full((len(profiles),) * 2, np.nan)
    table[first, second] = table[second, first] = weights.unbounded_log10_lr
    apart = disagreeing(table)
    return [
        Check(i, j, None, None, True)
        if np.isnan(lr)
        else Check(i, j, float(lr), float(table[i, j]), not apart[i, j])
        for i, j, lr in zip(first.tolist(), second.tolist(), weights.log10_lr, strict=True)
    ]


def disagreement(profiles: Sequence[Profile], system: System) -> DisagreementError | None:
    """Why single recordings' profiles should not be pooled unless the user vouches, if there is a reason."""
    names = [profile.prints[0].name for profile in profiles]
    pairs = [
        f"{names[check.first]} and {names[check.second]} (log10 LR {check.log10_lr:+.2f})"
        for check in check_consistency(profiles, system)
        if not check.agrees
    ]
    if not pairs:
        return None
    return DisagreementError(
        f"{listed(pairs, between='; ')} are given as one person, but seem to be different speakers.",
        "Leave out the wrong recording, or compare each by itself. If you know them to be one person, "
        "give {one-person}.",
    )
