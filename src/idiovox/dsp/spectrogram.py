"""A recording's log-mel spectrogram, built block by block, and what follows from it alone."""

from dataclasses import dataclass

import numpy as np

from idiovox.dsp import features, quality
from idiovox.dsp.tones import tone_frames

_LEAST_BESIDE_TONES = 50  # frames; a tone alone is described as what it is
_STEP = 250 * features.HOP  # few enough frames to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """One row per 10 ms.

    Attributes:
        mel: (frames, 64) log-mel energies.
        power: Each frame's power over all bands.
        live: Frames that are neither digital silence nor a tone.
        loud: Frames that stand out of the background.
        channel: (64,) the mean of the loud frames.
        bandwidth_hz: None for silence.
    """

    mel: np.ndarray
    power: np.ndarray
    live: np.ndarray
    loud: np.ndarray
    channel: np.ndarray
    bandwidth_hz: float | None

    @property
    def narrow(self) -> bool:
        return (self.bandwidth_hz or 0) < quality.WIDEBAND_HZ

    def normalised(self, frames: slice | np.ndarray, channel: np.ndarray | None = None) -> np.ndarray:
        """A network's input for these frames."""
        top_hz = quality.network_top_hz(self.bandwidth_hz or 0)
        return features.normalised(self.mel[frames], self.channel if channel is None else channel, top_hz)

    def mean(self, frames: np.ndarray) -> np.ndarray:
        """The mean spectrum of the frames in a mask."""
        return _mean(self.mel, frames)


def _mean(mel: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return frames.astype(np.float32) @ mel / np.float32(max(frames.sum(), 1))


class SpectrogramAccumulator:
    """Takes 16 kHz mono blocks. Where they are cut does not matter."""

    def __init__(self) -> None:
        self._rest = np.zeros(features.MARGIN, np.float32)
        self._mel = bytearray()  # grows in place, so an hour is never held twice
        self._levels_db: list[np.ndarray] = []
        self._power: list[np.ndarray] = []

    def add(self, block: np.ndarray) -> None:
        for start in range(0, len(block), _STEP):
            samples = np.concatenate([self._rest, block[start : start + _STEP]])
            power = features.frame_power(samples)
            mel = features.log_mel(power)
            self._rest = samples[len(mel) * features.HOP :]
            self._mel += mel.tobytes()
            self._levels_db.append(features.level_db(mel))
            self._power.append(np.einsum("fb->f", power[:, 2:]))  # from 60 Hz

    def result(self, *, most_hz: float) -> Spectrogram:
        """``most_hz`` caps the bandwidth."""
        self.add(np.zeros(features.MARGIN, np.float32))
        mel = np.frombuffer(self._mel, np.float32).reshape(-1, len(features.MELS_HZ))
        levels_db, power = np.concatenate(self._levels_db), np.concatenate(self._power)
        without_tones = np.where(tone_frames(mel, power), np.float32(-200), levels_db)
        if features.live_frames(without_tones).sum() >= _LEAST_BESIDE_TONES:
            levels_db = without_tones
        live, loud = features.live_frames(levels_db), features.loud_frames(levels_db)
        sample = np.flatnonzero(live)[:: live.sum() // 30_000 + 1]
        bandwidth_hz = min(quality.bandwidth_hz(mel[sample]), most_hz) if len(sample) else None
        return Spectrogram(mel, power, live, loud, _mean(mel, loud), bandwidth_hz)
