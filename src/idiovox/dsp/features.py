"""The mel spectrogram that the networks and the phone cues read."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

RATE_HZ = 16_000
HOP = 160
FRAME_S = HOP / RATE_HZ
WINDOW = 400
MARGIN = (WINDOW - HOP) // 2
"""Samples on each side of a hop, so that frame i is centred on (i + 0.5) × 10 ms."""
BINS_HZ = np.fft.rfftfreq(512, 1 / RATE_HZ)

_EDGES_HZ = 700 * np.expm1(np.linspace(np.log1p(20 / 700), np.log1p(7600 / 700), 66))
MELS_HZ = _EDGES_HZ[1:-1]
MEL_WIDTHS_HZ = (_EDGES_HZ[2:] - _EDGES_HZ[:-2]) / 2
DB = 10 / np.log(10)
"""Decibels in one unit of a log-mel value."""
INPUT_SCALE = 1 / 3
_TRIANGLES = np.stack([np.interp(BINS_HZ, _EDGES_HZ[i : i + 3], [0, 1, 0]) for i in range(64)], axis=1)
# The bank in four parts, each over the few bins that it reaches.
_BANKS = [
    (reach := slice(*np.flatnonzero(part.any(axis=1))[[0, -1]] + (0, 1)), part[reach].astype(np.float32))
    for part in np.hsplit(_TRIANGLES, 4)
]
_TAPER = np.hanning(WINDOW + 2)[1:-1].astype(np.float32)
_LEVEL_MELS = slice(*np.searchsorted(MELS_HZ, [200, 3400]))
DYNAMIC_RANGE = 7.0  # natural-log units (30 dB) below a band's mean; codecs and rooms disagree below it


def power_spectra(frames: np.ndarray) -> np.ndarray:
    """The squared magnitudes of the FFT of float32 frames (n, samples)."""
    # Only when it has to scale does NumPy stay in 32 bits. It is then as fast as SciPy, which is slow to import.
    power = np.abs(np.fft.rfft(frames, norm="forward"))
    power *= frames.shape[1]
    return np.square(power, out=power)


def frame_power(padded: np.ndarray) -> np.ndarray:
    """Power spectra (frames, 257) of 16 kHz samples that carry `MARGIN` extra samples at each end."""
    frames = np.zeros((max(0, (len(padded) - 2 * MARGIN) // HOP), 512), np.float32)
    if len(frames):
        np.multiply(sliding_window_view(padded, WINDOW)[::HOP], _TAPER, out=frames[:, :WINDOW])
    return power_spectra(frames)


def log_mel(power: np.ndarray) -> np.ndarray:
    """Natural-log mel energies (frames, 64) of power spectra."""
    return np.log(np.hstack([power[:, bins] @ bank for bins, bank in _BANKS]) + np.float32(1e-20))


def log_mel_of(samples: np.ndarray) -> np.ndarray:
    """`log_mel` of a whole short recording at 16 kHz."""
    return log_mel(frame_power(np.pad(samples, MARGIN)))


@functools.cache
def frequency_warp(factor: float) -> np.ndarray:
    """(64, 64) the map that moves a mel spectrum's frequencies by this factor."""
    return np.array([np.interp(MELS_HZ / factor, MELS_HZ, band) for band in np.eye(64)], np.float32)


def level_db(mel: np.ndarray) -> np.ndarray:
    """Each frame's level in the telephone band, which every recording has."""
    return 10 * np.log10(np.einsum("fb->f", np.exp(mel[:, _LEVEL_MELS], dtype=np.float32)))


def live_frames(levels_db: np.ndarray) -> np.ndarray:
    """Frames that are not digital silence, however much of it surrounds the sound."""
    return levels_db > np.sort(levels_db)[-20:].min(initial=np.inf).clip(min=-95) - 75


def loud_frames(levels_db: np.ndarray) -> np.ndarray:
    """Frames that stand out of the background: a first guess at speech, for the labeller to refine."""
    live = live_frames(levels_db)
    if not live.any():
        return live
    floor, peak = np.percentile(levels_db[live], [5, 95])
    return levels_db >= max(peak - 30, floor + 0.3 * (peak - floor))


def normalised(mel: np.ndarray, mean: np.ndarray, top_hz: float) -> np.ndarray:
    """A network's input: the channel (``mean``) removed, and the bands above ``top_hz`` blanked."""
    scale = ((top_hz >= MELS_HZ) * INPUT_SCALE).astype(np.float32)
    return np.maximum(mel - mean.astype(np.float32), np.float32(-DYNAMIC_RANGE)) * scale
