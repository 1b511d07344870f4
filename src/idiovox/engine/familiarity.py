"""How unlike a side is to the speech, and to the people, that a system was calibrated on."""

from collections.abc import Sequence

import numpy as np

from idiovox.cues.base import Model
from idiovox.cues.source import Source
from idiovox.engine.model import Profile
from idiovox.stats.subspaces import main_directions

_DIRECTIONS = 64


def outline(source: Source) -> np.ndarray:
    """How active each of the trait network's outputs is. The root evens out their spreads."""
    return np.sqrt(np.maximum(source.traits.means, 0))


def _distances(profiles: Sequence[Profile], familiar: Model) -> np.ndarray:
    away = np.array([profile.outline for profile in profiles]) - familiar["mean"]
    rest = np.square(away).sum(axis=1) - np.square(away @ familiar["directions"].T).sum(axis=1)
    return np.log(rest / (1 + 20 / np.array([profile.speech_s for profile in profiles]))) / 2


def fit_familiar(profiles: Sequence[Profile], speakers: np.ndarray, base: Model) -> Model:
    if base or len(profiles) < 10 * _DIRECTIONS:
        return base
    outlines = np.array([profile.outline for profile in profiles], np.float32)
    familiar = {"mean": outlines.mean(axis=0)}
    familiar["directions"] = main_directions(outlines - familiar["mean"], _DIRECTIONS)[1]
    return familiar | {"usual": np.quantile(_distances(profiles, familiar), [0.5, 0.99])}


def unfamiliarity(profiles: Sequence[Profile], familiar: Model) -> np.ndarray:
    """(profiles, 2) of the speech and of the person; 0 for what the system knows."""
    found = np.zeros((len(profiles), 2))
    if familiar:
        middle, edge = familiar["usual"]
        found[:, 0] = np.square(np.maximum(_distances(profiles, familiar) - edge, 0) / (edge - middle) * 2)
    return found
