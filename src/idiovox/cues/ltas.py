"""The long-term spectra's SDDD and R (Harmegnies, Landercy and Bruyninckx), over the band that both share."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from idiovox.cues.base import Cue, Measurement, Model, Population, row_dots
from idiovox.cues.source import Source
from idiovox.dsp.ltas import LINES_HZ, band_lines
from idiovox.dsp.quality import TELEPHONE_BAND_HZ
from idiovox.stats.indices import band_shares

_EDGES_HZ = (0, 300, 600, 1000, 1500, 2000, 2700, 3400, 5000)
_LINES = len(LINES_HZ)
_FIRST_PAIR = (np.zeros(1, int),) * 2


@dataclass(frozen=True)
class BandShare:
    """A band's share of SDDD², from 0 to 1."""

    low_hz: float
    high_hz: float
    share: float


@dataclass(frozen=True, eq=False)
class LtasComparison:
    """Both spectra over the shared band, each in dB from its own mean, and how they differ."""

    sddd_db: float
    r: float
    band_hz: tuple[float, float]
    bands: tuple[BandShare, ...]
    frequencies_hz: np.ndarray
    known_db: np.ndarray
    questioned_db: np.ndarray


class LtasCue(Cue):
    name = "ltas"
    parts = tuple(f"{low}–{high} Hz" for low, high in pairwise(_EDGES_HZ))

    def measure(self, source: Source) -> Measurement:
        sound = source.speech.sound
        levels_db = np.where((sound.spectrogram.bandwidth_hz or 0) >= LINES_HZ, sound.ltas.result(), np.nan)
        return Measurement(np.array([source.speech.speech_s], np.float32), levels_db[None].astype(np.float32))

    def fit(self, population: Population, pairing: str, base: Model | None) -> Model:
        lines = slice(0, _LINES) if pairing == "wide" else band_lines(*TELEPHONE_BAND_HZ)
        return {"lines": np.array([lines.start, lines.stop], np.float32)}

    def vectors(self, measured: Measurement, model: Model, *, narrow: bool) -> np.ndarray:
        """Levels, their running sums and those of their squares, and the number of lines.

        With these, a pair over any shared band costs one dot product.
        """
        first, stop = model["lines"].astype(int)
        levels = np.full((len(measured.values), _LINES), np.nan)
        levels[:, : stop - first] = measured.values[:, 0, first:stop]
        counts = np.sum(~np.isnan(levels), axis=1)
        levels = np.nan_to_num(levels - np.nanmean(levels, axis=1, keepdims=True))
        return np.column_stack([levels, levels.cumsum(1), np.square(levels).cumsum(1), counts]).astype(
            np.float32
        )

    def indices(
        self, a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """SDDD in dB and R, for each pair of rows."""
        count = np.minimum(a[rows_a, -1], b[rows_b, -1]).astype(int)
        (mean_a, square_a), (mean_b, square_b) = (
            [side[rows, start + count - 1] / count for start in (_LINES, 2 * _LINES)]
            for side, rows in ((a, rows_a), (b, rows_b))
        )
        variance_a, variance_b = square_a - mean_a**2, square_b - mean_b**2
        covariance = row_dots(a[:, :_LINES], rows_a, b[:, :_LINES], rows_b) / count - mean_a * mean_b
        sddd_db = np.sqrt(np.maximum(variance_a + variance_b - 2 * covariance, 0))
        return sddd_db, np.clip(covariance / np.sqrt(variance_a * variance_b), -1, 1)

    def scores(
        self, a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, model: Model
    ) -> np.ndarray:
        return _score(self.indices(a, rows_a, b, rows_b)[0])

    def compared(self, sides: tuple[Measurement, Measurement], model: Model) -> LtasComparison:
        a, b = (self.vectors(side[None], model, narrow=False) for side in sides)
        (sddd_db,), (r,) = self.indices(a, _FIRST_PAIR[0], b, _FIRST_PAIR[1])
        count = int(min(a[0, -1], b[0, -1]))
        hz = LINES_HZ[int(model["lines"][0]) :][:count]
        known_db, questioned_db = (side[0, :count] - side[0, :count].mean() for side in (a, b))
        edges = [float(hz[0]), *(edge for edge in _EDGES_HZ if hz[0] < edge < hz[-1]), float(hz[-1])]
        squares = band_shares(known_db, questioned_db, np.searchsorted(hz, edges[:-1]))
        bands = tuple(
            map(BandShare, edges[:-1], edges[1:], (squares / max(squares.sum(), 1e-12)).tolist(), strict=True)
        )
        return LtasComparison(
            float(sddd_db), float(r), (edges[0], edges[-1]), bands, hz, known_db, questioned_db
        )

    def explain(
        self, sides: tuple[Measurement, Measurement], model: Model, narrow: tuple[bool, bool]
    ) -> tuple[np.ndarray, np.ndarray]:
        compared, shares = self.compared(sides, model), np.zeros(len(self.parts))
        for band in compared.bands:
            shares[np.searchsorted(_EDGES_HZ, band.low_hz, "right") - 1] = band.share
        return shares * _score(np.array(compared.sddd_db)), shares


def _score(sddd_db: np.ndarray) -> np.ndarray:
    """Past 7 dB the channels differ, and the distance says no more about the speakers."""
    return -np.log(sddd_db.clip(2, 7))
