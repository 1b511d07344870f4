"""Rooms, lines and treatments that the networks hear in training.

They are kept apart from `idiovox.dsp.channels` on purpose: the calibration is then fitted on rooms and
lines that the networks have not met.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.ndimage
import scipy.signal
import scipy.special
import soundfile
import soxr

from idiovox.dsp import codecs
from idiovox.dsp.features import RATE_HZ, log_mel_of

TELEPHONE = 2
"""The telephone's place among the versions of a recording."""
_LINE_CODECS = {"GSM610": 0.6, "ULAW": 0.2, "IMA_ADPCM": 0.2}
_LOSSY_KBPS = {"opus": (6, 8, 10, 12), "mp3": (16, 24), "aac": (12, 16, 20)}
_PIECE = 5 * RATE_HZ  # a long recording changes its room this often, so that no room marks a speaker


def _coloured(samples: np.ndarray, gain_db: np.ndarray) -> np.ndarray:
    """``samples`` through a filter whose gains are evenly spaced up to half the sample rate."""
    taps = np.fft.fftshift(np.fft.irfft(10 ** (gain_db / 20))) * np.hanning(2 * len(gain_db) - 2)
    return scipy.signal.oaconvolve(samples, taps.astype(np.float32), "same")


def _ripple_db(rng: np.random.Generator, sd_db: float) -> np.ndarray:
    return np.interp(np.linspace(0, 1, 129) ** 0.6, np.linspace(0, 1, 10), rng.normal(0, sd_db, 10))


def _reverberant(samples: np.ndarray, rng: np.random.Generator, rate_hz: int) -> np.ndarray:
    t60_s = rng.uniform(0.08, 0.7)
    time_s = np.arange(int(0.7 * t60_s * rate_hz)) / rate_hz
    echoes = rng.random(len(time_s)) < 0.02 + (time_s / 0.04) ** 2
    response = rng.standard_normal(len(time_s)) * echoes * 10 ** (-3 * time_s / t60_s) * (time_s > 0.001)
    response *= 10 ** (-rng.uniform(-2, 14) / 20) / np.linalg.norm(response)
    response[0] = 1
    return scipy.signal.oaconvolve(samples, response.astype(np.float32))[: len(samples)]


def _denoised(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spectral subtraction or a spectral gate, from gentle to so harsh that it eats the speech."""
    size = int(rng.choice((256, 512, 1024)))
    _, _, spectra = scipy.signal.stft(np.pad(samples, (0, size)), nperseg=size)
    power = np.abs(spectra) ** 2 + np.float32(1e-14)
    floor = np.quantile(power, rng.uniform(0.15, 0.6), axis=1, keepdims=True) * 10 ** rng.uniform(0, 0.8)
    gains = (
        np.maximum(1 - floor / power, 0)
        if rng.random() < 0.5
        else scipy.special.expit(3 * np.log(power / floor))
    )
    gains = scipy.ndimage.uniform_filter(gains, (rng.choice((1, 1, 3, size // 32)), rng.choice((1, 2, 3))))
    cleaned = scipy.signal.istft(spectra * np.maximum(gains, 10 ** rng.uniform(-2.5, -0.6)), nperseg=size)[1]
    return cleaned[: len(samples)].astype(np.float32)


def _by_piece(channel: Callable, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pieces = np.array_split(samples, max(round(len(samples) / _PIECE), 1))
    return np.concatenate([channel(piece, rng) for piece in pieces])


@dataclass(frozen=True, eq=False)
class Channels:
    """``noise_file`` is a NumPy file of real noise of many kinds, end to end at 16 kHz."""

    noise_file: Path

    @property
    def noise(self) -> np.ndarray:
        return np.load(self.noise_file, mmap_mode="r")

    def real_noise(self, length: int, rng: np.random.Generator) -> np.ndarray:
        start = rng.integers(len(noise := self.noise) - length)
        return noise[start : start + length] + 1e-4 * rng.standard_normal(length, np.float32)

    def _noisy(self, samples: np.ndarray, rng: np.random.Generator, snr_db: float) -> np.ndarray:
        if rng.random() < 0.4:
            noise = _coloured(self.real_noise(len(samples), rng), _ripple_db(rng, 3))
        else:
            slope_db = -rng.uniform(0, 16) * np.log10(np.arange(1, 130))
            noise = _coloured(rng.standard_normal(len(samples), np.float32), slope_db + _ripple_db(rng, 3))
        return samples + noise * np.float32(samples.std() / noise.std() * 10 ** (-snr_db / 20))

    def in_room(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """16 kHz speech in another room, with another microphone."""
        heard = self._noisy(_reverberant(samples, rng, RATE_HZ), rng, rng.uniform(15, 50))
        return _coloured(heard, _ripple_db(rng, 4))

    def by_telephone(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """16 kHz speech through a random handset, line noise and a real codec, back at 16 kHz."""
        line = soxr.resample(samples, RATE_HZ, 8000)
        if rng.random() < 0.25:
            line = _reverberant(line, rng, 8000)
        line = _coloured(line, _ripple_db(rng, 4))
        band_hz = [
            rng.uniform(220, 380) if rng.random() < 0.75 else rng.uniform(60, 220),
            rng.uniform(3200, 3800),
        ]
        band = scipy.signal.butter(rng.integers(2, 7), band_hz, "bandpass", fs=8000, output="sos")
        noise_first = rng.random() < 0.5
        snr_db = rng.uniform(12, 40)
        line = scipy.signal.sosfilt(band, self._noisy(line, rng, snr_db) if noise_first else line).astype(
            np.float32
        )
        line = line if noise_first else self._noisy(line, rng, snr_db)
        line = (line * rng.uniform(0.02, 0.15) / (line.std() + 1e-9)).clip(-1, 1)
        file = io.BytesIO()
        soundfile.write(
            file, line, 8000, str(rng.choice(list(_LINE_CODECS), p=list(_LINE_CODECS.values()))), format="WAV"
        )
        file.seek(0)
        heard = soxr.resample(soundfile.read(file, dtype="float32")[0], 8000, RATE_HZ)
        return np.pad(heard, (0, 2))[: len(samples)]

    def treated(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """16 kHz speech after a denoiser, a lossy codec or both."""
        heard, kind = _coloured(samples, _ripple_db(rng, 3)), rng.random()
        if kind < 0.65:
            heard = _denoised(self._noisy(heard, rng, rng.uniform(10, 45)), rng)
        if kind > 0.5:
            name = str(rng.choice(list(_LOSSY_KBPS), p=(0.5, 0.3, 0.2)))
            heard = codecs.coded(heard, RATE_HZ, codecs.CODECS[name], rng.choice(_LOSSY_KBPS[name]))
        return heard

    def mels(
        self, samples: np.ndarray, rng: np.random.Generator, speeds: tuple[float, ...] = (1,)
    ) -> list[np.ndarray]:
        """For each speed, log-mel (frames, version, 64): as recorded, in a room, by telephone, and treated."""
        found = []
        versions = [samples, _by_piece(self.in_room, samples, rng), _by_piece(self.treated, samples, rng)]
        for speed in speeds:  # a line comes last, since its band does not move with the voice
            heard = [soxr.resample(version, RATE_HZ * speed, RATE_HZ) for version in versions]
            heard.insert(TELEPHONE, _by_piece(self.by_telephone, heard[0], rng))
            found.append(np.stack([log_mel_of(version) for version in heard], axis=1))
        return found
