"""One short-term spectrum for each phone token, in the representations of Bonastre and Méloni.

A token is the 32 ms at its middle, at 16 kHz, pre-emphasised, without offset and under a Hamming window.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from idiovox.dsp.lpc import autocorrelation, levinson, lpc_power
from idiovox.errors import InputError

RATE_HZ = 16_000
FRAME = 512
SPECTRA = ("fft", "lpc14", "lpc21")
SCALES = ("mel24", "linear128")
MAX_ORDER = 99

_PRE_EMPHASIS = 0.97
_FLOOR = 1e-10  # of the strongest channel, so that gain never changes the shape


def lpc_order(spectrum: str) -> int:
    """The order in a name such as ``lpc14``, and 0 for ``fft``."""
    if not re.fullmatch(r"fft|lpc[1-9][0-9]?", spectrum):
        raise InputError(f"There is no spectrum '{spectrum}'. Choose fft, or lpc1 to lpc{MAX_ORDER}.")
    return int(spectrum[3:] or 0)


@cache
def channels(scale: str) -> tuple[np.ndarray, np.ndarray]:
    """A scale's centres in Hz, and the matrix (FFT lines, channels) of triangles that average power."""
    if scale not in SCALES:
        raise InputError(f"There is no scale '{scale}'. Choose from {', '.join(SCALES)}.")
    if scale == "mel24":
        corners_hz = 700 * np.expm1(np.linspace(0, np.log1p(RATE_HZ / 2 / 700), 26))
    else:
        corners_hz = (np.arange(130) - 0.5) * RATE_HZ / 2 / 128
    lines_hz = np.fft.rfftfreq(FRAME, 1 / RATE_HZ)
    triangles = np.column_stack(
        [np.interp(lines_hz, corners_hz, tip) for tip in np.eye(len(corners_hz))[1:-1]]
    )
    return corners_hz[1:-1], triangles / triangles.sum(axis=0)


def token_frames(blocks: Iterable[np.ndarray], middles_s: ArrayLike) -> np.ndarray:
    """The windowed frames, (tokens, 512), around these times in a stream of 16 kHz blocks.

    Past either end of the stream there is silence.
    """
    first = np.round(np.asarray(middles_s, float) * RATE_HZ).astype(int) - FRAME // 2 - 1
    raw, offset = np.zeros((len(first), FRAME + 1)), 0
    for block in blocks:
        starts = first - offset
        for token in np.flatnonzero((starts > -FRAME - 1) & (starts < len(block))):
            start = starts[token]
            piece = block[max(start, 0) : start + FRAME + 1]
            raw[token, max(-start, 0) :][: len(piece)] = piece
        offset += len(block)
    frames, window = raw[:, 1:] - _PRE_EMPHASIS * raw[:, :-1], np.hamming(FRAME)
    return (frames - (frames @ window / window.sum())[:, None]) * window


def frame_spectra(
    frames: np.ndarray, *, spectra: Sequence[str] = SPECTRA, scales: Sequence[str] = SCALES
) -> dict[tuple[str, str], np.ndarray]:
    """Levels in dB, (tokens, channels), under each (spectrum, scale). A silent frame's are NaN."""
    lags = autocorrelation(frames, max(map(lpc_order, spectra)))
    levels_db = {}
    for spectrum in spectra:
        if order := lpc_order(spectrum):
            power = lpc_power(*levinson(lags[:, : order + 1]), FRAME)
        else:
            lines = np.fft.rfft(frames)
            power = lines.real**2 + lines.imag**2
        for scale in scales:
            pooled = power @ channels(scale)[1]
            floor = _FLOOR * pooled.max(axis=1, keepdims=True)
            pooled = np.maximum(pooled, np.where(floor > 0, floor, np.nan))
            levels_db[spectrum, scale] = 10 * np.log10(pooled.astype(np.float32))
    return levels_db
