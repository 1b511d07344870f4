"""Fuses a large network with those of our own cues that add to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from idiovox.calibration.choosing import EFFECTS, chosen_cues, fused, with_cues
from idiovox.engine.model import CueWorth
from idiovox.stats.fusion import Effect, Fusion, ScoredPairs

_RIVALS = ("traits",)
"""The other cues added nothing on a corpus left out, and flatter speakers whom their models have met."""
_LEAST_GAIN = 0.002  # of Cllr
_OWN_SHARE = 0.25
"""Of a rival's fitted weight. Our network was trained on channels like the calibration's, which flatter it."""
_EFFECTS = EFFECTS | {"shared vocabulary": Effect.NONE}  # a large network is not misled by it


def fused_with_network(
    groups: Sequence[ScoredPairs], cues: Sequence[str], priors: Sequence[Fusion]
) -> tuple[list[Fusion], list[CueWorth]]:
    """Every cue stays, to describe the speech and its channel, but some get no weight.

    Args:
        cues: The base system's, and then the network's unless the base has it.
        priors: The base's fusions. If they have the network, its partners and their proportions stay the same.
    """
    is_new = len(priors[0].weights) < len(cues)
    columns = [
        column
        for column, cue in enumerate(cues)
        if cue == "neural" or (cue in _RIVALS if is_new else any(prior.weights[column] for prior in priors))
    ]
    _, worth = chosen_cues(with_cues(groups, columns), [cues[column] for column in columns], all_kept=True)
    if is_new:
        worth = [replace(one, weighted=one.cue == "neural" or one.cllr_gain >= _LEAST_GAIN) for one in worth]
        columns = [cues.index(one.cue) for one in worth if one.weighted]
    groups, mixes = with_cues(groups, columns), [_of_columns(p, [] if is_new else columns) for p in priors]
    if is_new:
        shares = [1 if cues[column] == "neural" else _OWN_SHARE for column in columns]
        mixes = [replace(mix, weights=mix.weights * shares) for mix in fused(groups, mixes, _EFFECTS)]
    return [_among(fusion, columns, len(cues)) for fusion in _in_proportion(groups, mixes)], worth


def _in_proportion(groups: Sequence[ScoredPairs], mixes: Sequence[Fusion]) -> list[Fusion]:
    """The mixes fitted again, each with one factor for all its weights."""
    sums = [
        replace(
            group, scores=(group.scores - mix.centres) * group.trust @ mix.weights[:, None], trust=np.ones(())
        )
        for group, mix in zip(groups, mixes, strict=True)
    ]
    starts = [
        replace(mix, centres=np.zeros(1), gaps=mix.gaps[None] @ mix.weights + 1e-3, weights=np.ones(1))
        for mix in mixes
    ]
    return [
        replace(fusion, centres=mix.centres, gaps=mix.gaps, weights=fusion.weights * mix.weights)
        for fusion, mix in zip(fused(sums, starts, _EFFECTS), mixes, strict=True)
    ]


def _of_columns(fusion: Fusion, columns: list[int]) -> Fusion:
    return replace(
        fusion, centres=fusion.centres[columns], gaps=fusion.gaps[columns], weights=fusion.weights[columns]
    )


def _among(fusion: Fusion, columns: list[int], count: int) -> Fusion:
    centres, gaps, weights = np.zeros(count), np.ones(count), np.zeros(count)
    centres[columns], gaps[columns], weights[columns] = fusion.centres, fusion.gaps, fusion.weights
    return replace(fusion, centres=centres, gaps=gaps, weights=weights)
