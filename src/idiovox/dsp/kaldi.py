"""Kaldi's filter banks, which are what large speaker models are trained on."""

import functools

import numpy as np

from idiovox.dsp.features import BINS_HZ, RATE_HZ, WINDOW, power_spectra

BANDS = 80
_EDGES = np.linspace(np.log1p(20 / 700), np.log1p(RATE_HZ / 2 / 700), BANDS + 2)
BANDS_HZ = 700 * np.expm1(_EDGES[1:-1])


@functools.cache
def _bank() -> np.ndarray:
    triangles = [np.interp(np.log1p(BINS_HZ / 700), _EDGES[i : i + 3], [0, 1, 0]) for i in range(BANDS)]
    return np.array(triangles, np.float32).T


def kaldi_fbank(frames: np.ndarray, *, hamming: bool) -> np.ndarray:
    """(n, 80) log energies of (n, 400) frames, with Hamming's window or else Povey's."""
    frames = frames - frames.mean(axis=1, keepdims=True)
    emphasised = frames - np.float32(0.97) * np.hstack([frames[:, :1], frames[:, :-1]])
    taper = np.hamming(WINDOW) if hamming else np.hanning(WINDOW) ** 0.85
    power = power_spectra(np.pad(emphasised * taper.astype(np.float32), ((0, 0), (0, 512 - WINDOW))))
    return np.log(np.maximum(power @ _bank(), np.finfo(np.float32).eps))
