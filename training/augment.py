"""Degradations of log-mel chunks (batch, frames, 64), drawn afresh at every step of training."""

import numpy as np
import scipy.fft
import scipy.ndimage
import torch

from idiovox.dsp.features import MELS_HZ, frequency_warp, normalised
from idiovox.dsp.quality import NARROW_TOP_HZ

_COSINES = scipy.fft.dct(np.eye(64, dtype=np.float32), norm="ortho")[:, :16]
_ENVELOPE = _COSINES @ _COSINES.T
_LOW_BANDS = np.interp(MELS_HZ, (1200, 2200), (1, 0)).astype(np.float32)  # where harmonics are resolved


def with_other_pitch(mel: np.ndarray, rng: np.random.Generator, share: float) -> np.ndarray:
    """Some chunks with their harmonics moved under the same envelope, as emotion and effort move them."""
    for row in np.flatnonzero(rng.random(len(mel)) < share):
        harmonics = (mel[row] - mel[row] @ _ENVELOPE) * _LOW_BANDS
        mel[row] += harmonics @ frequency_warp(round(np.exp(rng.uniform(-0.15, 0.2)), 2)) - harmonics
    return mel


def with_background(
    mel: np.ndarray, noise_mel: np.ndarray, rng: np.random.Generator, share: float
) -> np.ndarray:
    """Some chunks with real noise, steady noise or other chunks' voices mixed in."""
    batch, frames, bands = mel.shape
    power = np.exp(mel)
    spectrum = power.mean(axis=1, keepdims=True)
    for row in np.flatnonzero(rng.random(batch) < share):
        if (kind := rng.random()) < 0.25:
            others = rng.integers(batch, size=3)
            noise = (power[others, ::-1] / spectrum[others].sum(axis=2, keepdims=True)).sum(axis=0)
        elif kind < 0.6:
            noise = np.exp(noise_mel[rng.integers(len(noise_mel) - frames) :][:frames]) + 1e-9
        else:
            knots = rng.normal(0, 1, 6) + rng.uniform(0, 1) * np.log(spectrum[row, 0, ::12])
            shape = np.exp(np.interp(np.arange(bands), np.arange(0, bands, 12), knots))
            noise = shape * np.exp(rng.standard_normal((frames, bands)) * np.linspace(0.8, 0.35, bands))
        power[row] += noise * (spectrum[row].mean() / noise.mean() * 10 ** (-rng.uniform(10, 35) / 10))
    return np.log(power)


def with_distortion(mel: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some chunks compressed or gated, some with noise that follows the speech, some blurred as by a codec."""
    mel = mel.copy()
    for chunk, draws in zip(mel, rng.random((len(mel), 4)), strict=True):
        mean = chunk.mean(axis=0)
        level = np.log(np.exp(chunk - mean).mean(axis=1, keepdims=True))
        if draws[0] < 0.25:
            chunk[:] = np.logaddexp(chunk, mean + level - rng.uniform(2, 6) + rng.normal(0, 0.5, chunk.shape))
        if draws[1] < 0.25:
            blurred = scipy.ndimage.gaussian_filter(chunk, (rng.uniform(0, 1), rng.uniform(0, 1.5)))
            chunk += (blurred - chunk + rng.normal(0, 0.3, chunk.shape)) * (
                np.arange(64) > rng.integers(8, 30)
            )
        if draws[2] < 0.3:
            chunk -= rng.uniform(-0.15, 0.4) * level
        if draws[3] < 0.1:
            chunk -= rng.uniform(1, 8) * (level < np.quantile(level, rng.uniform(0.05, 0.3)))
    return mel


def network_input(
    mel: np.ndarray, means: np.ndarray, narrow: np.ndarray, rng: np.random.Generator
) -> torch.Tensor:
    """Normalised chunks with random band limits, contrast, and gaps in frequency."""
    chunks = np.empty_like(mel)
    for row, draw in enumerate(rng.random(len(mel))):
        top_hz = (
            NARROW_TOP_HZ if narrow[row] or draw < 0.06 else rng.uniform(5000, 7600) if draw < 0.2 else 8000
        )
        chunks[row] = normalised(mel[row], means[row], top_hz) * rng.uniform(0.88, 1.12)
        if rng.random() < 0.5:
            low = rng.integers(len(MELS_HZ))
            chunks[row, :, low : low + rng.integers(1, 7)] = 0
    return torch.from_numpy(chunks)
