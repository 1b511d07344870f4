"""Linear prediction by the autocorrelation method, for many frames at once."""

import numpy as np

_NOISE_FLOOR = 1e-9  # of the frame's power; keeps the filter stable on pure tones


def autocorrelation(frames: np.ndarray, order: int) -> np.ndarray:
    """Lags 0 to ``order`` of windowed frames (..., n), shape (..., order + 1)."""
    frames = np.asarray(frames, float)
    n = frames.shape[-1]
    lags = [np.vecdot(frames[..., lag:], frames[..., : max(n - lag, 0)]) for lag in range(order + 1)]
    return np.stack(lags, axis=-1)


def levinson(lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve for the predictor of autocorrelations (..., order + 1).

    Returns:
        The coefficients 1, a₁ … aₚ of A(z), in the same shape, and the energy of the prediction
        error, shape (...). A silent frame gives A(z) = 1.
    """
    r = np.ascontiguousarray(np.moveaxis(lags, -1, 0), float)
    a = np.zeros_like(r)
    a[0] = 1
    error = r[0] * (1 + _NOISE_FLOOR)
    for step in range(1, len(r)):
        residue = np.einsum("i...,i...->...", a[:step], r[step:0:-1])
        reflection = np.clip(-residue / np.where(error > 0, error, np.inf), -1, 1)
        a[1 : step + 1] += reflection * a[step - 1 :: -1]
        error = error * (1 - reflection**2)
    return np.moveaxis(a, 0, -1), error


def lpc(frames: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """The predictor of windowed frames (..., n), as `levinson` gives it."""
    return levinson(autocorrelation(frames, order))


def lpc_power(coefficients: np.ndarray, error: np.ndarray, n_fft: int) -> np.ndarray:
    """The model's power spectrum, (..., n_fft // 2 + 1), on the scale of the frame's own |FFT|²."""
    response = np.fft.rfft(coefficients, n_fft)
    return np.asarray(error)[..., None] / (response.real**2 + response.imag**2)
