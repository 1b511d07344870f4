"""What the cues measure from. Tracks that several cues need are made once, on first use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.cues.embedding import Traits, traits
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.pitch import f0_track
from idiovox.phones.speech import Speech


@dataclass(frozen=True, eq=False)
class Networks:
    """A system's ONNX graphs.

    Attributes:
        projection: Maps the means and standard deviations of the trait network's outputs to an embedding.
        neural: The user's speaker model for the `neural` cue.
        warps: The trait network hears the speech once for each, with its frequencies moved by that factor.
    """

    labeller: bytes
    traits: bytes
    projection: np.ndarray
    neural: bytes | None = None
    warps: tuple[float, ...] = (1.0,)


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
        return traits(self.speech, self.networks.traits, self.networks.projection, self.networks.warps)
