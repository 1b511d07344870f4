"""Fits the cues' models of a population, and scores pairs with models that have met neither speaker."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from idiovox.calibration.profiled import Pairs, Sample
from idiovox.cues import CUES
from idiovox.cues.base import PAIRINGS, Model, Population, stacked
from idiovox.engine.conditions import CONDITIONS, conditions
from idiovox.engine.scoring import cue_scores, records
from idiovox.names import numbered
from idiovox.stats.fusion import ScoredPairs

_FOLDS = 4


def fit_models(
    samples: Sequence[Sample], pairing: str, cues: Sequence[str], base: Mapping[str, Model]
) -> dict[str, Model]:
    """Each cue's model, adapted from ``base`` where that has one, in the precision of a system file.

    The shared lines are left out, so that the calibration meets them as it will meet a case's: unprepared.
    """
    used = [
        s for s in samples if PAIRINGS.index(pairing) - s.profile.narrow in (0, 1) and s.whole and not s.line
    ]
    speakers, narrow = numbered(s.speaker for s in used)[1], np.array([s.profile.narrow for s in used])
    models = {}
    for cue in cues:
        population = Population(stacked([s.profile.measurements[cue] for s in used]), speakers, narrow)
        model = CUES[cue].fit(population, pairing, base.get(cue))
        models[cue] = {key: x.astype(np.float16).astype(np.float32) for key, x in model.items()}
    return models


def left_out(
    samples: Sequence[Sample], pairs: Pairs, folds: int = _FOLDS
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of (samples to leave out, pairs among them), such that every pair comes once.

    Speakers are dealt into folds, like with like in turn, and each two folds are left out together.
    """
    paired = {
        samples[row].speaker: tuple(samples[row].columns.values())
        for row in np.union1d(pairs.first, pairs.second)
    }
    fold_of = {
        speaker: place % folds for place, speaker in enumerate(sorted(paired, key=lambda s: (paired[s], s)))
    }
    fold = np.array([fold_of.get(sample.speaker, -1) for sample in samples])
    waiting = np.ones(len(pairs.same), bool)
    for two in itertools.combinations(range(folds), 2):
        out = np.isin(fold, two)
        if (chosen := waiting & out[pairs.first] & out[pairs.second]).any():
            waiting &= ~chosen
            yield out, chosen


def scored(
    samples: Sequence[Sample],
    first: np.ndarray,
    second: np.ndarray,
    models: Mapping[str, Model],
    longest_s: float,
) -> tuple[np.ndarray, np.ndarray]:
    """(cue scores, conditions) of pairs of samples of one pairing."""
    rows = sorted(np.union1d(first, second), key=lambda row: samples[row].profile.narrow)
    bands = itertools.groupby((samples[row].profile for row in rows), lambda profile: profile.narrow)
    table = np.concatenate([records(list(profiles), models) for _, profiles in bands])
    place = np.zeros(len(samples), int)
    place[rows] = np.arange(len(rows))
    sides = (table, place[first], table, place[second])
    return cue_scores(*sides, models), conditions(*sides, tuple(CONDITIONS), longest_s)


def cross_scored(
    samples: Sequence[Sample],
    pairs: Pairs,
    pairing: str,
    cues: Sequence[str],
    base: Mapping[str, Model],
    longest_s: float,
) -> ScoredPairs:
    """Every pair, scored by models that were fitted without its speakers."""
    scores, given = np.zeros((len(pairs.same), len(cues))), np.zeros((len(pairs.same), len(CONDITIONS)))
    for out, chosen in left_out(samples, pairs):
        models = fit_models(list(itertools.compress(samples, ~out)), pairing, cues, base)
        scores[chosen], given[chosen] = scored(
            samples, pairs.first[chosen], pairs.second[chosen], models, longest_s
        )
    return ScoredPairs(scores, given, pairs.same, pairs.weights)
