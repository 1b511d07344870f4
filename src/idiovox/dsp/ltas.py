"""The long-term average spectrum (LTAS) of Harmegnies, Landercy and Bruyninckx.

Their analyser took 1024 samples at 12.8 kHz and kept lines 1 to 400. A frame of the same 80 ms
gives the same 12.5 Hz lines at any sample rate, so nothing is resampled.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idiovox.errors import InputError

LINE_HZ = 12.5
LINES_HZ = LINE_HZ * np.arange(1, 401)
LINES_HZ.flags.writeable = False

_FLOOR = 1e-14  # of the strongest line, so that gain never changes the shape
_BATCH = 80_000  # samples; their frames stay in the processor's cache


def band_lines(low_hz: float, high_hz: float) -> slice:
    """The lines of `LINES_HZ` from ``low_hz`` to ``high_hz``, both included."""
    return slice(int(np.searchsorted(LINES_HZ, low_hz)), int(np.searchsorted(LINES_HZ, high_hz, "right")))


class LtasAccumulator:
    """The LTAS of audio that comes in blocks. Where the blocks are cut does not matter.

    Frames lose their mean, take a periodic Hann window and overlap by half. Frames of digital
    silence are not counted. The rate must be a multiple of 25 Hz, as all the usual ones are.
    """

    def __init__(self, rate_hz: float) -> None:
        if not rate_hz > 0 or rate_hz % (2 * LINE_HZ):
            raise InputError(f"The sample rate must be a multiple of 25 Hz, not {rate_hz}. Resample it.")
        self._hop = round(rate_hz / LINE_HZ) // 2
        self._window = np.hanning(2 * self._hop + 1)[:-1].astype(np.float32)
        self._power = np.zeros(min(len(LINES_HZ), self._hop - 1))
        self._rest = np.zeros(0, np.float32)
        self.frames = 0

    def add(self, block: np.ndarray) -> None:
        """Take in the next mono samples, of shape (n,)."""
        hop = self._hop
        for start in range(0, len(block), _BATCH):
            samples = np.concatenate([self._rest, block[start : start + _BATCH]], dtype=np.float32)
            count = max(len(samples) // hop - 1, 0)
            self._rest = samples[count * hop :]
            if count:
                self._add_frames(sliding_window_view(samples, 2 * hop)[::hop])

    def _add_frames(self, frames: np.ndarray) -> None:
        lines = np.fft.rfft(frames * self._window, norm="forward")[:, 1 : len(self._power) + 1]
        # A Hann window leaks the mean into line 1 alone.
        lines[:, 0] += np.einsum("ij->i", frames) / (4 * frames.shape[1])
        power = np.square(np.abs(lines))
        self._power += power.sum(axis=0)
        self.frames += int(np.count_nonzero(np.einsum("ij->i", power)))

    def result(self) -> np.ndarray:
        """Power density at `LINES_HZ` in dB re full scale per Hz; NaN from half the sample rate up."""
        if not np.isfinite(self._power).all():
            raise InputError("The audio holds samples that are not finite numbers. Export it again.")
        if not self.frames:
            raise InputError("The audio is silent or shorter than 80 ms. Choose a stretch with speech.")
        density = 2 * self._power / (self.frames * LINE_HZ * np.mean(self._window**2, dtype=float))
        levels_db = np.full(len(LINES_HZ), np.nan)
        levels_db[: len(density)] = 10 * np.log10(np.maximum(density, _FLOOR * density.max()))
        return levels_db


def ltas(samples: np.ndarray, rate_hz: float) -> np.ndarray:
    """The LTAS of mono samples, shape (n,): 400 levels in dB, as `LtasAccumulator.result` gives them."""
    samples = np.asarray(samples)
    if samples.ndim != 1:
        raise InputError(f"An LTAS needs mono samples of shape (n,), not {samples.shape}. Pick a channel.")
    if rate_hz > 0 and rate_hz % (2 * LINE_HZ):
        import soxr

        lower_hz = rate_hz - rate_hz % (2 * LINE_HZ)
        samples, rate_hz = soxr.resample(samples.astype(np.float32), rate_hz, lower_hz), lower_hz
    accumulator = LtasAccumulator(rate_hz)
    accumulator.add(samples)
    return accumulator.result()
