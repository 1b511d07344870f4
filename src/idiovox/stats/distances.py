"""The family of distances between token spectra in section 3 of Bonastre and Méloni.

The paper names the ingredients and gives no formula, so these are a reconstruction. Each `Recipe`
is the root of a weighted sum of mean squares of e, the difference of two spectra in dB:

    bands      e in each band between `BAND_EDGES_HZ`; equal weights give the plain distance
    ripples    e's cosine components in each group between `RIPPLE_EDGES`. The first is the spectrum's
               tilt, so a low weight there carries level adjustment on to the slope
    formants   e where the reference stands above its local average, from 200 to 3,500 Hz
    peaks      the same from 2,000 Hz up: the paper's remote peaks of energy
    worst      e in the quarter of the channels where it is largest
    threshold  the excess of |e| over a tolerance that rises from 1 dB at 0 Hz to 5 dB at 8 kHz
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

BAND_EDGES_HZ = (300, 1000, 2000, 3500, 5500)
RIPPLE_EDGES = (2, 3, 5, 8, 13)  # half cycles across the channels

_FORMANTS_HZ, _PEAKS_HZ = (200, 3500), (2000, np.inf)
_LOCAL_HZ = 400  # the standard deviation of the window that takes a local average
_CHUNK_VALUES = 1 << 16  # per step, to stay in the processor's cache
_BLOCK_PAIRS = 1 << 20


@dataclass(frozen=True)
class Recipe:
    """The weight of each ingredient, none negative. With ``adjust_level``, spectra first lose their mean."""

    bands: tuple[float, ...] = (0.0,) * 6
    ripples: tuple[float, ...] = (0.0,) * 6
    formants: float = 0.0
    peaks: float = 0.0
    worst: float = 0.0
    threshold: float = 0.0
    adjust_level: bool = True


RECIPES = {
    "unadjusted": Recipe(bands=(1.0,) * 6, adjust_level=False),
    "level": Recipe(bands=(1.0,) * 6),
    "formants": Recipe(formants=1),
    "peaks": Recipe(peaks=1),
    "worst": Recipe(worst=1),
    "threshold": Recipe(threshold=1),
}


class SpectrumSet:
    """Spectra of shape (tokens, channels) in dB, any of which can be a test or a reference.

    A pair is measured by its reference's recipe: ``recipes[kinds[reference]]``.
    """

    def __init__(
        self, spectra: np.ndarray, centres_hz: np.ndarray, recipes: Sequence[Recipe], kinds: np.ndarray
    ) -> None:
        levels = np.asarray(spectra, float)
        centred = levels - levels.mean(axis=1, keepdims=True)
        self._levels = (centred if recipes[0].adjust_level else levels).astype(np.float32)
        table = np.array(
            [(*r.bands, *r.ripples, r.formants, r.peaks, r.worst, r.threshold) for r in recipes], np.float32
        )
        formants, peaks, self._worst, self._threshold = table[kinds, -4:].T
        bands = table[:, np.searchsorted(BAND_EDGES_HZ, centres_hz, "right")] / len(centres_hz)
        window = np.exp(-0.5 * ((centres_hz[:, None] - centres_hz) / _LOCAL_HZ) ** 2)
        raised = centred > centred @ (window / window.sum(axis=0))
        self._weights = bands[kinds]
        for weight, (low_hz, high_hz) in ((formants, _FORMANTS_HZ), (peaks, _PEAKS_HZ)):
            region = (low_hz <= centres_hz) & (centres_hz <= high_hz)
            picked = raised & region
            picked[~picked.any(axis=1)] = region  # with no peak there, the whole region counts
            self._weights += picked * (weight / np.maximum(picked.sum(axis=1), 1))[:, None]
        self._channels = count = len(centres_hz)
        if table[:, 6:12].any():  # the components follow the channels, as further columns
            ripples = table[:, 6 + np.searchsorted(RIPPLE_EDGES, np.arange(count), "right")] / count
            self._levels = np.hstack([self._levels, fft.dct(self._levels, norm="ortho")])
            self._weights = np.hstack([self._weights, ripples[kinds]])
        self._tolerance_db = (1 + centres_hz / 2000).astype(np.float32)

    def between(self, tests: np.ndarray, references: np.ndarray) -> np.ndarray:
        """The distance in dB of each pair of token numbers; all three have shape (pairs,)."""
        squares, step = np.empty(len(tests), np.float32), _CHUNK_VALUES // self._levels.shape[1]
        for at in range(0, len(tests), step):
            squares[at : at + step] = self._squares(tests[at : at + step], references[at : at + step])
        return np.sqrt(squares)

    def nearest(self, tests: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Each test's smallest distance to any of the references, shape (tests,).

        A matrix product gives a lower bound for every pair, and only the pairs that it cannot rule out
        are measured. The result is that of measuring them all.
        """
        levels = self._levels[references].astype(float)
        # The worst channels' mean square is never below that of all channels, which the components share.
        weights = self._weights[references] + self._worst[references, None] / levels.shape[1]
        terms = np.column_stack([weights, -2 * weights * levels, np.vecdot(weights, levels**2)]).T
        smallest, step = np.empty(len(tests), np.float32), max(1, _BLOCK_PAIRS // len(references))
        for at in range(0, len(tests), step):
            block = tests[at : at + step]
            x = self._levels[block].astype(float)
            bounds = np.column_stack([x**2, x, np.ones(len(x))]) @ terms
            likeliest = bounds.argmin(axis=1)
            best = self.between(block, references[likeliest])
            bounds[np.arange(len(block)), likeliest] = np.inf
            rows, columns = np.nonzero(bounds < 1.0001 * best[:, None] ** 2)
            np.minimum.at(best, rows, self.between(block[rows], references[columns]))
            smallest[at : at + step] = best
        return smallest

    def _squares(self, tests: np.ndarray, references: np.ndarray) -> np.ndarray:
        gaps = np.abs(self._levels[tests] - self._levels[references])
        squares, channels = gaps * gaps, self._channels
        total = np.einsum("ij,ij->i", squares, self._weights[references])
        gaps, squares = gaps[:, :channels], squares[:, :channels]
        if (weight := self._worst[references]).any():
            count = max(1, channels // 4)
            squares.sort(axis=1)
            total += weight * np.einsum("ij->i", squares[:, -count:]) / count
        if (weight := self._threshold[references]).any():
            excess = np.maximum(gaps - self._tolerance_db, 0)
            total += weight * np.einsum("ij,ij->i", excess, excess) / channels
        return total
