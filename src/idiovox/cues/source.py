"""What the cues measure from. Tracks that several cues need are made once, on first use."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from idiovox.cues.embedding import Traits, traits
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.pitch import f0_track
from idiovox.phones.inventory import NO_UNIT
from idiovox.phones.speech import Speech


@dataclass(frozen=True, eq=False)
class Networks:
    """A system's ONNX graphs.

    Attributes:
        projection: Maps the means and standard deviations of the trait network's outputs to an embedding.
        neural: The user's speaker model for the `neural` cue.
        warps: The trait network hears the speech once for each, with its frequencies moved by that factor.
        outliner: The layers that tell what kind of speech it is.
    """

    labeller: bytes
    traits: bytes
    projection: np.ndarray
    neural: bytes | None = None
    warps: tuple[float, ...] = (1.0,)
    outliner: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Source:
    """``most_pieces`` is more than 1 where the speech is to be resampled, which only a comparison does."""

    speech: Speech
    networks: Networks
    most_pieces: int = field(default=1, kw_only=True)
    _found: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def once[Found](self, measure: Callable[[Source], Found]) -> Found:
        """``measure(self)``, kept for the next call."""
        if measure not in self._found:
            self._found[measure] = measure(self)
        return self._found[measure]

    @cached_property
    def piece_of(self) -> np.ndarray:
        """(frames,) each frame's piece, from 0. The pieces are runs of about equally many whole tokens."""
        starts, ends, units = self.speech.tokens
        before = np.maximum(np.cumsum(units != NO_UNIT) - 1, 0)
        count = before[-1] + 1
        return np.repeat((before * min(self.most_pieces, count) // count).astype(np.int16), ends - starts)

    @cached_property
    def f0_hz(self) -> np.ndarray:
        """(frames,), NaN where there is no voiced speech."""
        track = np.concatenate([f0_track(samples, RATE_HZ) for _, samples in self.speech.sound.blocks()])
        return np.where(self.speech.spoken, track, np.nan)

    @cached_property
    def traits(self) -> Traits:
        networks = self.networks
        return traits(self.speech, self.piece_of, networks.traits, networks.projection, networks.warps)
