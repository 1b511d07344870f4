"""How unlike a side is to ordinary speech, and to the people that a system was calibrated on.

A small network outlines a recording from the trait network's outputs, in three figures: the log odds that it is
not ordinary speech, its log F0, and its type of voice, from -1 as most women's to 1 as most men's.
"""

from collections.abc import Sequence

import numpy as np

from idiovox.cues.base import Model
from idiovox.cues.source import Source
from idiovox.engine.model import Profile

_UNJUDGED = (-20.0, 0.0, 0.0)
_ORDINARY = -2.0  # log odds
_LEAST_SPREADS = (0.12, 0.25)  # however alike a corpus's people are


def activity(source: Source) -> np.ndarray:
    """How active each of the trait network's outputs is, and how much it varies. Roots even out their ranges."""
    mean, square = source.traits.moments
    return np.sqrt(np.abs(np.r_[mean, np.sqrt(np.abs(square - mean**2))]))


def outline(source: Source) -> np.ndarray:
    """The three figures. A system of format 1 has no such network, and takes all speech for ordinary."""
    if not (layers := source.networks.outliner):
        return np.array(_UNJUDGED)
    hidden = np.maximum(layers["hidden"] @ np.r_[activity(source), 1], 0)
    return layers["output"] @ np.r_[hidden, 1]


def fit_familiar(profiles: Sequence[Profile]) -> Model:
    """Speech that a system is calibrated on, such as a corpus of whisper, is ordinary to it."""
    outlines = np.array([profile.outline for profile in profiles])
    excused = max(np.median(outlines[:, 0]) - _ORDINARY, 0)
    return {
        "centre": np.array([excused, *outlines[:, 1:].mean(axis=0)]),
        "spread": np.maximum(outlines[:, 1:].std(axis=0), _LEAST_SPREADS),
    }


def unfamiliarity(profiles: Sequence[Profile], familiar: Model) -> np.ndarray:
    """(profiles, 2) the log odds against ordinary speech, and how many spreads the voice is from the population."""
    away = np.array([profile.outline for profile in profiles]) - familiar.get("centre", 0)
    return np.column_stack([away[:, 0], (np.abs(away[:, 1:]) / familiar.get("spread", np.inf)).max(axis=1)])
