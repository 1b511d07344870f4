"""First alignments from nothing but the text: one Gaussian per state, fitted and realigned in turn.

Gaussians see only a few frames, so their boundaries sit on the acoustic changes. A network trained
from a flat start would be free to shift them.
"""

from functools import partial

import numpy as np
import scipy.fft
import scipy.ndimage

from idiovox.dsp.features import level_db, log_mel_of, loud_frames
from idiovox.phones.boundaries import sharpened
from idiovox.phones.inventory import UNITS
from idiovox.phones.labeller import runs
from idiovox.phones.viterbi import PAUSE, STATES, UNIT_OF_STATE, state_frames

from .cores import spread


def _cepstra(mel: np.ndarray) -> np.ndarray:
    static = scipy.fft.dct(np.maximum(mel, -12), norm="ortho")[:, :13]
    slope = scipy.ndimage.correlate1d(static, [-1, 0, 1], axis=0)
    return np.hstack([static, slope, scipy.ndimage.correlate1d(slope, [-1, 0, 1], axis=0)]) / 8


def _even_split(mel: np.ndarray, states: np.ndarray) -> np.ndarray:
    speech = scipy.ndimage.binary_dilation(loud_frames(level_db(mel)), iterations=3)
    sounds, labels = states[states != PAUSE], np.full(len(mel), PAUSE)
    labels[speech] = sounds[np.arange(speech.sum()) * len(sounds) // speech.sum()]
    return labels


def _products(x: np.ndarray, full: bool) -> np.ndarray:
    """Terms in which a Gaussian's log density is linear."""
    squares = [x[:, i : i + 1] * x[:, i:] for i in range(x.shape[1])] if full else [x * x]
    return np.hstack([*squares, x, np.ones((len(x), 1), np.float32)])


def _gaussians(x: np.ndarray, labels: np.ndarray, full: bool) -> np.ndarray:
    pooled, weights = np.cov(x.T), []
    for state in range(STATES):
        own = x[labels == state]
        mean = own.sum(axis=0) / (len(own) + 1)
        covariance = ((own - mean).T @ (own - mean) + 30 * pooled) / (len(own) + 30)
        precision = np.linalg.inv(covariance if full else np.diag(covariance.diagonal()))
        diagonal = precision.diagonal()
        squares = (np.diag(diagonal) / 2 - precision)[np.triu_indices(len(mean))] if full else -diagonal / 2
        constant = (np.linalg.slogdet(precision)[1] - mean @ precision @ mean) / 2
        weights.append([*squares, *(precision @ mean), constant])
    return np.array(weights, np.float32).T


def realigned(scores: np.ndarray, states: np.ndarray) -> np.ndarray | None:
    taken = state_frames(scores, states.tolist())
    return None if taken is None else np.repeat(states, taken)


def on_the_changes(path: np.ndarray, clip: np.ndarray) -> np.ndarray:
    """Each frame's state, with each phone stretched to the changes in the spectrum."""
    units, mel = UNIT_OF_STATE[path], log_mel_of(clip / np.float32(32768))
    old, new = (np.append(runs(u)[0], len(path)) for u in (units, sharpened(units, UNITS, mel)))
    return path[np.interp(np.arange(len(path)) + 0.5, new, old).astype(int)]


def _aligned(weights: np.ndarray, full: bool, cepstra: np.ndarray, states: np.ndarray) -> np.ndarray | None:
    return realigned(0.3 * _products(cepstra, full) @ weights, states)


def flat_start(mels: dict[int, np.ndarray], scripts: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    """Each frame's state, for the recordings that have a script. ``mels`` have their means removed."""
    cepstra = {row: _cepstra(mels[row].astype(np.float32)) for row in scripts}
    short = [row for row in scripts if len(cepstra[row]) < 600]
    labels = {row: _even_split(mels[row].astype(np.float32), scripts[row]) for row in short}
    rng = np.random.default_rng(0)
    for count, full in [(700, False)] * 8 + [(1200, True)] * 4 + [(len(scripts), True)]:
        weights = _gaussians(np.vstack([cepstra[row] for row in labels]), np.hstack([*labels.values()]), full)
        rows = rng.permutation(short if count < len(short) else [*scripts])[:count].tolist()
        found = spread(partial(_aligned, weights, full), map(cepstra.get, rows), map(scripts.get, rows))
        labels = {row: path for row, path in zip(rows, found, strict=True) if path is not None}
    return labels
