"""Finds ringing, dial and busy tones, which are often louder than the speech that follows them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idiovox.dsp.features import MELS_HZ

_PART = 8  # frames; two tones beat faster than this
_SPAN = 3 * _PART  # the shortest burst of a ring is longer
_EDGE = 4  # frames in which a tone starts or fades
_MOST_CHANGE = 0.12  # of the power, from one part to another
_BANDS, _LEAST_SHARE = 8, 0.93
_LOWEST = int(np.searchsorted(MELS_HZ, 300))


def tone_frames(mel: np.ndarray, power: np.ndarray) -> np.ndarray:
    """A mask of the frames in which a few frequencies hold nearly all the power, and hold it unchanged.

    Args:
        mel: (frames, 64) log-mel energies.
        power: (frames,)
    """
    tones = np.zeros(len(power), bool)
    if len(power) < _SPAN:
        return tones
    levels = sliding_window_view(power, _PART).sum(axis=1)
    parts = np.stack([levels[: -2 * _PART], levels[_PART:-_PART], levels[2 * _PART :]])
    steady = np.flatnonzero(np.ptp(parts, axis=0) < _MOST_CHANGE * parts.min(axis=0))
    for starts in np.array_split(steady, len(steady) // 1000 + 1):
        spectra = (
            np.exp(mel[starts[:, None] + np.arange(_SPAN)]).reshape(-1, 3, _PART, mel.shape[1]).sum(axis=2)
        )
        mean = spectra.mean(axis=1)
        total = mean.sum(axis=1)
        few = np.sort(mean[:, _LOWEST:])[:, -_BANDS:].sum(axis=1) > _LEAST_SHARE * total
        unchanged = np.ptp(spectra, axis=1).sum(axis=1) < 1.5 * _MOST_CHANGE * total
        tones[(starts[few & unchanged, None] + np.arange(-_EDGE, _SPAN + _EDGE)).clip(0, len(tones) - 1)] = (
            True
        )
    return tones
