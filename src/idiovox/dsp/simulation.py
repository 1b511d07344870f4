"""What a room, noise, a handset and a codec do to speech."""

import math

import numpy as np
import scipy  # its modules load on first use
import soxr

from idiovox.dsp.channels import Channel
from idiovox.dsp.codecs import CODECS, coded, resampled

TELEPHONE_RATE_HZ = 8000

_LINE_CODECS = (("mulaw", None), ("alaw", None), ("g726", 16), ("g726", 32), ("gsm", None), ("gsm", None))
_CROWD_SPEEDS = (0.66, 0.72, 0.78, 0.85, 1.18, 1.28, 1.39, 1.5)


def simulate(
    samples: np.ndarray, rate_hz: int, channel: Channel | str, rng: np.random.Generator
) -> np.ndarray:
    """Mono audio (n,) after the channel: float32, with the input's rate, length and timing.

    Each call draws its own room, noise and handset from ``rng``.
    """
    channel = Channel.parse(channel) if isinstance(channel, str) else channel
    sound = np.asarray(samples, np.float32)
    if len(sound) < rate_hz // 50 or not sound.any():  # nothing to hear
        return sound.copy()
    snr_db, codecs, at_hz = channel.snr_db, channel.codecs, rate_hz
    if channel.telephone:
        snr_db = rng.uniform(15, 40) if snr_db is None else snr_db
        codecs = codecs or (_LINE_CODECS[rng.integers(len(_LINE_CODECS))],)
        sound, at_hz = resampled(sound, rate_hz, TELEPHONE_RATE_HZ), TELEPHONE_RATE_HZ
    if channel.reverb_s or snr_db is not None or channel.handset:
        sound = _acoustics(sound, at_hz, channel, snr_db, rng)
    if channel.processed:
        sound = _processed(sound, at_hz, rng)
    for name, kbps in codecs:
        sound, at_hz = coded(sound, at_hz, CODECS[name], kbps), CODECS[name].rate_hz
    sound = resampled(sound, at_hz, rate_hz)[: len(samples)]
    return np.pad(sound, (0, len(samples) - len(sound)))


def _acoustics(
    sound: np.ndarray, rate_hz: int, channel: Channel, snr_db: float | None, rng: np.random.Generator
) -> np.ndarray:
    """The linear stages, all in one spectrum."""
    size = scipy.fft.next_fast_len(len(sound) + round(((channel.reverb_s or 0) + 0.1) * rate_hz), real=True)
    lines_hz = scipy.fft.rfftfreq(size, 1 / rate_hz).astype(np.float32)
    spectrum = scipy.fft.rfft(sound, size)
    if channel.reverb_s:
        spectrum *= scipy.fft.rfft(_room_response(channel.reverb_s, rate_hz, rng), size)
    band = _telephone_band(lines_hz, rng) if channel.telephone else np.float32(1)
    if channel.handset or channel.telephone:
        band = band * _handset(lines_hz, rng)
    filtered = scipy.fft.irfft(spectrum * band, size)[: len(sound)]
    if snr_db is None:
        return filtered
    if channel.babble:
        spectrum = scipy.fft.rfft(_babble(sound, rng), size) * band
    else:
        colour = np.maximum(lines_hz, 100) ** np.float32(-rng.uniform(0, 1))  # from white to brown
        on_the_line = channel.telephone and rng.random() < 0.5  # and so not filtered with the speech
        white = rng.standard_normal(2 * len(lines_hz), np.float32).view(np.complex64)
        spectrum = white * (colour if on_the_line else colour * band)
    noise = scipy.fft.irfft(spectrum, size)[: len(sound)]
    return filtered + noise * np.float32(_speech_rms(filtered, rate_hz) / _rms(noise) * 10 ** (-snr_db / 20))


def _babble(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three to eight talkers. Each is the speech backwards, at a speed that makes it another voice."""
    count = rng.integers(3, 9)
    talkers = (
        soxr.resample(sound[::-1], speed, 1, "LQ") for speed in rng.choice(_CROWD_SPEEDS, count, False)
    )
    return np.sum([np.resize(np.roll(x, int(rng.random() * len(x))), len(sound)) for x in talkers], axis=0)


def _processed(sound: np.ndarray, rate_hz: int, rng: np.random.Generator) -> np.ndarray:
    """Spectral subtraction or a spectral gate, and a compressor, both in 32 ms frames, then a soft limiter."""
    hop = rate_hz * 16 // 1000
    halves = np.pad(sound, (hop, 2 * hop - len(sound) % hop)).reshape(-1, hop)
    taper = np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
    spectra = scipy.fft.rfft(np.hstack([halves[:-1], halves[1:]]) * taper)
    power = np.abs(spectra) ** 2 + np.float32(1e-20)
    background = power[np.argsort(power.sum(axis=1))[: len(power) // 6 + 1]].mean(axis=0)
    gains = np.maximum(1 - rng.uniform(0, 4) * background / power, 10 ** rng.uniform(-2.5, -0.6))
    if rng.random() < 0.4:
        passed = (power > background * 10 ** rng.uniform(0.3, 1.2)).astype(np.float32)
        smooth = scipy.ndimage.uniform_filter(passed, (rng.integers(1, 6), rng.integers(1, 16)))
        gains = np.maximum(smooth, gains.min()) ** 2
    level = np.convolve((power * gains).sum(axis=1), np.hanning(rng.integers(4, 12)), "full")[: len(power)]
    gains *= np.maximum(level / level.mean(), 10 ** rng.uniform(-2.5, -0.5))[:, None] ** -rng.uniform(0, 0.6)
    frames = scipy.fft.irfft(spectra * np.sqrt(gains)) * taper
    sound = (frames[1:, :hop] + frames[:-1, hop:]).ravel()[: len(sound)]
    ceiling = np.float32(_rms(sound) * 10 ** rng.uniform(0, 1.3))
    return ceiling * np.tanh(sound / ceiling)


def _room_response(reverb_s: float, rate_hz: int, rng: np.random.Generator) -> np.ndarray:
    """The direct sound, then reflections that fall 60 dB in ``reverb_s``. Its energy is 1."""
    times_s = np.arange(round(reverb_s * rate_hz)) / rate_hz
    response = rng.standard_normal(len(times_s)) * 10 ** (-3 * times_s / reverb_s) * (times_s > 0.003)
    response[0] = np.linalg.norm(response) * 10 ** (rng.uniform(-6, 9) / 20)
    return (response / np.linalg.norm(response)).astype(np.float32)


def _handset(lines_hz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A tilt of up to 3 dB an octave, with ripples of about 3 dB."""
    octaves = np.linspace(-4, 4.6, 200)  # from 1 kHz
    ripples = np.cos(np.outer(octaves, np.arange(1, 7)) + rng.uniform(0, 2 * np.pi, 6)) @ rng.normal(
        0, 1.7, 6
    )
    gain_db = rng.uniform(-3, 3) * octaves + ripples
    return np.interp(lines_hz, 1000 * 2**octaves, 10 ** (gain_db / 20)).astype(np.float32)


def _telephone_band(lines_hz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Edges from gentle to steep. One line in five keeps its low frequencies, as internet calls do.

    Most lines are causal, as real filters are, and so hold back the frequencies at their edges.
    """
    grid_hz = np.linspace(0, TELEPHONE_RATE_HZ / 2, 1025)
    low_hz = rng.uniform(200, 400) if rng.random() < 0.8 else rng.uniform(50, 200)
    low, high = (np.exp(rng.uniform(np.log(least), np.log(most))) for least, most in ((2, 30), (8, 80)))
    edges = (low * np.log(low_hz / grid_hz.clip(1)), high * np.log(grid_hz.clip(1) / rng.uniform(3200, 3800)))
    log_gain = np.maximum(-sum(np.logaddexp(0, 2 * edge) for edge in edges) / 2, -rng.uniform(6, 10))
    cepstrum = scipy.fft.irfft(log_gain)[:1024]
    phase = scipy.fft.rfft(2 * cepstrum, 2048).imag * (rng.random() < 0.75)
    gain, angle = (np.interp(lines_hz, grid_hz, x).astype(np.float32) for x in (np.exp(log_gain), phase))
    return gain * (np.cos(angle) + np.complex64(1j) * np.sin(angle))


def _rms(sound: np.ndarray) -> float:
    return math.sqrt(np.mean(np.square(sound), dtype=float))


def _speech_rms(sound: np.ndarray, rate_hz: int) -> float:
    """The level without pauses: of the short frames that are within 10 dB of the mean or above it."""
    length = rate_hz // 60
    power = np.square(sound[: len(sound) // length * length]).reshape(-1, length).mean(axis=1)
    return math.sqrt(power[power >= power.mean() / 10].mean())
