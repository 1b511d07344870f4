"""Fits the fusions, and judges a choice of cues or conditions on a corpus that the fit has not seen."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from idiovox.calibration.population import LEAST_CORPORA
from idiovox.engine.model import CueWorth
from idiovox.stats.calibration import cllr
from idiovox.stats.fusion import Effect, Fusion, ScoredPairs, fit_fusions
from idiovox.stats.roc import eer

EFFECTS = {
    "weakness": Effect.SHIFTS,
    "shared wording": Effect.LOWERS,
    "shared vocabulary": Effect.LOWERS,
    "distrust": Effect.NONE,  # it acts through `trust`
    "unlike speech": Effect.SILENCES,
    "unlike people": Effect.SILENCES,
}
"""The conditions that new systems are calibrated with. The first four lower Cllr on a corpus left out."""
_ALWAYS = ("phones", "traits", "neural")
_LEAST_GAIN = 0.004  # of Cllr, for a cue to get weight
_PULL = 0.1  # over the number of speakers


def fused(
    groups: Sequence[ScoredPairs],
    priors: list[Fusion] | None = None,
    effects: Mapping[str, Effect] = EFFECTS,
) -> list[Fusion]:
    pull = _PULL / max(group.weights[group.same].sum() for group in groups) * (1 if priors is None else 4)
    return fit_fusions(groups, effects=effects, priors=priors, pull=pull)


def with_cues(groups: Sequence[ScoredPairs], columns: Sequence[int]) -> list[ScoredPairs]:
    return [
        dataclasses.replace(group, scores=group.scores[:, columns], trust=group.trust[:, columns])
        for group in groups
    ]


def _by_truth(group: ScoredPairs, values: np.ndarray) -> dict[str, np.ndarray]:
    same, shares = group.same, group.shares
    return {
        "same": values[same],
        "different": values[~same],
        "same_weights": shares[same],
        "different_weights": shares[~same],
    }


def unseen_cllr(groups: Sequence[ScoredPairs], effects: Mapping[str, Effect] = EFFECTS) -> float:
    """The mean Cllr of each corpus under fusions fitted on the others; with few corpora, that of the fit itself."""
    corpora = set.intersection(*({*g.corpora[g.same]} & {*g.corpora[~g.same]} for g in groups))
    splits = [[(g[g.corpora != corpus], g[g.corpora == corpus]) for g in groups] for corpus in corpora]
    costs = []
    for split in splits if len(corpora) >= LEAST_CORPORA else [[(g, g) for g in groups]]:
        seen, unseen = zip(*split, strict=True)
        for group, fusion in zip(unseen, fused(seen, effects=effects), strict=True):
            costs.append(
                cllr(**_by_truth(group, fusion.log10_lrs(group.scores, group.conditions, group.trust)))
            )
    return float(np.mean(costs))


def chosen_cues(
    groups: Sequence[ScoredPairs], cues: Sequence[str], *, all_kept: bool
) -> tuple[list[int], list[CueWorth]]:
    """Add the cue that lowers `unseen_cllr` most, for as long as one lowers it enough."""
    costs: dict[tuple[int, ...], float] = {(): 1.0}

    def gain(columns: list[int], column: int) -> float:
        without, with_it = tuple(sorted(set(columns) - {column})), tuple(sorted({*columns, column}))
        for choice in {without, with_it} - costs.keys():
            costs[choice] = unseen_cllr(with_cues(groups, choice))
        return costs[without] - costs[with_it]

    kept = [column for column, cue in enumerate(cues) if all_kept or cue in _ALWAYS]
    while True:
        gains = [gain(kept, column) for column in range(len(cues))]
        best = max(set(range(len(cues))) - set(kept), key=gains.__getitem__, default=None)
        if best is None or gains[best] < _LEAST_GAIN:
            break
        kept = sorted([*kept, best])
    alone = [np.mean([eer(**_by_truth(g, g.scores[:, c])) for g in groups]) for c in range(len(cues))]
    return kept, [CueWorth(cue, c in kept, 100 * float(alone[c]), gains[c]) for c, cue in enumerate(cues)]
