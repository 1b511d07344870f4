"""Splits a pair's log10 LR into one term for each part of each cue."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from idiovox.cues import CUES
from idiovox.cues.base import PAIRINGS
from idiovox.engine.model import Pairing, Profile, System
from idiovox.engine.scoring import gain_and_offset, uncovered
from idiovox.phones.inventory import UNITS


@dataclass(frozen=True)
class Contribution:
    """One term of the log10 LR. ``part`` is a phone in IPA, a band or a figure's name."""

    cue: str
    part: str
    log10_lr: float


def phone_totals(contributions: Sequence[Contribution]) -> dict[str, float]:
    """Each phone's log10 LR over all cues, from most for to most against the same speaker."""
    totals: dict[str, float] = defaultdict(float)
    for term in contributions:
        if term.part in UNITS:
            totals[term.part] += term.log10_lr
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def pairing_of(a: Profile, b: Profile, system: System) -> tuple[str, Pairing]:
    name = PAIRINGS[a.narrow + b.narrow]
    if name not in system.pairings:
        raise uncovered(system)
    return name, system.pairings[name]


def explain(a: Profile, b: Profile, system: System) -> tuple[float, tuple[Contribution, ...]]:
    """The offset and the terms of two profiles' unbounded log10 LR.

    A part counts for the same speaker only where it is more alike than its share of the cue's break-even score.
    """
    _, pairing = pairing_of(a, b, system)
    gain, offset = gain_and_offset(a, b, system)
    contributions = []
    for cue, weight, centre in zip(system.cues, pairing.fusion.weights, pairing.fusion.centres, strict=True):
        sides = (a.measurements[cue], b.measurements[cue])
        terms, shares = CUES[cue].explain(sides, pairing.models[cue], (a.narrow, b.narrow))
        offset -= gain * weight * centre * (not shares.any())
        values = gain * weight * (terms - shares * centre)
        contributions += [
            Contribution(cue, part, float(x)) for part, x in zip(CUES[cue].parts, values, strict=True) if x
        ]
    return float(offset), tuple(contributions)
