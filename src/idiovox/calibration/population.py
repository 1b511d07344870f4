"""Fits the cues' models of a population, and scores pairs with models that have met neither speaker."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from idiovox.calibration.pairs import Pairs, worth
from idiovox.calibration.profiled import ProfiledPassage
from idiovox.cues import CUES
from idiovox.cues.base import PAIRINGS, Model, Population, stacked
from idiovox.cues.segments import fit_norms
from idiovox.engine.conditions import conditions, trust
from idiovox.engine.familiarity import fit_familiar
from idiovox.engine.model import Pairing
from idiovox.engine.scoring import cue_scores, records
from idiovox.engine.vocabulary import fit_vocabulary
from idiovox.names import numbered
from idiovox.stats.fusion import ScoredPairs

LEAST_CORPORA = 3
"""For whole corpora to be left out in turn."""
_FOLDS = 4


class Models(NamedTuple):
    cues: dict[str, Model]
    familiar: Model


def fit_models(
    passages: Sequence[ProfiledPassage], pairing: str, cues: Sequence[str], base: Pairing | None
) -> Models:
    """Each cue's model, adapted from ``base`` where that has one, in the precision of a system file.

    The shared lines are left out, so that the calibration meets them as it will meet a case's: unprepared.
    """
    used = [
        p for p in passages if PAIRINGS.index(pairing) - p.profile.narrow in (0, 1) and p.whole and not p.line
    ]
    speakers, narrow = numbered(p.speaker for p in used)[1], np.array([p.profile.narrow for p in used])
    models, sources = {}, numbered((p.speaker, p.session, p.files) for p in used)[1]
    for cue in cues:
        population = Population(
            stacked([p.profile.measurements[cue] for p in used]), speakers, narrow, sources
        )
        model = CUES[cue].fit(population, pairing, base.models.get(cue) if base else None)
        models[cue] = {key: x.astype(np.float16).astype(np.float32) for key, x in model.items()}
    profiles = [p.profile for p in used]
    return Models(models, fit_familiar(profiles) | fit_vocabulary([profile.triplets for profile in profiles]))


def norms_of(passages: Sequence[ProfiledPassage]) -> Model:
    used = [(p.segments, p.speaker, p.profile.narrow) for p in passages if p.segments]
    segments, speakers, narrow = zip(*used, strict=True)
    return fit_norms(Population(stacked(segments), numbered(speakers)[1], np.array(narrow)))


def speakers_left_out(
    passages: Sequence[ProfiledPassage], pairs: Pairs
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of (passages to leave out, pairs among them), such that every pair comes once.

    Speakers are dealt into folds, like with like in turn, and each two folds are left out together.
    """
    paired = {
        passages[row].speaker: tuple(passages[row].columns.values())
        for row in np.union1d(pairs.first, pairs.second)
    }
    fold_of = {
        speaker: place % _FOLDS for place, speaker in enumerate(sorted(paired, key=lambda s: (paired[s], s)))
    }
    fold = np.array([fold_of.get(passage.speaker, -1) for passage in passages])
    waiting = np.ones(len(pairs.same), bool)
    for two in itertools.combinations(range(_FOLDS), 2):
        out = np.isin(fold, two)
        if (chosen := waiting & out[pairs.first] & out[pairs.second]).any():
            waiting &= ~chosen
            yield out, chosen


def left_out(passages: Sequence[ProfiledPassage], pairs: Pairs) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """As `speakers_left_out`, but whole corpora where there are several: a case comes from none of them."""
    _, corpora = numbered(passage.columns.get("corpus") for passage in passages)
    if len(paired := np.unique(corpora[pairs.first])) < LEAST_CORPORA:
        return speakers_left_out(passages, pairs)
    return ((corpora == corpus, corpora[pairs.first] == corpus) for corpus in paired)


def _scored(
    passages: Sequence[ProfiledPassage], pairs: Pairs, models: Models, names: Sequence[str], longest_s: float
) -> tuple[np.ndarray, np.ndarray]:
    """(cue scores, conditions) of pairs of one pairing."""
    rows = sorted(np.union1d(pairs.first, pairs.second), key=lambda row: passages[row].profile.narrow)
    bands = itertools.groupby((passages[row].profile for row in rows), lambda profile: profile.narrow)
    table = np.concatenate([records(list(profiles), *models) for _, profiles in bands])
    place = np.zeros(len(passages), int)
    place[rows] = np.arange(len(rows))
    sides = (table, place[pairs.first], table, place[pairs.second])
    return cue_scores(*sides, models.cues), conditions(*sides, names, longest_s)


def cross_scored(
    passages: Sequence[ProfiledPassage],
    pairs: Pairs,
    pairing: str,
    cues: Sequence[str],
    base: Pairing | None,
    *,
    names: Sequence[str],
    longest_s: float,
) -> ScoredPairs:
    """Every pair with the conditions in ``names``, scored by models that were fitted without its speakers."""
    scores, given = np.zeros((len(pairs.same), len(cues))), np.zeros((len(pairs.same), len(names)))
    for out, chosen in left_out(passages, pairs):
        models = fit_models(list(itertools.compress(passages, ~out)), pairing, cues, base)
        scores[chosen], given[chosen] = _scored(passages, pairs[chosen], models, names, longest_s)
    return ScoredPairs(scores, given, pairs.same, *worth(passages, pairs), trust(given, names, cues))
