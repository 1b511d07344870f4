"""Finds audio that two recordings share, through codecs and cuts, by the pattern of their spectral peaks."""

import numpy as np

from idiovox.dsp.features import MELS_HZ

_BANDS = slice(*np.searchsorted(MELS_HZ, [300, 3400]))
_WIDTH = _BANDS.stop - _BANDS.start
_STEP = 32  # frames; a landmark spans fewer
_FAN = 4
_TIME_BITS = 24
_STRETCH = 300  # frames over which matches are counted
_LEAST_MATCHES = 32
_MOMENT, _LEAST_MOMENTS = 20, 6  # frames, and how many such stretches the matches must fall in
_MOST_ALIKE = 50  # a landmark that recurs more often is a hum or a beep


def landmarks(mel: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    """Sorted integers, one for each pair of nearby peaks in speech: both bands, their distance, then the time."""
    found = []
    for first in range(0, len(mel), 30_000):
        block = mel[first : first + 30_000, _BANDS]
        smooth = block[:-2] + block[1:-1] + block[2:]
        tallest = np.pad(smooth, ((4, 4), (1, 1)), constant_values=-np.inf)
        for shift in (1, 2, 4, 1):
            tallest = np.maximum(tallest[shift:], tallest[:-shift])
        tallest = np.maximum(np.maximum(tallest[:, 2:], tallest[:, :-2]), tallest[:, 1:-1])
        speech = spoken[first : first + len(smooth)]
        if speech.any():
            peaks = (smooth == tallest) & (smooth > smooth[speech].mean(axis=0) + 3) & speech[:, None]
            found.append(np.flatnonzero(peaks) + first * _WIDTH)
    times, bands = np.divmod(np.concatenate([np.zeros(0, int), *found]), _WIDTH)
    pairs = []
    for skip in range(1, _FAN + 1):
        gaps = times[skip:] - times[:-skip]
        shapes = (bands[:-skip] * _WIDTH + bands[skip:]) * _STEP + gaps
        pairs.append((shapes << _TIME_BITS | times[:-skip])[gaps < _STEP])
    return np.sort(np.concatenate(pairs))


def share_audio(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether enough of two recordings' landmarks agree at one lag, over more than one steady sound."""
    if (len(a), int(a.sum())) > (len(b), int(b.sum())):  # the order must not matter
        a, b = b, a
    shapes_a, shapes_b = a >> _TIME_BITS, b >> _TIME_BITS
    firsts = np.searchsorted(shapes_b, shapes_a)
    counts = np.searchsorted(shapes_b, shapes_a, "right") - firsts
    counts[counts > _MOST_ALIKE + len(b) // 5000] = 0
    mask = (1 << _TIME_BITS) - 1
    times_a = np.repeat(a, counts) & mask
    matches = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(len(times_a))
    lags = (b[matches] & mask) - times_a
    if not len(lags) or 2 * np.bincount(lags - lags.min()).max() < _LEAST_MATCHES:  # as for most pairs
        return False
    # A lag that falls between two frames is found at both, so neighbouring lags are counted together.
    keys = np.sort(np.concatenate([lags, lags + 1]) * (2 * mask) + np.tile(times_a, 2))
    starts, stops = np.arange(len(keys)), np.searchsorted(keys, keys + _STRETCH)
    moments = np.cumsum(np.diff(keys // _MOMENT, prepend=0) != 0)
    spread = moments[stops - 1] - moments + 1
    return bool(np.any((stops - starts >= _LEAST_MATCHES) & (spread >= _LEAST_MOMENTS)))
