"""How far two sides favour the same pairs of phones, as people do who spell, count or say set phrases.

Few of the labeller's triplets recur even when the words do, so this finds what `wording` misses.
"""

from collections.abc import Sequence

import numpy as np

from idiovox.cues.base import Model
from idiovox.phones.inventory import UNITS
from idiovox.stats.subspaces import unit_length

_KEPT = 1024  # of the commonest pairs


def _pair_counts(triplets: np.ndarray) -> np.ndarray:
    return np.bincount(triplets // len(UNITS), minlength=len(UNITS) ** 2)


def fit_vocabulary(recordings: Sequence[np.ndarray]) -> Model:
    """The commonest pairs in a population's `triplets`, and the share of each."""
    counts = _pair_counts(np.concatenate(recordings))
    pairs = np.argsort(-counts, kind="stable")[:_KEPT]
    return {"pairs": pairs, "pair_shares": counts[pairs] / counts.sum()}


def vocabulary(triplets: np.ndarray, usual: Model) -> np.ndarray:
    """A unit vector of how much more often than usual each pair comes; empty if the system has no usual ones."""
    expected = len(triplets) * usual.get("pair_shares", np.zeros(0))
    found = _pair_counts(triplets)[usual.get("pairs", [])]
    return unit_length((found - expected) / np.sqrt(expected + 0.5)).astype(np.float32)
