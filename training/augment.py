"""Degradations for training the networks.

They are kept apart from `idiovox.dsp.channels` on purpose: the calibration is then fitted on rooms and
lines that the networks have not met.
"""

import io

import numpy as np
import scipy.ndimage
import scipy.signal
import soundfile
import soxr
import torch

from idiovox.dsp.features import MELS_HZ, RATE_HZ, normalised
from idiovox.dsp.quality import NARROW_TOP_HZ

CODECS = {"GSM610": 0.6, "ULAW": 0.2, "IMA_ADPCM": 0.2}


def _coloured(samples: np.ndarray, gain_db: np.ndarray) -> np.ndarray:
    """``samples`` through a filter whose gains are evenly spaced up to half the sample rate."""
    taps = np.fft.fftshift(np.fft.irfft(10 ** (gain_db / 20))) * np.hanning(2 * len(gain_db) - 2)
    return scipy.signal.oaconvolve(samples, taps.astype(np.float32), "same")


def _ripple_db(rng: np.random.Generator, sd_db: float) -> np.ndarray:
    return np.interp(np.linspace(0, 1, 129) ** 0.6, np.linspace(0, 1, 10), rng.normal(0, sd_db, 10))


def _noisy(samples: np.ndarray, rng: np.random.Generator, snr_db: float) -> np.ndarray:
    slope_db = -rng.uniform(0, 16) * np.log10(np.arange(1, 130))
    noise = _coloured(rng.standard_normal(len(samples), np.float32), slope_db + _ripple_db(rng, 3))
    return samples + noise * np.float32(samples.std() / noise.std() * 10 ** (-snr_db / 20))


def _reverberant(samples: np.ndarray, rng: np.random.Generator, rate_hz: int) -> np.ndarray:
    t60_s = rng.uniform(0.08, 0.7)
    time_s = np.arange(int(0.7 * t60_s * rate_hz)) / rate_hz
    echoes = rng.random(len(time_s)) < 0.02 + (time_s / 0.04) ** 2
    response = rng.standard_normal(len(time_s)) * echoes * 10 ** (-3 * time_s / t60_s) * (time_s > 0.001)
    response *= 10 ** (-rng.uniform(-2, 14) / 20) / np.linalg.norm(response)
    response[0] = 1
    return scipy.signal.oaconvolve(samples, response.astype(np.float32))[: len(samples)]


def in_room(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """16 kHz speech in another room, with another microphone."""
    heard = _noisy(_reverberant(samples, rng, RATE_HZ), rng, rng.uniform(15, 50))
    return _coloured(heard, _ripple_db(rng, 4))


def by_telephone(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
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
    line = scipy.signal.sosfilt(band, _noisy(line, rng, snr_db) if noise_first else line).astype(np.float32)
    line = line if noise_first else _noisy(line, rng, snr_db)
    line = (line * rng.uniform(0.02, 0.15) / line.std()).clip(-1, 1)
    file = io.BytesIO()
    soundfile.write(file, line, 8000, str(rng.choice(list(CODECS), p=list(CODECS.values()))), format="WAV")
    file.seek(0)
    heard = soxr.resample(soundfile.read(file, dtype="float32")[0], 8000, RATE_HZ)
    return np.pad(heard, (0, 2))[: len(samples)]


def with_background(mel: np.ndarray, rng: np.random.Generator, share: float) -> np.ndarray:
    """Log-mel chunks (batch, frames, 64), some with noise or another chunk's voice mixed in."""
    batch, frames, bands = mel.shape
    power = np.exp(mel)
    spectrum = power.mean(axis=1, keepdims=True)
    for row in np.flatnonzero(rng.random(batch) < share):
        if rng.random() < 0.25:
            others = rng.integers(batch, size=3)
            noise = (power[others, ::-1] / spectrum[others].sum(axis=2, keepdims=True)).sum(axis=0)
        else:
            knots = rng.normal(0, 1, 6) + rng.uniform(0, 1) * np.log(spectrum[row, 0, ::12])
            shape = np.exp(np.interp(np.arange(bands), np.arange(0, bands, 12), knots))
            noise = shape * np.exp(rng.standard_normal((frames, bands)) * np.linspace(0.8, 0.35, bands))
        power[row] += noise * (spectrum[row].mean() / noise.mean() * 10 ** (-rng.uniform(10, 35) / 10))
    return np.log(power)


def with_distortion(mel: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Log-mel chunks, some compressed, some with noise that follows the speech, some blurred as by a codec."""
    mel = mel.copy()
    for chunk, draws in zip(mel, rng.random((len(mel), 3)), strict=True):
        mean = chunk.mean(axis=0)
        level = np.log(np.exp(chunk - mean).mean(axis=1, keepdims=True))
        if draws[0] < 0.25:
            chunk[:] = np.logaddexp(chunk, mean + level - rng.uniform(2, 6) + rng.normal(0, 0.5, chunk.shape))
        if draws[1] < 0.25:
            blurred = scipy.ndimage.gaussian_filter(chunk, (rng.uniform(0, 1), rng.uniform(0, 1.5)))
            chunk += (blurred - chunk + rng.normal(0, 0.3, chunk.shape)) * (
                np.arange(64) > rng.integers(8, 30)
            )
        if draws[2] < 0.3:
            chunk -= rng.uniform(-0.15, 0.4) * level
    return mel


def network_input(
    mel: np.ndarray, means: np.ndarray, narrow: np.ndarray, rng: np.random.Generator
) -> torch.Tensor:
    """Normalised chunks with random band limits, contrast, and gaps in frequency."""
    chunks = np.empty_like(mel)
    for row, draw in enumerate(rng.random(len(mel))):
        top_hz = (
            NARROW_TOP_HZ if narrow[row] or draw < 0.06 else rng.uniform(5000, 7600) if draw < 0.2 else 8000
        )
        chunks[row] = normalised(mel[row], means[row], top_hz) * rng.uniform(0.88, 1.12)
        if rng.random() < 0.5:
            low = rng.integers(len(MELS_HZ))
            chunks[row, :, low : low + rng.integers(1, 7)] = 0
    return torch.from_numpy(chunks)
