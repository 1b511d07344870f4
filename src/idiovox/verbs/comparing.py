"""Compares two sides: the likelihood ratio and its reasons."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import Description
from idiovox.cues.ltas import LtasComparison, LtasCue
from idiovox.display import Displayed
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.quality import NARROW_HZ
from idiovox.engine import verbal
from idiovox.engine.examining import examine
from idiovox.engine.explaining import Contribution, explain, pairing_of, phone_totals
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import pool
from idiovox.engine.shared_audio import refuse_repeats
from idiovox.engine.weighing import weigh
from idiovox.errors import InputError
from idiovox.recording import Recording, RecordingLike, as_recording
from idiovox.verbs.inspecting import Inspection, inspection_of

SideLike = RecordingLike | Sequence[RecordingLike]


@dataclass(frozen=True, eq=False)
class Side:
    """One speaker's recordings, and their pooled profile. ``f0_hz`` holds the F0 of every voiced 10 ms."""

    recordings: tuple[Inspection, ...]
    profile: Profile
    f0_hz: np.ndarray


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    """``unbounded_log10_lr`` is ``offset`` plus the contributions; ``log10_lr`` is that within the bounds.

    Attributes:
        offset: What the calibration adds for the pair's conditions.
        pairing: ``wide``, ``mixed`` or ``narrow``: which of the system's calibrations applies.
        descriptions: Figures of every cue, also of those without weight.
    """

    log10_lr: float
    unbounded_log10_lr: float
    offset: float
    contributions: tuple[Contribution, ...]
    ltas: LtasComparison
    cautions: tuple[str, ...]
    descriptions: tuple[Description, ...]
    pairing: str
    known: Side
    questioned: Side
    system: System

    @property
    def sentence(self) -> str:
        return verbal.sentence(self.log10_lr)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.system.pairings[self.pairing].bounds

    @property
    def by_cue(self) -> dict[str, float]:
        return {cue: sum(c.log10_lr for c in self.contributions if c.cue == cue) for cue in self.system.cues}

    @property
    def by_phone(self) -> dict[str, float]:
        return phone_totals(self.contributions)

    def to_dict(self) -> dict[str, Any]:
        ltas = self.ltas
        return {
            "log10_lr": self.log10_lr,
            "unbounded_log10_lr": self.unbounded_log10_lr,
            "bounds": list(self.bounds),
            "sentence": self.sentence,
            "scale": verbal.SCALE,
            "population": self.system.population,
            "system_sha256": self.system.sha256,
            "pairing": self.pairing,
            "offset": self.offset,
            "cues": self.by_cue,
            "contributions": [dataclasses.asdict(term) for term in self.contributions],
            "ltas": {
                "sddd_db": ltas.sddd_db,
                "r": ltas.r,
                "band_hz": list(ltas.band_hz),
                "bands": [dataclasses.asdict(band) for band in ltas.bands],
            },
            "descriptions": [dataclasses.asdict(figure) for figure in self.descriptions],
            "known": [found.summary() for found in self.known.recordings],
            "questioned": [found.summary() for found in self.questioned.recordings],
            "cautions": list(self.cautions),
        }

    def __repr__(self) -> str:
        return f"Comparison(log10_lr={self.log10_lr:.2f}: {self.sentence})"


def side_recordings(side: SideLike) -> list[Recording]:
    is_one = not isinstance(side, list | tuple) or (
        len(side) == 2 and isinstance(side[1], int | float | np.number)
    )
    several: Any = [side] if is_one else side
    return [as_recording(audio) for audio in several]


def measure_side(
    name: str, side: SideLike, system: System, on_step: Callable[[str], object] = lambda step: None
) -> Side:
    """Profile one speaker's recordings. An error's ``place`` holds ``name``."""
    if not (recordings := side_recordings(side)):
        raise InputError(f"The {name} side has no recording.", "Give one or more.")
    parts = []
    for number, recording in enumerate(recordings, 1):
        on_step(f"Measuring {recording.name}")
        try:
            parts.append(measure_recording(recording, system))
        except InputError as error:
            error.place = name, number
            raise
    return pooled_side(parts, system)


def measure_recording(recording: Recording, system: System, *, most_hz: float = RATE_HZ / 2) -> Side:
    """One recording with every cue, also those without weight. It is a side once `pooled_side` has passed it."""
    found = examine(recording, system, most_hz=most_hz)
    profile = found.profile(cue for cue in CUES if cue != "neural" or cue in system.cues)
    return Side((inspection_of(found),), profile, found.f0_hz[~np.isnan(found.f0_hz)])


def pooled_side(parts: Sequence[Side], system: System) -> Side:
    """One speaker's recordings as one side. If any is narrowband, the others are measured again in its band."""
    refuse_repeats([one for part in parts for one in part.profile.prints])
    profiles = [part.profile for part in parts]
    if any(profile.narrow for profile in profiles):
        for place, part in enumerate(parts):
            if not part.profile.narrow:
                vouched = dataclasses.replace(part.recordings[0].recording, one_voice=True)
                narrowed = measure_recording(vouched, system, most_hz=NARROW_HZ).profile
                profiles[place] = dataclasses.replace(narrowed, cautions=part.profile.cautions)
    inspections = tuple(found for part in parts for found in part.recordings)
    return Side(inspections, pool(profiles), np.concatenate([part.f0_hz for part in parts]))


def compare_sides(known: Side, questioned: Side, system: System) -> Comparison:
    a, b = known.profile, questioned.profile
    weight, (name, pairing) = weigh(a, b, system), pairing_of(a, b, system)
    _, contributions = explain(a, b, system)
    both = {cue: (a.measurements[cue], b.measurements[cue]) for cue in a.measurements}
    return Comparison(
        weight.log10_lr,
        weight.unbounded_log10_lr,
        weight.unbounded_log10_lr - sum(term.log10_lr for term in contributions),
        contributions,
        LtasCue().compared(both["ltas"], pairing.models["ltas"]),
        weight.cautions,
        tuple(figure for cue, measurements in both.items() for figure in CUES[cue].describe(measurements)),
        name,
        known,
        questioned,
        system,
    )


def compare(
    known: SideLike,
    questioned: SideLike,
    *,
    system: SystemLike = None,
    on_step: Callable[[str], object] = lambda step: None,
) -> Comparison:
    """How much likelier the speech is from one speaker than from two of the system's population, and why.

    Args:
        known, questioned: A path, ``(samples, rate_hz)`` or a `Recording`, or a list of them from one speaker.
        system: A system or its file; the default one if None.
        on_step: Told of each recording as its turn comes.

    Raises:
        InputError: A side cannot be used, or the sides share audio.
    """
    system = load_system(system)
    sides = (
        measure_side("known", known, system, on_step),
        measure_side("questioned", questioned, system, on_step),
    )
    return compare_sides(*sides, system)
