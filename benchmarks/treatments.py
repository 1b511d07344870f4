"""Strangers whose recordings were treated alike: ``python -m benchmarks.treatments [SYSTEM]``.

The treatments share no code with the training or the calibration. It needs ``../shared`` and SoX.
"""

import itertools
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import soxr
from scipy import linalg, signal

import idiovox
from benchmarks.inputs import recordings
from benchmarks.robustness import RATE_HZ, sox, with_noise

_HOP = 160


def _noise(length: int) -> np.ndarray:
    return np.random.default_rng(length).standard_normal(length)


def denoised(samples: np.ndarray, *, gate: bool) -> np.ndarray:
    """Noise at 20 dB, then harsh spectral subtraction, or a gate on each frequency's own level."""
    _, _, spectra = signal.stft(with_noise(samples, _noise(len(samples)), 20), nperseg=1024 if gate else 512)
    size = np.abs(spectra) + 1e-9
    if gate:
        db = np.log(size)
        passed = db > db.mean(axis=1, keepdims=True) + db.std(axis=1, keepdims=True)
        gains = signal.fftconvolve(passed, np.outer(np.hanning(17), np.hanning(7)) / 24, "same")
    else:
        gains = np.maximum(1 - 2.5 * np.quantile(size, 0.3, axis=1, keepdims=True) / size, 0.02)
    return signal.istft(spectra * gains)[1]


def gated(samples: np.ndarray) -> np.ndarray:
    level = np.convolve(samples**2, np.hanning(640), "same")
    return samples * np.convolve(level > 0.05 * level.mean(), np.hanning(81) / 40, "same")


def ringing(samples: np.ndarray) -> np.ndarray:
    """A GSM call that starts with three loud rings."""
    times_s = np.arange(12 * RATE_HZ) / RATE_HZ
    tone = (np.sin(2 * np.pi * 440 * times_s) + np.sin(2 * np.pi * 480 * times_s)) * (times_s % 4 < 2)
    return sox(np.r_[3 * samples.std() * tone, samples], codec="gsm")


def resynthesised(samples: np.ndarray, *, f0_hz: float | None) -> np.ndarray:
    """Each frame's all-pole filter, driven by noise as in a whisper, or by a monotone as in a vocoder."""
    emphasised = signal.lfilter([1, -0.95], 1, samples)
    source = _noise(len(samples))
    if f0_hz:
        source = 0.05 * source + 10 * (np.diff(np.arange(len(samples) + 1) * f0_hz // RATE_HZ) > 0)
    sound, taper = np.zeros(len(samples)), np.hanning(3 * _HOP)
    for start in range(0, len(samples) - len(taper), _HOP):
        frame = slice(start, start + len(taper))
        lags = np.fft.irfft(np.abs(np.fft.rfft(emphasised[frame] * taper, 1024)) ** 2)[:19]
        lags[0] = lags[0] * 1.0001 + 1e-12
        poles = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
        sound[frame] += signal.lfilter([np.sqrt(poles @ lags)], poles, source[frame]) * taper
    return signal.lfilter([1], [1, -0.95 if f0_hz else -0.6], sound)


def played_at(samples: np.ndarray, speed: float) -> np.ndarray:
    return soxr.resample(samples, RATE_HZ * speed, RATE_HZ)


TREATMENTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "None": lambda samples: samples,
    "Spectral subtraction": partial(denoised, gate=False),
    "Spectral gate": partial(denoised, gate=True),
    "Noise gate": gated,
    "Ringing tones first": ringing,
    "Rate × 0.5": partial(played_at, speed=0.5),
    "Rate × 0.73": partial(played_at, speed=16 / 22.05),
    "Rate × 1.38": partial(played_at, speed=22.05 / 16),
    "Rate × 2": partial(played_at, speed=2),
    "Pitch −5 semitones": lambda samples: sox(samples, "pitch", "-500"),
    "Pitch +5 semitones": lambda samples: sox(samples, "pitch", "500"),
    "Whisper": partial(resynthesised, f0_hz=None),
    "Vocoder": partial(resynthesised, f0_hz=120),
    "Backwards": lambda samples: samples[::-1],
}


def treated(name: str, samples: np.ndarray) -> np.ndarray:
    sound = TREATMENTS[name](samples)
    return (0.5 * sound / np.abs(sound).max()).astype(np.float32)


def main(system: str | None) -> None:
    """Two chapters of each of the evaluation set's first 24 readers, paired within a sex."""
    chapters = {
        (speaker, session): (path, speaker, sex) for path, speaker, session, sex in recordings("wide")
    }
    readers = [
        list(own)[:2] for _, own in itertools.groupby(map(chapters.get, sorted(chapters)), lambda r: r[1])
    ]
    rows = [row for own in readers[:24] for row in own]
    pairs = [(i, j) for i, j in itertools.combinations(range(len(rows)), 2) if rows[i][2] == rows[j][2]]
    same = np.array([rows[i][1] == rows[j][1] for i, j in pairs])
    clean = [idiovox.read_samples(row[0], RATE_HZ) for row in rows]
    print("| Both sides | Strangers, LR ≥ 10 | One speaker, LR ≥ 10 | One speaker, LR ≤ 1/10 | Refused |")
    print("|---|--:|--:|--:|--:|")
    for name in TREATMENTS:
        heard = [(treated(name, samples), RATE_HZ) for samples in clean]
        scores = idiovox.score([(heard[i], heard[j]) for i, j in pairs], system=system)
        lrs = np.array([score.log10_lr or 0 for score in scores])
        shares = (lrs[~same] >= 1, lrs[same] >= 1, lrs[same] <= -1, [bool(score.error) for score in scores])
        print(f"| {name} |", *(f"{np.mean(share):.1%} |" for share in shares), flush=True)


if __name__ == "__main__":
    main(next(iter(sys.argv[1:]), None))
