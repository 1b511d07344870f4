"""What a likelihood ratio depends on: two Profiles and a System."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from idiovox.cues.base import Measurement, Model
from idiovox.cues.source import Networks
from idiovox.display import Displayed
from idiovox.dsp.quality import WIDEBAND_HZ
from idiovox.stats.fusion import Fusion
from idiovox.stats.performance import Performance


@dataclass(frozen=True, eq=False)
class AudioPrint:
    """A recording's name, and the pattern by which its audio is recognised elsewhere."""

    name: str
    landmarks: np.ndarray


@dataclass(frozen=True, eq=False)
class Profile:
    """What is compared of one speaker's recordings. It depends on a system's networks, not on its population.

    Attributes:
        speech_s: Without audio that repeats.
        clarity: How sure the labeller was; it falls with codecs, echo and unfamiliar speech.
        triplets: Its wording, as runs of three phones.
        outline: What kind of sound it is, for `familiarity` to judge.
        prints: One for each recording.
    """

    measurements: dict[str, Measurement]
    speech_s: float
    bandwidth_hz: float
    snr_db: float
    clarity: float
    triplets: np.ndarray
    outline: np.ndarray
    prints: tuple[AudioPrint, ...]
    cautions: tuple[str, ...] = ()

    @property
    def narrow(self) -> bool:
        return self.bandwidth_hz < WIDEBAND_HZ

    def called(self, name: str, cautions: tuple[str, ...]) -> Profile:
        """One recording's profile under another name, and with these cautions."""
        return replace(self, prints=(AudioPrint(name, self.prints[0].landmarks),), cautions=cautions)


@dataclass(frozen=True, eq=False)
class Pairing:
    """How pairs of one combination of bandwidths are scored, and how well that did on unseen speakers.

    Attributes:
        models: Each cue's model of the population.
        familiar: The voices that the population has. Empty in a system of format 1.
        bounds: The lowest and highest log10 LR that the data supports.
        longest_s: Speech beyond this length adds no confidence, since none longer was seen.
        same_quantiles, different_quantiles: Bounded log10 LRs at evenly spaced ranks, for a Tippett plot.
    """

    models: dict[str, Model]
    familiar: Model
    fusion: Fusion
    bounds: tuple[float, float]
    longest_s: float
    performance: Performance
    same_quantiles: np.ndarray
    different_quantiles: np.ndarray


@dataclass(frozen=True)
class CueWorth:
    """A cue on unseen speakers: its EER alone, and how far Cllr rises without it (or falls with it)."""

    cue: str
    weighted: bool
    eer_pct: float
    cllr_gain: float


@dataclass(frozen=True, eq=False)
class Provenance:
    """Short hashes of the files that something was fitted on, and of the public ids of the shipped speakers."""

    speakers: np.ndarray
    files: np.ndarray


@dataclass(frozen=True)
class SystemFile:
    """The file that a system was read from. ``reported_sha256`` is the hash that format 1 gave in reports."""

    name: str
    sha256: str
    version: int
    reported_sha256: str | None


@dataclass(frozen=True, eq=False)
class System(Displayed):
    """Made by `idiovox.calibrate`, and stored by `idiovox.save_system`.

    Attributes:
        population: Who the different-speaker proposition is about, in words.
        speakers: How many speakers the population statistics, and how many the calibration, rest on.
        channels: What was simulated.
        most_hz: Every recording is used only up to here.
        cues: The cues that have weight, in the order of the fusions' weights.
        pairings: Those of ``wide``, ``mixed`` and ``narrow`` that the data covered.
        norms: Percentiles of each phone's figures in the population. Empty in a system of format 1.
        trained_on: What the networks were trained on.
        fitted_on: What any part of the system, or of the one it was adapted from, was fitted on.
    """

    population: str
    speakers: tuple[int, int]
    channels: tuple[str, ...]
    networks: Networks
    neural_sha256: str | None
    most_hz: float
    cues: tuple[str, ...]
    pairings: dict[str, Pairing]
    worth: tuple[CueWorth, ...]
    norms: Model
    trained_on: Provenance
    fitted_on: Provenance
    file: SystemFile | None = field(default=None, init=False)  # a changed copy has none

    @property
    def voice_cue(self) -> str:
        """The cue whose vectors measure a voice, wherever one is wanted without a likelihood ratio."""
        return "neural" if "neural" in self.cues else "traits"

    @cached_property
    def sha256(self) -> str:
        """That of the system's file, or of the file that it would be saved as."""
        from idiovox.engine.file import system_bytes

        return self.file.sha256 if self.file else hashlib.sha256(system_bytes(self)).hexdigest()

    @property
    def name(self) -> str:
        """For results to say which system made them: its file's name and the start of its hash."""
        return f"{self.file.name if self.file else 'unsaved'} ({self.sha256[:12]})"

    def to_dict(self) -> dict[str, Any]:
        """What it is, and how it did on its calibration pairs."""
        pairings = {
            name: {
                "bounds": list(own.bounds),
                "conditions": list(own.fusion.conditions),
                **asdict(own.performance),
            }
            for name, own in self.pairings.items()
        }
        return {
            "system": self.name,
            "system_sha256": self.sha256,
            "format": self.file and self.file.version,
            "format_1_sha256": self.file and self.file.reported_sha256,
            "population": self.population,
            "population_speakers": self.speakers[0],
            "calibration_speakers": self.speakers[1],
            "channels": list(self.channels),
            "neural_sha256": self.neural_sha256,
            "cues": [asdict(cue) for cue in self.worth],
            "pairings": pairings,
        }

    def __repr__(self) -> str:
        return f"System({self.population!r}, cues={self.cues})"
