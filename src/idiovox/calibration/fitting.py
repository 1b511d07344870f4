"""From profiled samples to a System: population, choice of cues, fusion, calibration and bounds."""

import dataclasses
import hashlib
from collections.abc import Sequence

import numpy as np

from idiovox.calibration.passages import USUAL_CHANNELS
from idiovox.calibration.population import cross_scored, fit_models
from idiovox.calibration.profiled import Pairs, Recipe, Sample, pairs_among
from idiovox.cues.base import PAIRINGS, Model
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.quality import NARROW_HZ
from idiovox.engine.conditions import CONDITIONS
from idiovox.engine.model import CueWorth, Pairing, Provenance, System
from idiovox.errors import InputError
from idiovox.stats.calibration import cllr, elub
from idiovox.stats.fusion import Fusion, ScoredPairs, fit_fusions
from idiovox.stats.performance import performance
from idiovox.stats.roc import eer

LEAST_SPEAKERS = 16
"""With recordings from two sittings."""
_ALWAYS = ("phones", "traits", "neural")
_LEAST_GAIN = 0.004  # of Cllr, for a cue to get weight
_PULL = 0.1  # over the number of speakers


class TooFewSpeakersError(InputError):
    pass


def _pairs(samples: Sequence[Sample], paired: set[str], least: int) -> dict[str, Pairs]:
    """The pairings in which enough speakers can be compared with themselves and with others."""
    rows = np.flatnonzero([sample.speaker in paired for sample in samples])
    found, most = {}, 0
    for narrow_sides, name in enumerate(PAIRINGS) if len(rows) else ():
        pairs = pairs_among(samples, rows, narrow_sides)
        most = max(most, repeated := len({samples[row].speaker for row in pairs.first[pairs.same]}))
        if repeated >= least and pairs.weights[~pairs.same].sum() >= least:
            found[name] = pairs
    if not found:
        raise TooFewSpeakersError(
            f"The corpus is too small: {most} of its speakers have usable speech from two sessions (or, where "
            f"sessions are not given, in two files). A calibration needs {least}, with others of the same sex "
            "and language; aim for 20 or more. Speakers that the system was already fitted on do not count."
        )
    return found


def _fused(
    groups: Sequence[ScoredPairs], columns: list[int], priors: list[Fusion] | None
) -> tuple[list[Fusion], float]:
    """The fusions of some of the cues, and their mean Cllr."""
    chosen = [dataclasses.replace(group, scores=group.scores[:, columns]) for group in groups]
    pull = _PULL / max(group.weights[group.same].sum() for group in groups) * (1 if priors is None else 4)
    fusions = fit_fusions(
        chosen,
        only_lower={name: name in ("shared noise", "channel likeness", "novelty") for name in CONDITIONS},
        priors=priors,
        pull=pull,
    )
    costs = [
        cllr(*_by_truth(g, f.log10_lrs(g.scores, g.conditions)), **_weights(g))
        for g, f in zip(chosen, fusions, strict=True)
    ]
    return fusions, float(np.mean(costs))


def _by_truth(group: ScoredPairs, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values[group.same], values[~group.same]


def _weights(group: ScoredPairs) -> dict[str, np.ndarray]:
    return {"same_weights": group.weights[group.same], "different_weights": group.weights[~group.same]}


def _choose(
    groups: Sequence[ScoredPairs], cues: Sequence[str], *, all_kept: bool
) -> tuple[list[int], list[CueWorth]]:
    """Add the cue that lowers Cllr most, for as long as one lowers it enough."""

    def gain(columns: list[int], column: int) -> float:
        without, with_it = sorted(set(columns) - {column}), sorted({*columns, column})
        return _fused(groups, without, None)[1] - _fused(groups, with_it, None)[1]

    kept = [column for column, cue in enumerate(cues) if all_kept or cue in _ALWAYS]
    while True:
        gains = [gain(kept, column) for column in range(len(cues))]
        best = max(set(range(len(cues))) - set(kept), key=gains.__getitem__, default=None)
        if best is None or gains[best] < _LEAST_GAIN:
            break
        kept = sorted([*kept, best])
    alone = [
        np.mean([eer(*_by_truth(g, g.scores[:, c]), **_weights(g)) for g in groups]) for c in range(len(cues))
    ]
    return kept, [CueWorth(cue, c in kept, 100 * float(alone[c]), gains[c]) for c, cue in enumerate(cues)]


def _pairing(
    models: dict[str, Model], fusion: Fusion, group: ScoredPairs, kept: list[int], longest_s: float
) -> Pairing:
    lrs = fusion.log10_lrs(group.scores[:, kept], group.conditions)
    bounds = elub(*_by_truth(group, lrs), **_weights(group))
    lrs = lrs.clip(*bounds)
    quantiles = [
        np.quantile(values, np.linspace(0, 1, 501), weights=weights, method="inverted_cdf").astype(np.float32)
        for values, weights in zip(_by_truth(group, lrs), _weights(group).values(), strict=True)
    ]
    return Pairing(models, fusion, bounds, longest_s, performance(lrs, group.same, group.weights), *quantiles)


def fit_system(
    samples: Sequence[Sample],
    recipe: Recipe,
    *,
    paired: set[str],
    base: System | None,
    population: str,
    trained_on: Provenance,
    fitted_on: Provenance,
    least_speakers: int = LEAST_SPEAKERS,
) -> System:
    """Fit from nothing, or adapt ``base``. Only the speakers in ``paired`` are scored for the calibration."""
    pairs = _pairs(samples, paired, least_speakers)
    if base and not (pairs := {name: found for name, found in pairs.items() if name in base.pairings}):
        raise InputError(
            "The system to adapt has no models for this corpus's bandwidth. Adapt the default one."
        )
    starts = {name: base.pairings[name].models if base else {} for name in pairs}
    longest_s = float(np.quantile([s.profile.speech_s for s in samples if s.speaker in paired], 0.95))
    groups = [
        cross_scored(samples, pairs[name], name, recipe.cues, starts[name], longest_s) for name in pairs
    ]
    kept, worth = _choose(groups, recipe.cues, all_kept=base is not None)
    fusions, _ = _fused(groups, kept, [base.pairings[name].fusion for name in pairs] if base else None)
    cues = tuple(recipe.cues[column] for column in kept)
    pairings = {
        name: _pairing(
            fit_models(samples, name, [*dict.fromkeys([*cues, "ltas"])], starts[name]),
            fusion,
            group,
            kept,
            longest_s,
        )
        for name, fusion, group in zip(pairs, fusions, groups, strict=True)
    }
    speakers, neural = {sample.speaker for sample in samples}, recipe.networks.neural
    return System(
        population,
        (len(speakers), len(speakers & paired)),
        tuple(map(str, recipe.channels)) or USUAL_CHANNELS,
        recipe.networks,
        hashlib.sha256(neural).hexdigest() if neural else None,
        NARROW_HZ if set(pairings) == {"narrow"} else RATE_HZ / 2,
        cues,
        pairings,
        tuple(worth),
        trained_on,
        fitted_on,
    )
