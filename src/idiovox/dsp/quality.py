"""Bandwidth and signal-to-noise ratio, measured from a log-mel spectrogram and never from a header."""

import numpy as np

from idiovox.dsp.features import DB, MEL_WIDTHS_HZ, MELS_HZ, RATE_HZ

WIDEBAND_HZ = 5000.0
"""A recording with less bandwidth is narrowband, and is compared in the telephone band."""
TELEPHONE_BAND_HZ = (300.0, 3400.0)
NARROW_HZ = 4000.0
"""The bandwidth to which wideband speech is narrowed."""
NARROW_TOP_HZ = 3600.0
TELEPHONE_MELS = (MELS_HZ > 330) & (MELS_HZ < 3300)
"""The bands that the cues trust in narrowband speech. Lines differ most at the edges of their band."""


def bandwidth_hz(mel: np.ndarray) -> float:
    """The frequency up to which the signal carries speech, to 100 Hz; 8 kHz is the most that is looked at.

    Speech ends at the first two bands that are either steady, like a noise floor, or far weaker than
    the speech around 2.5 kHz, like what lies past a filter's edge.

    Args:
        mel: (frames, 64), without digital silence.
    """
    bands, low, high = mel.T.copy(), len(mel) // 10, len(mel) * 99 // 100
    bands.partition(high)  # one rank at a time is twice as fast as a sort
    bands[:, : max(high, 1)].partition(low)
    floor_db, peak_db = DB * (bands[:, [low, high]].T - np.log(MEL_WIDTHS_HZ))
    reference_db = np.median(peak_db[(MELS_HZ > 1500) & (MELS_HZ < 3200)])
    dead = (peak_db - floor_db < 9) | (peak_db < reference_db - 33) | (peak_db < peak_db.max() - 65)
    edges = np.flatnonzero(dead & np.append(dead[1:], True) & (MELS_HZ > 1000))
    edge_hz = float(MELS_HZ[edges[0] - 1].round(-2)) if len(edges) else RATE_HZ / 2
    return 4000.0 if edge_hz >= WIDEBAND_HZ and _mirrored(mel) else edge_hz


def _mirrored(mel: np.ndarray) -> bool:
    """Whether 5 to 6 kHz is only the image of 2 to 3 kHz, as after crude upsampling from 8 kHz."""
    low, image = (np.log(np.exp(mel[:, abs(MELS_HZ - hz) < 500]).sum(axis=1)) for hz in (2500, 5500))
    return bool(DB * (image - low)[low >= np.median(low)].std() < 3 < DB * low.std())


def network_top_hz(bandwidth_hz: float) -> float:
    """The highest frequency that the networks are given."""
    return bandwidth_hz if bandwidth_hz >= WIDEBAND_HZ else NARROW_TOP_HZ


def snr_db(power: np.ndarray, speech: np.ndarray) -> float:
    """The mean power of speech over that of the quietest tenth of the frames.

    Args:
        power: Each frame's power, without digital silence.
        speech: Which of the frames are speech; at least one.
    """
    noise = max(np.sort(power)[: len(power) // 10 + 1].mean(), 1e-8 * power.max())
    return float(10 * np.log10(max(power[speech].mean() / noise - 1, 0.1)))
