"""What every source of samples offers, and the limits on all of them."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from idiovox.errors import InputError

MAX_DURATION_S = 24 * 3600
MAX_CHANNELS = 64
MIN_RATE_HZ = 4_000
MAX_RATE_HZ = 384_000

Ranges = list[tuple[int, int]]
Chunks = Iterator[np.ndarray]
Placed = Iterator[tuple[int, np.ndarray]]


class Sound(ABC):
    """Samples that can be read more than once, a chunk at a time.

    Attributes:
        length: Samples per channel. Final, like ``cautions``, once a `read` has run to its end.
        lossy: Whether a codec has moved the samples, so that clipped peaks are no longer flat.
    """

    lossy = False

    def __init__(self, name: str, rate_hz: float, channels: int, codec: str, length: int) -> None:
        if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
            raise InputError(
                f"{name}: the sample rate is {rate_hz:g} Hz, and idiovox reads {MIN_RATE_HZ} to "
                f"{MAX_RATE_HZ} Hz. Check that the rate is right and in hertz, or resample the audio."
            )
        if not 1 <= channels <= MAX_CHANNELS:
            raise InputError(
                f"{name}: has {channels} channels, and idiovox reads 1 to {MAX_CHANNELS}. "
                "Export the speaker's channel alone."
            )
        self.name, self.rate_hz, self.channels, self.codec = name, rate_hz, channels, codec
        self.length = self.within_limit(length)
        self.chunk_length = 2**19 // channels
        self.cautions: list[str] = []

    @abstractmethod
    def read(self, ranges: Ranges) -> Chunks:
        """Float32 chunks (n, channels) of the ordered (start, stop) sample ranges, as far as they exist."""

    def pieces(self, ranges: Ranges) -> Iterator[tuple[int, int]]:
        """The ranges, cut into chunks and ended at ``length``."""
        for start, stop in ranges:
            stop = min(stop, self.length)
            for first in range(start, stop, self.chunk_length):
                yield first, min(first + self.chunk_length, stop)

    def within_limit(self, length: int) -> int:
        if length > MAX_DURATION_S * self.rate_hz:
            raise InputError(
                f"{self.name}: is longer than {MAX_DURATION_S // 3600} hours, the most that idiovox reads. "
                "Cut out the part that you need."
            )
        return length


class ArraySound(Sound):
    """Integers or floats of shape (n,), (n, channels) or (channels, n); time is the longer axis."""

    def __init__(self, samples: np.ndarray, rate_hz: float | None) -> None:
        if rate_hz is None:
            raise InputError("array: has no sample rate. Pass (samples, rate_hz).")
        if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2) or not samples.size:
            raise InputError(
                f"array: holds {samples.dtype} of shape {samples.shape}, which is not audio. "
                "Pass integers or floats of shape (n,) or (n, channels)."
            )
        samples = samples.reshape(len(samples), -1)
        self._samples = samples if len(samples) >= samples.shape[1] else samples.T
        super().__init__("array", float(rate_hz), self._samples.shape[1], "array", len(self._samples))
        bits = 8 * samples.itemsize
        if samples.dtype.kind == "i" and bits > 16:  # wide integers often carry narrow samples
            peak = max(int(samples.max()), -1 - int(samples.min()))
            bits = next(bits for bits in (16, 24, 32, 64) if peak < 2 ** (bits - 1))
        self._bits = bits

    def read(self, ranges: Ranges) -> Chunks:
        return (to_float(self._samples[start:stop], self._bits) for start, stop in self.pieces(ranges))


class LenientFile(io.FileIO):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Fails as a decoder expects, when a damaged file points outside itself."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


def selected(placed: Placed, ranges: Ranges) -> Chunks:
    """What lies in the ranges, of (position, chunk) pairs in order."""
    index = 0
    for position, chunk in placed:
        while index < len(ranges) and ranges[index][0] < position + len(chunk):
            start, stop = ranges[index]
            if stop > position:
                yield chunk[max(start - position, 0) : stop - position]
            if stop > position + len(chunk):
                break
            index += 1


def to_float(samples: np.ndarray, bits: int) -> np.ndarray:
    """Float32 on a full scale of ±1."""
    with np.errstate(over="ignore", invalid="ignore"):  # the reader refuses what is not finite
        result = samples.astype(np.float32)
    if samples.dtype.kind != "f":
        result *= np.float32(2.0 ** (1 - bits))
    if samples.dtype.kind == "u":
        result -= 1
    return result


def cut_off_caution(found_s: float, promised_s: float | None = None) -> str:
    promise = f" of the {promised_s:.1f} s that its header promises" if promised_s else ""
    return f"The file is cut off after {found_s:.1f} s{promise}. Only that part could be read."


def in_blocks(chunks: Iterable[np.ndarray], length: int) -> Chunks:
    """The same samples in blocks of ``length``. The last takes in a remainder of less than half a block."""
    held: list[np.ndarray] = []
    count = 0
    for chunk in chunks:
        held.append(chunk)
        count += len(chunk)
        if count >= 1.5 * length:
            rest, held = np.concatenate(held), []
            while len(rest) >= 1.5 * length:
                yield rest[:length]
                rest = rest[length:]
            held, count = [rest], len(rest)
    if count:
        yield held[0] if len(held) == 1 else np.concatenate(held)
