"""Each phone in a phonetician's figures, and where those lie in a population. They describe, and have no weight."""

from dataclasses import dataclass

import numpy as np

from idiovox.cues.base import Measurement, Model, Population
from idiovox.cues.cosine import band_name
from idiovox.cues.formants import vowel_formants
from idiovox.cues.source import Source
from idiovox.dsp.features import FRAME_S, MELS_HZ
from idiovox.dsp.quality import TELEPHONE_MELS, WIDEBAND_HZ
from idiovox.phones.inventory import UNIT_CLASS, UNITS

FIGURES = {"F1": "Hz", "F2": "Hz", "duration": "ms", "spectral centre": "Hz"}
_F1, _F2, _DURATION, _CENTRE = range(len(FIGURES))
_ABOVE_VOICING_HZ = 500
WHOLE_BAND_HZ = 7000
"""Wideband speech that ends below this has lost enough of a fricative to move its centre."""
_LEAST_TOKENS = 2
_LEAST_SPEAKERS = 15
_PERCENTILES = np.arange(1, 100, 2)


@dataclass(frozen=True)
class PhoneFigure:
    """One figure of one phone on both sides.

    A percentile, from 1 to 99, is among the population's speakers as recorded in that side's band. It is None
    if the system holds too few of them, and for the spectral centre of wideband speech short of `WHOLE_BAND_HZ`.
    """

    ipa: str
    figure: str
    unit: str
    known: float
    questioned: float
    known_percentile: int | None
    questioned_percentile: int | None


def measure_segments(source: Source) -> Measurement:
    """A cell for each of the `FIGURES` of each unit, with its logarithm and the number of tokens."""
    starts, ends, units = source.speech.phone_tokens
    tokens = np.bincount(units, minlength=len(UNITS))
    values = np.full((len(UNITS), len(FIGURES)), np.nan)
    for unit in np.flatnonzero(tokens >= _LEAST_TOKENS):
        first, stop = starts[units == unit], ends[units == unit]
        values[unit, _DURATION] = np.log(1000 * FRAME_S * (stop - first)).mean()
        if UNIT_CLASS[UNITS[unit]] == "fricative":
            values[unit, _CENTRE] = np.median(np.log(_centres_hz(source, (first + stop - 1) // 2)))
    for vowel in vowel_formants(source):
        values[UNITS.index(vowel.ipa), [_F1, _F2]] = np.log([vowel.f1_hz, vowel.f2_hz])
    counts = tokens[:, None] * ~np.isnan(values)
    return Measurement(
        counts.ravel().astype(np.float32), np.nan_to_num(values).reshape(-1, 1).astype(np.float32)
    )


def _centres_hz(source: Source, middles: np.ndarray) -> np.ndarray:
    """The centre of gravity of the power in the three frames around each of these.

    Narrowband speech is measured in the band that all telephones share, so that a line's edge does not move it.
    """
    spectrogram = source.speech.sound.spectrogram
    frames = (middles[:, None] + np.arange(-1, 2)).clip(0, len(spectrogram.mel) - 1)
    top_hz = spectrogram.bandwidth_hz or 0
    bands = (MELS_HZ >= _ABOVE_VOICING_HZ) & (top_hz >= MELS_HZ) & (TELEPHONE_MELS | (not spectrogram.narrow))
    power = np.exp(spectrogram.mel[frames][..., bands], dtype=float).sum(axis=1)
    return power @ MELS_HZ[bands] / power.sum(axis=1)


def fit_norms(population: Population) -> Model:
    """For each band, (cells, percentiles) of `measure_segments`; NaN where too few speakers have the cell."""
    measured, norms = population.measured, {}
    for narrow in (False, True):
        table = np.full((measured.counts.shape[1], len(_PERCENTILES)), np.nan, np.float32)
        for cell, found in enumerate(((measured.counts > 0) & (population.narrow == narrow)[:, None]).T):
            speakers = population.speakers[found]
            if len(set(speakers)) >= _LEAST_SPEAKERS:
                each_once = 1 / np.bincount(speakers)[speakers]
                table[cell] = np.percentile(
                    measured.values[found, cell, 0], _PERCENTILES, weights=each_once, method="inverted_cdf"
                )
        norms[band_name(narrow)] = table
    return norms


def phone_figures(
    sides: tuple[Measurement, Measurement], norms: Model, bandwidths_hz: tuple[float, float]
) -> tuple[PhoneFigure, ...]:
    """The figures that both sides have. ``norms`` may be empty."""
    found = []
    for cell in np.flatnonzero(np.minimum(*(side.counts for side in sides))):
        unit, figure = divmod(cell, len(FIGURES))
        name = list(FIGURES)[figure]
        known, questioned = (float(side.values[cell, 0]) for side in sides)
        found.append(
            PhoneFigure(
                UNITS[unit],
                name,
                FIGURES[name],
                float(np.exp(known)),
                float(np.exp(questioned)),
                _percentile(known, cell, norms, bandwidths_hz[0]),
                _percentile(questioned, cell, norms, bandwidths_hz[1]),
            )
        )
    return tuple(found)


def _percentile(value: float, cell: int, norms: Model, bandwidth_hz: float) -> int | None:
    """A value that several percentiles share, as short durations do, gets the middle one."""
    table = norms.get(band_name(bandwidth_hz < WIDEBAND_HZ))
    cut_short = cell % len(FIGURES) == _CENTRE and WIDEBAND_HZ <= bandwidth_hz < WHOLE_BAND_HZ
    if table is None or np.isnan(table[cell, 0]) or cut_short:
        return None
    steps, which = np.unique(table[cell], return_inverse=True)
    return round(float(np.interp(value, steps, np.bincount(which, _PERCENTILES) / np.bincount(which))))
