"""Decoded copies of exhibits, from which the page plays and draws any stretch of a long recording at once."""

import base64
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.io.audio.reader import AudioFacts, AudioReader, sha256
from idiovox.recording import Recording
from idiovox.verbs.inspecting import inspect

RATE_HZ = 16_000
PEAKS_PER_S = 200

_WINDOW = np.hanning(120).astype(np.float32)  # 7.5 ms: wideband, to show formants and not harmonics
_FFT = 256
_RANGE_DB = 55
_FRAMES_IN_A_COLUMN = 8  # at most


@dataclass(frozen=True)
class Decoded:
    """One whole channel as 16-bit samples in ``file``. ``peaks`` are its levels, from 0 to 255."""

    file: Path
    facts: AudioFacts
    peaks: np.ndarray

    @property
    def top_hz(self) -> float:
        return min(self.facts.rate_hz, RATE_HZ) / 2

    def to_dict(self) -> dict[str, Any]:
        return {
            "duration_s": self.facts.duration_s,
            "channel": self.facts.channel,
            "channels": self.facts.channels,
            "peaks": base64.b64encode(self.peaks.tobytes()).decode(),
            "rate_hz": RATE_HZ,
            "top_hz": self.top_hz,
        }

    def spectrogram(self, start_s: float, end_s: float, columns: int) -> np.ndarray:
        """Darkness from 0 to 255, (rows, columns), with `top_hz` in the first row and 0 Hz in the last.

        A column is the mean of a few frames spread over its time, so an hour costs no more than a minute.
        """
        samples = np.memmap(self.file, np.int16, "r")
        each = int(np.clip((end_s - start_s) * RATE_HZ / columns / len(_WINDOW) * 2, 1, _FRAMES_IN_A_COLUMN))
        centres = RATE_HZ * np.interp(np.arange(columns * each) + 0.5, (0, columns * each), (start_s, end_s))
        places = centres.astype(int)[:, None] + np.arange(len(_WINDOW) + 1) - len(_WINDOW) // 2
        frames = np.diff(samples.take(places, mode="clip").astype(np.float32))  # 6 dB more for each octave
        power = np.abs(np.fft.rfft(frames * _WINDOW, _FFT)[:, : round(self.top_hz / RATE_HZ * _FFT) + 1]) ** 2
        level_db = 10 * np.log10(power.reshape(columns, each, -1).mean(axis=1) + 1)
        darkness = (level_db - max(level_db.max(), _RANGE_DB)) / _RANGE_DB + 1
        return (255 * darkness.clip(0).T[::-1] ** 1.5).astype(np.uint8)


def _decode(recording: Recording, file: Path) -> Decoded:
    reader, peaks = AudioReader(recording), []
    with file.open("wb") as samples:
        for block in reader.blocks(RATE_HZ):
            samples.write((block.clip(-1, 1) * 32767).astype("<i2").tobytes())
            peaks.append(np.maximum.reduceat(np.abs(block), np.arange(0, len(block), RATE_HZ // PEAKS_PER_S)))
    levels = np.concatenate([np.zeros(1 - bool(peaks)), *peaks])
    return Decoded(file, reader.facts, (255 * levels / levels.max(initial=1e-9)).astype(np.uint8))


class Sounds:
    """Each file and channel is decoded once and inspected once, and one at a time to bound the memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._decoded: dict[str, Decoded] = {}
        self._inspected: dict[str, dict[str, Any]] = {}
        self._decoding, self._inspecting = threading.Lock(), threading.Lock()

    def __getitem__(self, key: str) -> Decoded:
        if key not in self._decoded:
            raise InputError("The server no longer has this sound.", "Reload the page.")
        return self._decoded[key]

    def add(self, recording: Recording) -> str:
        """The key of the decoded channel. A copy of a file has the same key."""
        digest = sha256(recording)
        with self._decoding:
            if (key := f"{digest}-{recording.channel or 0}") not in self._decoded:
                self._folder.mkdir(exist_ok=True)
                decoded = self._decoded[key] = _decode(recording, self._folder / key)
                self._decoded[f"{digest}-{decoded.facts.channel}"] = decoded
            return f"{digest}-{self._decoded[key].facts.channel}"

    def inspection(self, key: str, path: Path, system: System) -> dict[str, Any]:
        """Of the whole channel, which is read from ``path``."""
        recording = Recording(path, channel=self[key].facts.channel)
        with self._inspecting:
            if (both := key + system.sha256) not in self._inspected:
                self._inspected[both] = inspect(recording, system=system).to_dict()
            return self._inspected[both]

    def clear(self) -> None:
        self._decoded, self._inspected = {}, {}
        shutil.rmtree(self._folder, ignore_errors=True)
