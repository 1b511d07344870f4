"""Splits a pair's log10 LR into one term for each part of each cue."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import PAIRINGS, Measurement
from idiovox.cues.pieces import PiecedCue
from idiovox.engine.model import Pairing, Profile, System
from idiovox.engine.scoring import uncovered, weights_and_offset
from idiovox.phones.inventory import CLASS_OF_UNIT, UNITS

Pieces = Mapping[str, Measurement]
"""For each `PiecedCue` that has weight, one side's stacked pieces."""

_HALF_KEPT = 8  # outputs of the trait network on both sides together, 40 ms each
_SAME_CLASS = CLASS_OF_UNIT[:-1, None] == CLASS_OF_UNIT[:-1]


@dataclass(frozen=True)
class Contribution:
    """One term of the log10 LR. ``part`` is a phone in IPA, a band or a figure's name."""

    cue: str
    part: str
    log10_lr: float


class Explanation(NamedTuple):
    """``by_pieces`` holds the phones' terms over all cues, as (first side's pieces, second side's, units)."""

    offset: float
    contributions: tuple[Contribution, ...]
    by_pieces: np.ndarray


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


def explain(
    a: Profile, b: Profile, system: System, pieces: tuple[Pieces, Pieces] | None = None
) -> Explanation:
    """The offset and the terms of two profiles' unbounded log10 LR. Without ``pieces``, each side is one piece.

    A part counts for the same speaker only where it is more alike than its share of the cue's break-even score.
    """
    (_, pairing), narrow = pairing_of(a, b, system), (a.narrow, b.narrow)
    weights, offset = weights_and_offset(a, b, system)
    contributions, by_pieces, crediting = [], np.zeros((1, 1, len(UNITS))), _crediting(a, b)
    for name, weight, centre in zip(system.cues, weights, pairing.fusion.centres, strict=True):
        cue, model, sides = CUES[name], pairing.models[name], (a.measurements[name], b.measurements[name])
        if isinstance(cue, PiecedCue):
            own = (pieces[0][name], pieces[1][name]) if pieces else (sides[0][None], sides[1][None])
            terms, shares = cue.explain_pieces(sides, own, model, narrow)
        else:
            terms, shares = (found[None, None] for found in cue.explain(sides, model, narrow))
        offset -= weight * centre * (not shares.any())
        values = weight * (terms - shares * centre)
        if isinstance(cue, PiecedCue):
            values[..., : len(UNITS)] = values[..., : len(UNITS)] @ crediting
            by_pieces = by_pieces + values[..., : len(UNITS)]
        totals = values.sum(axis=(0, 1)).tolist()
        contributions += [Contribution(name, part, x) for part, x in zip(cue.parts, totals, strict=True) if x]
    return Explanation(float(offset), tuple(contributions), by_pieces)


def _crediting(a: Profile, b: Profile) -> np.ndarray:
    """(units, units) the map that pools rare phones with their class. A class's total stays as it is.

    A phone keeps more of its own term the longer it is heard, and none if neither side has a token of it: that
    term comes from frames that the labeller found a little like the phone. The rest is shared by time among the
    phones of the class, or among all if the class was not heard.
    """
    times = (a.measurements["traits"].counts + b.measurements["traits"].counts).astype(float)
    heirs = np.where((_SAME_CLASS @ times > 0)[:, None], _SAME_CLASS, True) * times
    kept = times / (times + _HALF_KEPT)
    return np.diag(kept) + (1 - kept)[:, None] * heirs / heirs.sum(axis=1, keepdims=True)
