"""The pitch-corrected LTAS: the spectral envelope of voiced speech, without the ripple of its harmonics.

As in Praat's command of that name, each harmonic's energy per period goes to its 100 Hz band, and
a band takes the mean of what it got and not the sum.
"""

from collections.abc import Iterable

import numpy as np
import scipy  # its modules load on first use

from idiovox.dsp.ltas import LINES_HZ
from idiovox.dsp.pitch import f0_track
from idiovox.errors import InputError

_BAND_HZ, _BANDS = 100, 50
_PERIODS = 3  # under a Hann window of three periods, no harmonic leaks into another
_FRAME_S = 0.01


def pitch_corrected_ltas(blocks: Iterable[np.ndarray], rate_hz: float) -> np.ndarray:
    """400 levels in dB at `LINES_HZ`, from mono blocks of up to about 30 s; NaN from half the rate up."""
    energy, periods = sum((_band_sums(block, rate_hz) for block in blocks), np.zeros((2, _BANDS)))
    filled = energy > 0
    if not filled.any():
        raise InputError("The audio has no voiced speech, which a pitch-corrected LTAS needs.")
    centres_hz = (np.flatnonzero(filled) + 0.5) * _BAND_HZ
    levels_db = np.interp(LINES_HZ, centres_hz, 10 * np.log10(energy[filled] / periods[filled]))
    return np.where(rate_hz / 2 > LINES_HZ, levels_db, np.nan)


def _band_sums(samples: np.ndarray, rate_hz: float) -> np.ndarray:
    """Each band's summed energy, and the number of periods that it comes from."""
    track_hz = f0_track(samples, rate_hz)
    voiced = np.flatnonzero(~np.isnan(track_hz))
    if not len(voiced):
        return np.zeros((2, _BANDS))
    f0_hz = track_hz[voiced, None].astype(float)
    half_widths = _PERIODS * rate_hz / f0_hz / 2
    reach = int(half_widths.max())
    lags = np.arange(-reach, reach + 1)
    windows = np.cos(np.pi / 2 * np.minimum(np.abs(lags) / half_widths, 1)) ** 2 / half_widths
    middles = np.round((voiced[:, None] + 0.5) * _FRAME_S * rate_hz).astype(int)
    frames = np.pad(samples, reach + 1)[middles + reach + 1 + lags] * windows
    size = scipy.fft.next_fast_len(2 * len(lags), real=True)
    spectra = scipy.fft.rfft(frames.astype(np.float32), size)

    top_hz = min(_BAND_HZ * _BANDS, rate_hz / 2)
    harmonics_hz = f0_hz * np.arange(1, top_hz / f0_hz.min())
    frame, number = np.nonzero(harmonics_hz < top_hz)
    at_hz = harmonics_hz[frame, number]
    power = 2 * np.abs(spectra[frame, np.round(at_hz * size / rate_hz).astype(int)]) ** 2
    band = (at_hz // _BAND_HZ).astype(int)
    return np.stack([np.bincount(band, power, _BANDS), np.bincount(band, f0_hz[frame, 0], _BANDS)])
