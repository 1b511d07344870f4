"""Finds audio that two recordings share or one repeats, through codecs and cuts, by its spectral peaks."""

import numpy as np

from idiovox.dsp.features import MELS_HZ

_BANDS = slice(*np.searchsorted(MELS_HZ, [300, 3400]))
_WIDTH = _BANDS.stop - _BANDS.start
_STEP = 32  # frames; a landmark spans fewer
_FAN = 4
_BLOCK = 30_000  # frames
_TIME_BITS = 24
_TIME = (1 << _TIME_BITS) - 1
_STRETCH = 300  # frames over which matches are counted
_LEAST_MATCHES = 32
_MOMENT, _LEAST_MOMENTS = 20, 6  # frames, and how many such stretches the matches must fall in
_REPEATING = 0.7  # the least correlation of the spectra
_MOST_ALIKE = 50  # a landmark that recurs more often is a hum or a beep


def landmarks(mel: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    """Sorted integers, one for each pair of nearby peaks in speech: both bands, their distance, then the time."""
    found = []
    for first in range(0, len(mel), _BLOCK):
        block = mel[first : first + _BLOCK, _BANDS]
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
    times, shapes_b = a & _TIME, b >> _TIME_BITS
    return any(  # chance matches grow with the product of the lengths, so they are held a block at a time
        _found_in(a[(times >= first) & (times < first + _BLOCK + _STRETCH)], b, shapes_b)
        for first in range(0, times.max(initial=0) + 1, _BLOCK)
    )


def _found_in(a: np.ndarray, b: np.ndarray, shapes_b: np.ndarray) -> bool:
    shapes_a = a >> _TIME_BITS
    firsts = np.searchsorted(shapes_b, shapes_a)
    counts = np.searchsorted(shapes_b, shapes_a, "right") - firsts
    counts[counts > _MOST_ALIKE + len(b) // 5000] = 0
    times_a = np.repeat(a, counts) & _TIME
    matches = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(len(times_a))
    lags = (b[matches] & _TIME) - times_a
    return len(_matching_stretches(lags, times_a)) > 0


def repeated_frames(marks: np.ndarray, mel: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    """A mask of the spoken frames that repeat earlier ones, as in a loop."""
    shapes, times = (marks >> _TIME_BITS).astype(np.int32), (marks & _TIME).astype(np.int32)
    repeated = np.zeros(len(mel), bool)
    for first in range(0, len(mel), _BLOCK):
        own = np.flatnonzero((times >= first) & (times < first + _BLOCK + _STRETCH))
        earlier = (own - np.arange(1, 4)[:, None]).clip(min=0)  # the three before it that may have its shape
        later, gaps = np.broadcast_to(times[own], earlier.shape), times[own] - times[earlier]
        alike = (shapes[earlier] == shapes[own]) & (gaps > _STEP)
        lags, starts, ends = _matching_stretches(gaps[alike].astype(int), later[alike] - first).T
        size = min(_BLOCK + _STRETCH, len(mel) - first)
        for lag in np.unique(lags):
            opened, closed = (
                np.bincount(at[lags == lag], minlength=size)[:size] for at in (starts, ends + _MOMENT)
            )
            frames = first + np.flatnonzero(((opened - closed).cumsum() > 0) & spoken[first : first + size])
            repeated[frames] |= _spectra_repeat(mel, frames[:: len(frames) // 1000 + 1], lag)
    return repeated


def _spectra_repeat(mel: np.ndarray, frames: np.ndarray, lag: int) -> bool:
    """An alarm or a loop of music behind the speech gives matching peaks too, but not matching spectra."""
    now, then = (
        own - own.mean(axis=0) for own in (mel[at, _BANDS].astype(float) for at in (frames, frames - lag))
    )
    return bool(np.vdot(now, then) > _REPEATING * np.linalg.norm(now) * np.linalg.norm(then))


def _matching_stretches(lags: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(n, 3) the lag, first and last frame of each stretch in which enough matches have one lag."""
    if not len(lags) or 2 * np.bincount(lags - lags.min()).max() < _LEAST_MATCHES:  # as for most audio
        return np.zeros((0, 3), int)
    # A lag that falls between two frames is found at both, so neighbouring lags are counted together.
    keys = np.sort(np.concatenate([lags, lags + 1]) * (2 * _TIME) + np.tile(times, 2))
    starts, stops = np.arange(len(keys)), np.searchsorted(keys, keys + _STRETCH)
    moments = np.cumsum(np.diff(keys // _MOMENT, prepend=0) != 0)
    enough = (stops - starts >= _LEAST_MATCHES) & (moments[stops - 1] - moments + 1 >= _LEAST_MOMENTS)
    return np.column_stack([*np.divmod(keys[enough], 2 * _TIME), keys[stops[enough] - 1] % (2 * _TIME)])
