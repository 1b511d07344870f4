"""Formant frequencies from the roots of a linear predictor, with Praat's usual settings."""

import numpy as np

from idiovox.dsp.lpc import lpc
from idiovox.dsp.pitch import centred_frames

FORMANTS = 4
WINDOW_S = 0.05  # Gaussian, so as sharp as a Hamming window of 25 ms
EMPHASIS_HZ = 50

_EDGE_HZ = 50  # roots this near to 0 Hz or to the ceiling shape the slope and are no formants
_SPACING_HZ = 1100  # the model has room for one formant in each such band
_BATCH = 256


def formant_track(
    samples: np.ndarray, rate_hz: float, *, ceiling_hz: float = 5500, frames: np.ndarray | None = None
) -> np.ndarray:
    """F1 to F4 in Hz, shape (frames, 4), on the 10 ms frames of `f0_track`; NaN where there are fewer.

    Args:
        samples: Mono audio of shape (n,).
        ceiling_hz: The top of the band to model, lowered to half the rate. For audio that was once
            narrower, give its real bandwidth. Compare only values that had the same ceiling.
        frames: Indices or a mask of the frames to measure, such as the vowels'; all if None.
    """
    to_hz = 100 * int(min(2 * ceiling_hz, rate_hz) // 100)
    length, order = round(WINDOW_S * to_hz), 2 * max(2, round(to_hz / 2 / _SPACING_HZ))
    rows = centred_frames(_cut_off(samples, rate_hz, to_hz), to_hz, to_hz=to_hz, length=length + 1)
    chosen = np.arange(len(rows))[slice(None) if frames is None else frames]
    window = gaussian_window(length)
    emphasis = np.float32(np.exp(-2 * np.pi * EMPHASIS_HZ / to_hz))
    coefficients = np.empty((len(chosen), order + 1))
    for start in range(0, len(chosen), _BATCH):
        batch = rows[chosen[start : start + _BATCH]]
        coefficients[start : start + _BATCH] = lpc((batch[:, 1:] - emphasis * batch[:, :-1]) * window, order)[
            0
        ]

    return resonances(coefficients, to_hz / 2)[0][:, :FORMANTS]


def resonances(coefficients: np.ndarray, ceiling_hz: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rising frequencies and the bandwidths, each (n, order) in Hz, of predictors (n, order + 1); then NaN.

    ``ceiling_hz`` is one for all, or has shape (n, 1).
    """
    poles = np.full((len(coefficients), coefficients.shape[1] - 1), np.nan, complex)
    sounding = coefficients[:, 1:].any(axis=1)
    poles[sounding] = roots(coefficients[sounding])
    found_hz = np.angle(poles) * (2 * ceiling_hz) / (2 * np.pi)
    found_hz[(found_hz < _EDGE_HZ) | (found_hz > ceiling_hz - _EDGE_HZ)] = np.nan
    widths_hz = np.where(np.isnan(found_hz), np.nan, -np.log(np.abs(poles)) * 2 * ceiling_hz / np.pi)
    rising = np.argsort(found_hz, axis=1)
    return np.take_along_axis(found_hz, rising, 1), np.take_along_axis(widths_hz, rising, 1)


def gaussian_window(length: int) -> np.ndarray:
    return np.exp(-48 * ((np.arange(length) + 0.5) / length - 0.5) ** 2)


def _cut_off(samples: np.ndarray, rate_hz: float, to_hz: int) -> np.ndarray:
    """Resampled with no slope below the ceiling, on which the predictor would spend a pair of its roots."""
    if rate_hz == to_hz:
        return samples
    whole_s = int(len(samples) / rate_hz)
    step = 1 << max(whole_s.bit_length() - 3, 0)
    seconds = (whole_s // step + 1) * step  # as SciPy's next_fast_len, without its slow import
    spectrum = np.fft.rfft(np.asarray(samples, np.float32), round(seconds * rate_hz), norm="ortho")
    return np.fft.irfft(spectrum, seconds * to_hz, norm="ortho")[: int(len(samples) * to_hz // rate_hz)]


def roots(coefficients: np.ndarray) -> np.ndarray:
    """The roots (n, order) of stable predictors (n, order + 1); NaN for a rare one that does not settle.

    Weierstrass's iteration runs on all frames at once, which is several times as fast as eigenvalues.
    """
    order = coefficients.shape[1] - 1
    result = np.full((order, len(coefficients)), np.nan, complex)
    left, terms = np.arange(len(coefficients)), np.ascontiguousarray(coefficients.T[1:], complex)
    start = 0.9 * np.exp(
        2j * np.pi * (np.arange(order) + 0.4) / order
    )  # off the symmetry, to reach real roots
    guesses = np.repeat(start[:, None], len(left), axis=1)
    for _ in range(100):
        step, spread = guesses + terms[0], np.ones_like(guesses)
        for index in range(1, order):
            step *= guesses
            step += terms[index]
            gaps = guesses[index:] - guesses[:-index]
            spread[index:] *= gaps
            spread[:-index] *= -gaps
        step /= spread
        guesses -= step
        settled = np.abs(step).max(axis=0) < 1e-3  # the error that is left is about the square of this
        if settled.any():
            result[:, left[settled]] = guesses[:, settled]
            left, terms, guesses = (part.compress(~settled, axis=-1) for part in (left, terms, guesses))
        if not len(left):
            break
    return result.T
