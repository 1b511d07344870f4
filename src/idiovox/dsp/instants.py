"""Measurements at given instants of mono audio, with Praat's windows. Times count from the first sample."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idiovox.dsp.features import power_spectra
from idiovox.dsp.formants import EMPHASIS_HZ, WINDOW_S, gaussian_window
from idiovox.dsp.lpc import levinson
from idiovox.dsp.pitch import HOP_S

MARGIN_S = 0.04
"""The audio that must lie on each side of every instant."""
MOMENTS_WINDOW_S = 0.04

_INTENSITY_WINDOW_S = 0.064  # Praat's, for its pitch floor of 100 Hz
_HEARING_THRESHOLD = 2e-5  # Praat takes full scale for 1 Pa
_LEAST_FRICATIVE_S = 0.005


def _frames(samples: np.ndarray, rate_hz: float, times_s: np.ndarray, window_s: float) -> np.ndarray:
    length = round(window_s * rate_hz)
    return sliding_window_view(samples, length)[np.round(times_s * rate_hz - length / 2).astype(int)]


def f0_at(track_hz: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """Between two voiced frames of an `f0_track` a straight line, and elsewhere the nearer frame's value."""
    track_hz, places = np.pad(track_hz, (1, 3), constant_values=np.nan), times_s / HOP_S + 0.5
    before, share = places.astype(int), places % 1
    line = track_hz[before] * (1 - share) + track_hz[before + 1] * share
    return np.where(np.isnan(line), track_hz[before + (share >= 0.5)], line)


def intensity_at(samples: np.ndarray, rate_hz: float, times_s: np.ndarray) -> np.ndarray:
    """In dB on Praat's scale, where a full-scale sine has 91; NaN in digital silence."""
    frames = _frames(samples, rate_hz, times_s, _INTENSITY_WINDOW_S)
    power = np.square(frames, out=frames) @ _kaiser(frames.shape[1])
    return 10 * np.log10(np.where(power > 0, power, np.nan) / _HEARING_THRESHOLD**2)


@functools.lru_cache(maxsize=8)
def _kaiser(length: int) -> np.ndarray:
    window = np.kaiser(length, 2 * np.pi**2 + 0.5)
    return (window / window.sum()).astype(np.float32)


def predictors_at(
    samples: np.ndarray, rate_hz: float, times_s: np.ndarray, settings: tuple[tuple[float, int], ...]
) -> np.ndarray:
    """Predictors for `resonances`, (times, settings, most coefficients), under each (ceiling in Hz, formants).

    The autocorrelation is taken from the spectrum below the ceiling (Makhoul's selective linear prediction).
    That equals resampling, and one transform serves every ceiling.
    """
    frames = _frames(samples, rate_hz, times_s, WINDOW_S)
    frames *= gaussian_window(frames.shape[1]).astype(np.float32)
    to_lags = _to_lags(frames.shape[1], rate_hz, settings)
    lags = np.tensordot(power_spectra(frames)[:, : len(to_lags)].astype(float), to_lags, 1)
    predictors, orders = np.zeros(lags.shape, np.float32), np.array([2 * count for _, count in settings])
    for order in set(orders):
        predictors[:, orders == order, : order + 1] = levinson(lags[:, orders == order, : order + 1])[0]
    return predictors


@functools.lru_cache(maxsize=32)
def _to_lags(length: int, rate_hz: float, settings: tuple[tuple[float, int], ...]) -> np.ndarray:
    """(lines, settings, lags) from a power spectrum to the autocorrelation of its pre-emphasised lower part."""
    ceilings_hz, step_hz = np.array([ceiling_hz for ceiling_hz, _ in settings]), rate_hz / length
    lines_hz = np.fft.rfftfreq(length, 1 / rate_hz)[: int(ceilings_hz.max() / step_hz) + 2, None]
    shares = np.clip((ceilings_hz - lines_hz) / step_hz + 0.5, 0, 1) * np.where(lines_hz, 1, 0.5)
    angles, emphasis = np.pi * lines_hz / ceilings_hz, np.exp(-np.pi * EMPHASIS_HZ / ceilings_hz)
    weights = shares * (1 + emphasis**2 - 2 * emphasis * np.cos(angles))
    return weights[..., None] * np.cos(angles[..., None] * np.arange(2 * max(n for _, n in settings) + 1))


def moments_at(
    samples: np.ndarray,
    rate_hz: float,
    times_s: np.ndarray,
    lengths_s: np.ndarray,
    band_hz: tuple[float, float],
) -> np.ndarray:
    """(times, 4): the power spectrum's centre of gravity and standard deviation in Hz, skewness and excess kurtosis.

    Each is under a Hamming window of `MOMENTS_WINDOW_S`, or of its own length if that is less.
    """
    frames = _frames(samples, rate_hz, times_s, MOMENTS_WINDOW_S)
    offsets_s = (np.arange(frames.shape[1], dtype=np.float32) + 0.5 - frames.shape[1] / 2) / rate_hz
    phases = offsets_s / lengths_s.clip(_LEAST_FRICATIVE_S, MOMENTS_WINDOW_S).astype(np.float32)[:, None]
    frames *= (0.54 + 0.46 * np.cos(2 * np.pi * phases)) * (np.abs(phases) <= 0.5)
    lines_hz = np.fft.rfftfreq(frames.shape[1], 1 / rate_hz)
    inside = (lines_hz >= band_hz[0]) & (lines_hz <= band_hz[1])
    power, lines_hz = power_spectra(frames)[:, inside] * np.where(lines_hz[inside], 1, 0.5), lines_hz[inside]
    total = power.sum(axis=1)
    power /= np.where((total > 0) & (lengths_s >= _LEAST_FRICATIVE_S), total, np.nan)[:, None]
    centre_hz = power @ lines_hz if inside.sum() > 1 else np.full(len(power), np.nan)
    gaps_hz, central = lines_hz - centre_hz[:, None], []
    power *= gaps_hz
    for _ in range(3):
        power *= gaps_hz
        central.append(power.sum(axis=1))
    variance = np.where(central[0] > 0, central[0], np.nan)
    return np.column_stack(
        [centre_hz, variance**0.5, central[1] / variance**1.5, central[2] / variance**2 - 3]
    )
