"""Random ways to make speech into something that no mouth makes."""

import numpy as np
import scipy.fft
import scipy.signal
import soxr

from idiovox.dsp.features import RATE_HZ


def _factor(rng: np.random.Generator, least: float, most: float) -> float:
    return float(np.exp(rng.choice((-1, 1)) * rng.uniform(np.log(least), np.log(most))))


def _spectra(samples: np.ndarray, size: int = 512) -> np.ndarray:
    return scipy.signal.stft(samples, nperseg=size, noverlap=size * 3 // 4)[2]


def _sound(spectra: np.ndarray) -> np.ndarray:
    return scipy.signal.istft(spectra, noverlap=(len(spectra) - 1) * 3 // 2)[1]


def _envelope(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    cepstra = scipy.fft.dct(np.log(np.abs(spectra) + 1e-7), axis=0)[: rng.integers(10, 40)]
    return np.exp(scipy.fft.idct(cepstra, n=len(spectra), axis=0))


def _faster(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return soxr.resample(samples, RATE_HZ * _factor(rng, 1.25, 2.1), RATE_HZ)


def _higher(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At the same tempo, by a phase vocoder or by splicing grains where they match."""
    factor = _factor(rng, 1.22, 1.8)
    if rng.random() < 0.4:
        spectra = _spectra(samples, int(rng.choice((512, 1024))))
        at = np.arange(0, spectra.shape[1] - 1, 1 / factor).astype(int).clip(max=spectra.shape[1] - 2)
        turned = np.angle(spectra[:, at + 1] * spectra[:, at].conj()).cumsum(axis=1)
        stretched = _sound(np.abs(spectra[:, at]) * np.exp(1j * turned))
    else:
        grain, padded, grains, end = rng.integers(300, 1200), np.pad(samples, (0, 4000)), [], 0
        for start in np.arange(0, len(samples), grain / factor).astype(int):
            start += np.correlate(padded[start : start + 400], padded[end : end + 200]).argmax()
            grains.append(padded[start : (end := start + grain)])
        stretched = np.concatenate(grains)
    return soxr.resample(stretched.astype(np.float32), RATE_HZ * factor, RATE_HZ)


def _other_source(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The voice's filter, driven by noise or by a steady buzz."""
    source = rng.standard_normal(len(samples), np.float32)
    if rng.random() < 0.55:
        pulses = np.diff(np.arange(len(samples) + 1) * rng.uniform(70, 240) // RATE_HZ)
        source = source * rng.uniform(0, 0.02) + pulses
    spectra = _spectra(source) * _envelope(_spectra(samples), rng)
    return scipy.signal.lfilter([1, -rng.choice((0, rng.uniform(0, 0.95)))], 1, _sound(spectra))


def _other_filter(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    spectra = _spectra(samples)
    envelope = _envelope(spectra, rng)
    moved = (np.arange(len(spectra)) * _factor(rng, 1.3, 1.7)).astype(int).clip(max=len(spectra) - 1)
    return _sound(spectra / envelope * envelope[moved])


def _other_phases(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    sizes = np.abs(_spectra(samples, size := int(rng.choice((128, 256, 512)))))
    turns = (
        rng.random(sizes.shape) if size < 512 and rng.random() < 0.5 else np.arange(len(sizes))[:, None] / 2
    )
    return _sound(sizes * np.exp(2j * np.pi * turns))


def _modulated(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    carrier = np.exp(2j * np.pi * np.arange(len(samples)) * 60 * 12 ** rng.random() / RATE_HZ)
    return ((scipy.signal.hilbert(samples) if rng.random() < 0.5 else samples) * carrier).real


def _backwards(samples: np.ndarray, _: np.random.Generator) -> np.ndarray:
    return samples[::-1]


ALTERATIONS = {
    _faster: 0.2,
    _higher: 0.25,
    _other_source: 0.28,
    _other_filter: 0.05,
    _other_phases: 0.06,
    _modulated: 0.04,
    _backwards: 0.12,
}
"""Each with how often it is drawn."""


def altered(samples: np.ndarray, kind: int, rng: np.random.Generator) -> np.ndarray:
    sound = [*ALTERATIONS][kind](samples, rng)
    return (0.05 * sound / sound.std()).astype(np.float32)
