"""Sounds that the labeller must not take for speech."""

import numpy as np
import scipy.signal

from idiovox.dsp.features import RATE_HZ

from .channels import Channels


def non_speech(channels: Channels, rng: np.random.Generator) -> np.ndarray:
    """Three seconds of tones, notes, sweeps, clicks, real or made noise, steady or in bursts."""
    time_s = np.arange(3 * RATE_HZ) / RATE_HZ
    kind = rng.integers(7)
    if kind == 0:  # beeps, dial tones, hum
        sound = sum(np.sin(2 * np.pi * hz * time_s) for hz in 50 * 80 ** rng.random(rng.integers(1, 4)))
    elif kind == 1:  # a tune
        note, since_s = np.divmod(time_s, rng.choice([rng.uniform(0.12, 0.7), 3]))
        sound = np.zeros_like(time_s)
        for _ in range(rng.integers(1, 4)):
            hz = (80 * 2 ** (rng.integers(36, size=30) / 12))[note.astype(int)]
            slope, fade = rng.uniform(0.7, 2), np.exp(-rng.uniform(0, 8) * since_s)
            sound += fade * sum(
                np.sin(2 * np.pi * k * hz * time_s) * (k * hz < 7800) / k**slope for k in range(1, 25)
            )
    elif kind == 2:
        sound = scipy.signal.chirp(time_s, 60 * 60 ** rng.random(), 3, 60 * 60 ** rng.random())
    elif kind > 4:
        sound = channels.real_noise(len(time_s), rng)
    else:
        source = rng.standard_normal(len(time_s)) * (rng.random(len(time_s)) < rng.choice([1, 1, 1, 1e-3]))
        sound = scipy.signal.lfilter([1], [1, -rng.uniform(-0.3, 0.99)], source)
    swing = np.sin(2 * np.pi * rng.uniform(0.3, 6) * time_s)
    sound = sound * (1, 1 + rng.random() * swing, swing > 0)[rng.integers(3)]
    sound = sound / (sound.std() + 1e-9) + rng.standard_normal(len(time_s)) * 10 ** rng.uniform(-4, -1)
    return (0.05 * sound).astype(np.float32)
