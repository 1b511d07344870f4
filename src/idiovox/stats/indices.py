"""Indices that compare two spectra in dB (Harmegnies, Landercy and Bruyninckx).

Each takes arrays of shape (..., lines) that broadcast, and gives one value per pair of rows.
``lines`` picks a band, as a slice or a mask. A line that is NaN in either spectrum is left out.
"""

import numpy as np
from numpy.typing import ArrayLike

type Lines = slice | np.ndarray
ALL_LINES = slice(None)


def _shared(a: ArrayLike, b: ArrayLike, lines: Lines) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both spectra with zeros on the lines left out, and the mask of the lines kept."""
    first, second = np.asarray(a, float), np.asarray(b, float)
    band = np.zeros(first.shape[-1], bool)
    band[lines] = True
    kept = band & ~np.isnan(first) & ~np.isnan(second)
    return np.where(kept, first, 0), np.where(kept, second, 0), kept


def _centred(levels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    return (levels - levels.mean(axis=-1, keepdims=True, where=kept)) * kept


def sddd(a: ArrayLike, b: ArrayLike, *, lines: Lines = ALL_LINES) -> np.ndarray:
    """The standard deviation of the differences, in dB (formula 3, over k lines and not k - 1)."""
    first, second, kept = _shared(a, b, lines)
    return (first - second).std(axis=-1, where=kept)


def correlation(a: ArrayLike, b: ArrayLike, *, lines: Lines = ALL_LINES) -> np.ndarray:
    """The Bravais-Pearson coefficient R (formula 2). It is NaN where a spectrum is flat."""
    first, second, kept = _shared(a, b, lines)
    first, second = _centred(first, kept), _centred(second, kept)
    with np.errstate(invalid="ignore"):
        r = np.vecdot(first, second) / np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))
    return np.clip(r, -1, 1)


def band_shares(a: ArrayLike, b: ArrayLike, starts: ArrayLike, *, lines: Lines = ALL_LINES) -> np.ndarray:
    """Each band's part of SDDD², in dB², shape (..., bands).

    ``starts`` holds each band's first line, rising from 0. The parts add up to SDDD² exactly.
    """
    first, second, kept = _shared(a, b, lines)
    squares = _centred(first - second, kept) ** 2 / kept.sum(axis=-1, keepdims=True)
    return np.add.reduceat(squares, np.asarray(starts), axis=-1)
