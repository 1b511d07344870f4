"""What the cues measure from. Tracks that several cues need are made once, on first use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.dsp.features import RATE_HZ, frequency_warp
from idiovox.dsp.network import run_in_blocks
from idiovox.dsp.pitch import f0_track
from idiovox.dsp.quality import TELEPHONE_MELS, WIDEBAND_HZ
from idiovox.phones.inventory import UNITS
from idiovox.phones.speech import Speech

WARPS = (0.91, 1.1)
_STRIDE = 4
_WINDOW = 30  # the trait network's outputs
WINDOW_FRAMES = _STRIDE * _WINDOW
_VARIANCE_FLOOR = 1e-4


@dataclass(frozen=True, eq=False)
class Networks:
    """A system's ONNX graphs.

    Attributes:
        projection: Maps the means and standard deviations of the trait network's outputs to an embedding.
        neural: The user's speaker model for the `neural` cue.
    """

    labeller: bytes
    traits: bytes
    projection: np.ndarray
    neural: bytes | None = None


@dataclass(frozen=True, eq=False)
class Traits:
    """The trait network's embedding of the speech, split in two ways.

    Attributes:
        counts: (units,) outputs that fall in each unit.
        sums: (units, size) their terms; all of them together, over all the counts, are the embedding.
        windows: (windows, size) the embedding of each whole `WINDOW_FRAMES` of speech.
    """

    counts: np.ndarray
    sums: np.ndarray
    windows: np.ndarray


@dataclass(frozen=True, eq=False)
class Source:
    speech: Speech
    networks: Networks

    @cached_property
    def f0_hz(self) -> np.ndarray:
        """(frames,), NaN where there is no voiced speech."""
        track = np.concatenate([f0_track(samples, RATE_HZ) for _, samples in self.speech.sound.blocks()])
        return np.where(self.speech.spoken, track, np.nan)

    @cached_property
    def traits(self) -> Traits:
        """The network hears the voice a little lower and a little higher, and errs differently each time."""
        low, high = (self._traits(warp) for warp in WARPS)
        return Traits(low.counts, np.hstack([low.sums, high.sums]), np.hstack([low.windows, high.windows]))

    def _traits(self, warp: float) -> Traits:
        speech, projection = self.speech, self.networks.projection
        frames, width = np.flatnonzero(speech.spoken), projection.shape[1] // 2
        counts, moments = np.zeros(len(UNITS)), np.zeros((2, len(UNITS), width))
        spectrogram, windows = speech.sound.spectrogram, []
        bands = TELEPHONE_MELS | ((spectrogram.bandwidth_hz or 0) >= WIDEBAND_HZ)
        warping = frequency_warp(warp) * bands
        for block, outputs in run_in_blocks(
            self.networks.traits,
            lambda block: spectrogram.normalised(frames[block], speech.channel) @ warping,
            len(frames),
            stride=_STRIDE,
        ):
            members = np.eye(len(UNITS), dtype=np.float32)[speech.labelling.units[frames[block][::_STRIDE]]]
            powers, whole = (outputs, outputs * outputs), len(outputs) // _WINDOW
            counts += members.sum(axis=0)
            for moment, power in zip(moments, powers, strict=True):
                moment += members.T @ power
            mean, square = (x[: whole * _WINDOW].reshape(whole, _WINDOW, width).mean(axis=1) for x in powers)
            windows.append(
                np.hstack([mean, np.sqrt(np.abs(square - mean**2) + _VARIANCE_FLOOR)]) @ projection.T
            )
        # A standard deviation is a variance over itself, and a variance is a sum over frames.
        mean = moments[0].sum(axis=0) / counts.sum()
        squares = moments[1] - 2 * mean * moments[0] + counts[:, None] * (mean**2 + _VARIANCE_FLOOR)
        terms = np.hstack([moments[0], squares / np.sqrt(squares.sum(axis=0) / counts.sum())])
        return Traits(counts, terms.astype(np.float32) @ projection.T, np.concatenate(windows))
