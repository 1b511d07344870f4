"""Moves the network's phone boundaries onto the changes in the spectrum."""

from collections.abc import Sequence

import numpy as np

from idiovox.phones.inventory import NO_UNIT, phone_class
from idiovox.phones.labeller import runs

# The constants were chosen on the training corpus.
_LOUDNESS = 0.15  # the exponent of power
_PAUSE_FRAMES = 10  # that stand for a pause, on the side of the speech
_MOVES = np.arange(-12, 13)  # frames
# A frame on the wrong side costs up to 0.5, so a boundary moves 50 ms at most, or further beside a pause.
_COSTS, _PAUSE_COSTS = 0.1 * np.abs(_MOVES) + 0.05 * _MOVES**2, 0.25 * np.abs(_MOVES)
_TO_VOWELS = 0.1  # a transition belongs to the vowel
_BATCH = 2000  # boundaries


def sharpened(owners: np.ndarray, symbols: Sequence[str], mel: np.ndarray) -> np.ndarray:
    """``owners`` with each boundary where the spectrum is halfway between those of its two phones.

    Args:
        owners: (frames,) indices into ``symbols``, or `NO_UNIT`. None is lost and their order is kept.
        mel: (frames, 64) log-mel energies.
    """
    starts, ends = runs(owners)
    classes = np.array([phone_class(symbols[own]) if own != NO_UNIT else "" for own in owners[starts]])
    edges = np.append(starts, len(owners))
    for first in range(0, len(starts) - 1, _BATCH):
        part = slice(first, first + _BATCH + 1)
        low, high = starts[part][0], ends[part][-1]
        moves = _moves(starts[part] - low, ends[part] - low, classes[part], mel[low:high])
        edges[first + 1 : first + 1 + len(moves)] += moves
    return owners[starts].repeat(np.diff(edges))


def _moves(starts: np.ndarray, ends: np.ndarray, classes: np.ndarray, mel: np.ndarray) -> np.ndarray:
    loudness = (np.exp(mel) @ np.eye(16, dtype=np.float32).repeat(4, axis=0)) ** _LOUDNESS
    totals = np.vstack([np.zeros(16), loudness.cumsum(axis=0, dtype=float)])

    def mean(in_pause: tuple, in_occlusive: tuple) -> np.ndarray:
        low, high = np.select([pause, classes == "occlusive"], [in_pause, in_occlusive], core)
        return (totals[high] - totals[low]) / (high - low)[:, None]

    # A phone is its middle third, but an occlusive starts as a closure and ends as a burst.
    size, pause = ends - starts, classes == ""
    core = np.array([starts + size // 3, ends - size // 3])
    quiet, burst = np.minimum(size, _PAUSE_FRAMES), np.maximum(size // 3, 1)
    left = mean((ends - quiet, ends), (ends - burst, ends))[:-1]
    right = mean((starts, starts + quiet), (starts + size // 6, ends - size // 2))[1:]

    places, axis = starts[1:, None] + _MOVES, left - right
    offsets = loudness[places.clip(0, len(mel) - 1)] - (left + right)[:, None] / 2
    leaning = np.einsum("bmd,bd->bm", offsets, axis) / ((axis**2).sum(axis=1, keepdims=True) + 1e-12)
    leaning = leaning.clip(-0.5, 0.5)  # towards the left phone
    leaning -= _TO_VOWELS * np.diff((classes == "vowel").astype(int))[:, None]
    costs = np.where((pause[:-1] | pause[1:])[:, None], _PAUSE_COSTS, _COSTS)
    gains = leaning.cumsum(axis=1) - leaning - costs
    middles = (starts + ends)[:, None] // 2
    allowed = (places > middles[:-1]) & (places <= middles[1:])
    return _MOVES[np.where(allowed, gains, -np.inf).argmax(axis=1)]
