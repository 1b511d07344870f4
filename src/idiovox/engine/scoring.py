"""Scores pairs of profiles in bulk. Every verb's numbers come from here."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import PAIRINGS, Model, stacked
from idiovox.cues.cosine import VOICE
from idiovox.engine.conditions import conditions, trust
from idiovox.engine.familiarity import unfamiliarity
from idiovox.engine.model import Pairing, Profile, System
from idiovox.engine.vocabulary import vocabulary
from idiovox.engine.wording import as_bits
from idiovox.errors import InputError

type Sides = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


class Lrs(NamedTuple):
    bounded: np.ndarray
    unbounded: np.ndarray


def records(profiles: Sequence[Profile], models: Mapping[str, Model], familiar: Model) -> np.ndarray:
    """A structured array with all that is needed to score profiles of one band under one pairing's models."""
    columns = {
        "wording": np.array([as_bits(profile.triplets) for profile in profiles]),
        "vocabulary": np.array([vocabulary(profile.triplets, familiar) for profile in profiles]),
        "narrow": np.array([profile.narrow for profile in profiles], np.float32),
        "speech_s": np.array([profile.speech_s for profile in profiles], np.float32),
        "clarity": np.array([profile.clarity for profile in profiles], np.float32),
        "snr_db": np.array([profile.snr_db for profile in profiles], np.float32),
        "unfamiliar": unfamiliarity(profiles, familiar).astype(np.float32),
    }
    for cue, model in models.items():
        measurements = stacked([profile.measurements[cue] for profile in profiles])
        columns[cue] = CUES[cue].vectors(measurements, model, narrow=profiles[0].narrow).astype(np.float32)
    table = np.empty(len(profiles), [(name, x.dtype, x.shape[1:]) for name, x in columns.items()])
    for name, column in columns.items():
        table[name] = column
    return table


def prepare(profile: Profile, system: System) -> np.ndarray:
    """A profile's two records: against a wideband recording, and against a narrowband one.

    A record for a pairing that the system lacks is blank but for its band.
    """
    pairings = [system.pairings.get(PAIRINGS[profile.narrow + other]) for other in (0, 1)]
    if not any(pairings):
        raise uncovered(system)
    found = [records([profile], own.models, own.familiar) if own else None for own in pairings]
    blank = np.zeros_like(next(record for record in found if record is not None))
    blank["narrow"] = profile.narrow
    return np.concatenate([blank if record is None else record for record in found])


def uncovered(system: System) -> InputError:
    return InputError(
        f"The system for {system.population} was not calibrated on this combination of wideband and telephone "
        "speech.",
        "Calibrate it with --channel telephone, or on such recordings.",
    )


def cue_scores(
    a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, models: Mapping[str, Model]
) -> np.ndarray:
    """(pairs, cues), in the order of ``models``."""
    return np.column_stack([CUES[cue].scores(a[cue], rows_a, b[cue], rows_b, m) for cue, m in models.items()])


def by_pairing(
    a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, system: System
) -> Iterator[tuple[Pairing, np.ndarray, Sides]]:
    """Splits pairs of rows of two (n, 2) arrays of `prepare`: (pairing, which pairs, their records and rows)."""
    bands = 2 * a["narrow"][rows_a, 0] + b["narrow"][rows_b, 0]
    for own, other in np.ndindex(2, 2):
        pairs = np.flatnonzero(bands == 2 * own + other)
        if len(pairs) and (pairing := system.pairings.get(PAIRINGS[own + other])):
            yield pairing, pairs, (a[:, other], rows_a[pairs], b[:, own], rows_b[pairs])


def conditions_and_trust(sides: Sides, pairing: Pairing, system: System) -> tuple[np.ndarray, np.ndarray]:
    """What a pairing's fusion needs to know of the pairs from `by_pairing`, besides their scores."""
    given = conditions(*sides, pairing.fusion.conditions, pairing.longest_s)
    return given, trust(given, pairing.fusion.conditions, system.cues)


def log10_lrs(a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, system: System) -> Lrs:
    """The LR of each pair of rows of two (n, 2) arrays of `prepare`; NaN where the system lacks the pairing."""
    found = np.full((2, len(rows_a)), np.nan)
    for pairing, pairs, sides in by_pairing(a, rows_a, b, rows_b, system):
        scores = cue_scores(*sides, {cue: pairing.models[cue] for cue in system.cues})
        lrs = pairing.fusion.log10_lrs(scores, *conditions_and_trust(sides, pairing, system))
        found[:, pairs] = lrs.clip(*pairing.bounds), lrs
    return Lrs(*found)


def weights_and_offset(a: Profile, b: Profile, system: System) -> tuple[np.ndarray, float]:
    """Their unbounded log10 LR is these weights times the cues' centred scores, plus the offset."""
    first = np.zeros(1, int)
    for pairing, _, sides in by_pairing(
        prepare(a, system)[None], first, prepare(b, system)[None], first, system
    ):
        (given,), (trusted,) = conditions_and_trust(sides, pairing, system)
        gain, offset = pairing.fusion.gain_and_offset(given)
        return gain * (pairing.fusion.weights * trusted), float(offset)
    raise uncovered(system)


def voice_vector(profile: Profile, system: System) -> np.ndarray:
    """A vector of unit length whose cosines rank pairs as the system's main cue does, in any band."""
    cue = system.voice_cue
    pairing = system.pairings.get("mixed") or next(iter(system.pairings.values()))
    return records([profile], {cue: pairing.models[cue]}, {})[cue][0, VOICE]
