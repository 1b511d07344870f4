"""Compares two sides: the likelihood ratio and its reasons."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import Description
from idiovox.cues.ltas import LtasComparison, LtasCue
from idiovox.display import Displayed
from idiovox.engine import verbal
from idiovox.engine.explaining import Contribution, explain, pairing_of, phone_totals
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import Pairing, Profile, System
from idiovox.engine.profiling import pool, profile_of, refuse_mixture, source_of
from idiovox.engine.provenance import short
from idiovox.engine.scoring import shared_audio
from idiovox.errors import InputError
from idiovox.recording import Recording, RecordingLike, as_recording
from idiovox.verbs.inspecting import Inspection, inspection_of

SideLike = RecordingLike | Sequence[RecordingLike]

_SHORT_S = 10
_UNCLEAR = 0.55
_SIDE_OPTIONS = re.compile(r"--(channel|speaker|turns|labels|tier|alphabet)\b")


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


def _side(name: str, side: SideLike, system: System, on_step: Callable[[str], object]) -> Side:
    cues = [cue for cue in CUES if cue != "neural" or cue in system.cues]
    inspections, profiles, tracks = [], [], []
    try:
        for recording in side_recordings(side):
            on_step(f"Measuring {recording.name}")
            source = source_of(recording, system)
            profiles.append(profile_of(source, cues))
            refuse_mixture(source, system)
            inspections.append(inspection_of(source, system))
            tracks.append(source.f0_hz[~np.isnan(source.f0_hz)])
    except InputError as error:
        raise InputError(_SIDE_OPTIONS.sub(rf"--{name}-\1", str(error))) from error
    if not profiles:
        raise InputError(f"The {name} side has no recording. Give one or more.")
    for later in range(1, len(profiles)):
        earlier = [marks for profile in profiles[:later] for marks in profile.landmarks]
        if found := shared_audio(earlier, profiles[later].landmarks):
            raise InputError(
                f"{inspections[found[0]].recording} and {inspections[later].recording} hold the same audio, "
                "which would count twice. Leave one out."
            )
    names = ", ".join(str(found.recording) for found in inspections)
    return Side(tuple(inspections), pool(profiles, names), np.concatenate(tracks))


def pair_cautions(
    sides: dict[str, Side], pairing: Pairing, unbounded: float, system: System
) -> tuple[str, ...]:
    cautions = []
    for name, side in sides.items():
        for found in side.recordings:
            cautions += [f"{found.recording.name}: {caution}" for caution in found.cautions]
            if short([found.sha256]) in system.fitted_on.files:
                cautions.append(
                    f"{found.recording.name}: The system was fitted on it, so the LR may be too strong."
                )
        if side.profile.speech_s < _SHORT_S:
            cautions.append(f"The {name} side has only {side.profile.speech_s:.1f} s of speech.")
    if all(side.profile.clarity < _UNCLEAR for side in sides.values()):
        cautions.append(
            "Both sides are degraded or unlike the system's population. Calibrate on speech like the case's."
        )
    if not pairing.bounds[0] <= unbounded <= pairing.bounds[1]:
        cautions.append("The LR is held at the limit of what the system's calibration data can support.")
    return tuple(cautions)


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
    sides = {
        name: _side(name, side, system, on_step)
        for name, side in (("known", known), ("questioned", questioned))
    }
    a, b = (side.profile for side in sides.values())
    if found := shared_audio(a.landmarks, b.landmarks):
        first, second = (
            side.recordings[place].recording for side, place in zip(sides.values(), found, strict=True)
        )
        raise InputError(same_audio(first, second))
    name, pairing = pairing_of(a, b, system)
    offset, contributions = explain(a, b, system)
    unbounded = offset + sum(term.log10_lr for term in contributions)
    both = {cue: (a.measurements[cue], b.measurements[cue]) for cue in a.measurements}
    return Comparison(
        float(np.clip(unbounded, *pairing.bounds)),
        unbounded,
        offset,
        contributions,
        LtasCue().compared(both["ltas"], pairing.models["ltas"]),
        pair_cautions(sides, pairing, unbounded, system),
        tuple(figure for cue, measurements in both.items() for figure in CUES[cue].describe(measurements)),
        name,
        sides["known"],
        sides["questioned"],
        system,
    )


def same_audio(first: object, second: object) -> str:
    return (
        f"{first} and {second} hold the same audio, so their likeness says nothing about the speakers. "
        "Give two different recordings, or select parts that do not overlap."
    )
