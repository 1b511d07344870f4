"""Scores a corpus's speakers against each other as a case's known and questioned exhibits are."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idiovox.calibration.profiled import MATCHED
from idiovox.casework.conditions import Match
from idiovox.casework.matching import matched
from idiovox.casework.validation import Quality
from idiovox.cues.base import PAIRINGS
from idiovox.engine.examining import examine
from idiovox.engine.model import System
from idiovox.engine.profiling import pool, profile_of
from idiovox.engine.weighing import Prepared, Scales, prepared
from idiovox.errors import InputError
from idiovox.recording import Entry, Recording
from idiovox.runs.parallel import Run, map_recordings

Sitting = list[Entry]


class Trial(NamedTuple):
    log10_lr: float
    known_speaker: str
    questioned_speaker: str
    pairing: str


@dataclass(frozen=True, eq=False)
class Take:
    """A sitting, made like an exhibit."""

    prepared: Prepared
    narrow: bool
    quality: Quality


class Tried(NamedTuple):
    """``takes`` has each side's, with None for those that could give no LR. ``refused`` counts pairs of the others."""

    trials: list[Trial]
    takes: dict[str, list[Take | None]]
    refused: int


def tried(
    sittings: Sequence[Sitting],
    sides: dict[str, tuple[Match, ...]],
    speech_share: float,
    system: System,
    run: Run | None,
) -> Tried:
    """Each sitting is made like one exhibit of each side and band. Then each known take meets each questioned one."""
    kinds = [
        (side, alike)
        for side, own in sides.items()
        for narrow in (False, True)
        if (alike := [one for one in own if one.narrow == narrow])
    ]
    draws = np.random.default_rng(0)
    jobs = [(sitting, [alike[draws.integers(len(alike))] for _, alike in kinds]) for sitting in sittings]
    takes: dict[str, list[Take | None]] = {side: [] for side in sides}
    rows: dict[str, list[tuple[int, Sitting, bool]]] = {side: [] for side in sides}
    scales, numbers = Scales(system, len(jobs) * len(kinds)), itertools.count()
    results = map_recordings(
        functools.partial(_takes, system, speech_share), jobs, run=run, label="Validating"
    )
    for sitting, found in zip(sittings, results, strict=True):
        if isinstance(found, InputError):
            raise found
        for (side, _), take in zip(kinds, found, strict=True):
            takes[side].append(take)
            if take:
                scales[row := next(numbers)] = take.prepared
                rows[side].append((row, sitting, take.narrow))
    pairs = [(a, b) for a, b in itertools.product(*rows.values()) if _comparable(a[1], b[1])]
    weights = scales.weigh(*np.array([(a[0], b[0]) for a, b in pairs], int).reshape(-1, 2).T)
    trials = [
        Trial(float(log10_lr), a[1][0].speaker, b[1][0].speaker, PAIRINGS[a[2] + b[2]])
        for log10_lr, (a, b) in zip(weights.log10_lr, pairs, strict=True)
        if not np.isnan(log10_lr)
    ]
    return Tried(trials, takes, len(weights.refusals))


def _comparable(one: Sitting, other: Sitting) -> bool:
    if one[0].speaker == other[0].speaker:
        return one is not other
    return all(one[0].cell(name).casefold() == other[0].cell(name).casefold() for name in MATCHED)


def _takes(system: System, speech_share: float, job: tuple[Sitting, list[Match]]) -> list[Take | None]:
    return [_take(recording, system) for recording in matched(*job, speech_share)]


def _take(recording: Recording, system: System) -> Take | None:
    try:
        profile = pool([profile_of(examine(recording, system), system.cues)])
        quality = Quality(profile.speech_s, profile.bandwidth_hz, profile.snr_db)
        return Take(prepared(profile, system), profile.narrow, quality)
    except InputError:
        return None
