"""Fundamental frequency by autocorrelation and a best path, after Boersma (1993), on the low band only.

The spectrum is flattened first. Without that, a harmonic under the first formant often passes for the
fundamental in telephone speech.
"""

import functools

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

HOP_S = 0.01
FLOOR_HZ = 60.0
CEILING_HZ = 600.0

_RATE_HZ = 3200  # the harmonics below 1.4 kHz fix the period, also where the fundamental is missing
_HOP = round(HOP_S * _RATE_HZ)
_WINDOW = round(3 * _RATE_HZ / FLOOR_HZ)
_LAG_RATE_HZ = 6000
_LAGS = np.arange(round(_LAG_RATE_HZ / CEILING_HZ) - 1, round(_LAG_RATE_HZ / FLOOR_HZ) + 2)
_CANDIDATES = 4
_BATCH = 512  # frames whose working arrays fit in the processor's cache

# The path's scores, in units of correlation.
_VOICING = 0.37
_SILENCE = 0.03  # amplitude, as a share of the loudest tenth of a second
_OCTAVE_COST = 0.015
_JUMP_COST = 0.6
_SWITCH_COST = 0.14


def f0_track(samples: np.ndarray, rate_hz: float) -> np.ndarray:
    """F0 in Hz, between 60 and 600, every 10 ms; NaN where the sound is unvoiced or silent.

    Args:
        samples: Mono audio of shape (n,), at any gain.
        rate_hz: Its sample rate.

    Returns:
        One value for each whole 10 ms. Frame i is centred on (i + 0.5) * 10 ms.
    """
    frames = centred_frames(samples, rate_hz, to_hz=_RATE_HZ, length=_WINDOW)
    if not len(frames):
        return np.empty(0)
    batches = [_candidates(frames[start : start + _BATCH]) for start in range(0, len(frames), _BATCH)]
    f0_hz, strength, amplitude = (np.concatenate(part, axis=-1) for part in zip(*batches, strict=True))
    loud = np.sort(amplitude)[-10:][0] or 1
    unvoiced = _VOICING + np.maximum(0, 2 - amplitude / loud * ((1 + _VOICING) / _SILENCE))

    octaves = np.log2(f0_hz)
    gain = np.full((_CANDIDATES + 1, _CANDIDATES + 1, len(frames)), -_SWITCH_COST, np.float32)
    gain[-1, -1] = 0
    gain[:-1, :-1, 1:] = -_JUMP_COST * np.abs(octaves[:, None, :-1] - octaves[None, :, 1:])
    gain[:, :, 0] = 0
    gain += np.vstack([strength, unvoiced])
    choices = np.vstack([f0_hz, np.full(len(frames), np.nan)])
    return choices[best_path(gain)[1:], np.arange(len(frames))]


def centred_frames(samples: np.ndarray, rate_hz: float, *, to_hz: int, length: int) -> np.ndarray:
    """A float32 view (frames, length) of the audio resampled to ``to_hz``, a row for each whole 10 ms."""
    count, hop = int(len(samples) * round(1 / HOP_S) // rate_hz), round(HOP_S * to_hz)
    resampled = np.asarray(samples, np.float32)
    if rate_hz != to_hz:
        resampled = soxr.resample(resampled, rate_hz, to_hz, quality="MQ")
    padded = np.pad(resampled, ((length - hop) // 2, length))
    return sliding_window_view(padded, length)[::hop][:count]


def best_path(gain: np.ndarray) -> np.ndarray:
    """The n + 1 states with the greatest total, where ``gain[a, b, t]`` is for going from a to b at step t.

    This is Viterbi's answer, found by joining steps in pairs, so that NumPy makes log n passes and not n.
    """
    steps = gain.shape[2]
    if steps == 1:
        return np.array(np.unravel_index(gain.argmax(), gain.shape)[:2])
    if steps % 2:
        gain = np.concatenate([gain, np.zeros_like(gain[..., :1])], axis=2)
    first, second = gain[..., ::2].copy(), gain[..., 1::2].copy()
    joined = (first[:, :, None] + second[None]).max(axis=1)
    path = np.empty(gain.shape[2] + 1, int)
    path[::2] = ends = best_path(joined - joined.max(axis=(0, 1)))
    pairs = np.arange(len(ends) - 1)
    path[1::2] = (first[ends[:-1], :, pairs] + second[:, ends[1:], pairs].T).argmax(axis=1)
    return path[: steps + 1]


def _candidates(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best peaks' frequencies and strengths, (candidates, frames), and each frame's amplitude."""
    to_spectrum, to_envelope, to_lags, octave_bonus = _transforms()
    spectrum = np.square(to_spectrum @ np.ascontiguousarray(frames).T)
    power = spectrum[: len(spectrum) // 2] + spectrum[len(spectrum) // 2 :]
    energy = power.sum(axis=0)
    power /= to_envelope @ power + 1e-30
    correlation = (power / (power.sum(axis=0) + 1e-30)).T @ to_lags
    flat, width = correlation.ravel(), len(_LAGS)
    is_peak = np.zeros(correlation.shape, bool)
    is_peak.ravel()[1:-1] = (flat[1:-1] > flat[:-2]) & (flat[1:-1] >= flat[2:])
    is_peak[:, [0, -1]] = False
    merit = (correlation + octave_bonus) * is_peak
    rows = np.arange(len(frames)) * width
    best = np.empty((_CANDIDATES, len(frames)), int)
    for found in best:
        found[:] = rows + merit.argmax(axis=1)
        merit.ravel()[found] = 0
    real = is_peak.ravel()[best]
    before, peak, after = flat[best - 1], flat[best], flat[best + 1]
    shift = real * (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)
    f0_hz = _LAG_RATE_HZ / ((best - rows + _LAGS[0]).astype(np.float32) + shift)
    height = peak + (after - before) * shift / 4
    height = np.minimum(height, 1 / np.maximum(height, 1))  # above 1 is an artefact of the window
    strength = np.where(real, height - _OCTAVE_COST * np.log2(CEILING_HZ / f0_hz), -9)
    return f0_hz, strength, np.sqrt(energy)


@functools.cache
def _transforms() -> tuple[np.ndarray, ...]:
    """Matrices from a frame to its spectrum, and from power to its envelope and to its correlation."""
    lines_hz = np.arange(45, 1400, 15)
    window = np.hanning(_WINDOW + 2)[1:-1]
    phase = 2 * np.pi * np.outer(lines_hz, np.arange(_WINDOW)) / _RATE_HZ
    taper = np.clip((1400 - lines_hz) / 400, 0, 1)[:, None] ** 0.5
    to_spectrum = np.vstack([np.cos(phase) * taper, np.sin(phase) * taper]) * window
    near = np.exp(-0.5 * ((lines_hz[:, None] - lines_hz) / 100) ** 2)
    to_envelope = near / near.sum(axis=1, keepdims=True) + 0.1 / len(lines_hz)  # the floor keeps noise down
    lags_s = _LAGS / _LAG_RATE_HZ
    own = np.correlate(window, window, "full")[_WINDOW - 1 :]
    own = np.interp(lags_s * _RATE_HZ, np.arange(_WINDOW), own / own[0])
    to_lags = np.cos(2 * np.pi * np.outer(lines_hz, lags_s)) / own  # less the window's own correlation
    octave_bonus = 3 * _OCTAVE_COST * np.log2(lags_s[-1] / lags_s)  # keeps the period among its multiples
    return tuple(array.astype(np.float32) for array in (to_spectrum, to_envelope, to_lags, octave_bonus))
