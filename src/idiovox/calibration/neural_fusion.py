"""Fuses a large network with those of our own cues that add to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from idiovox.calibration.choosing import chosen_cues, fused, with_cues
from idiovox.engine.model import CueWorth
from idiovox.stats.fusion import Fusion, ScoredPairs

_RIVALS = ("traits",)
"""The other cues added nothing on a corpus left out, and flatter speakers whom their models have met."""
_LEAST_GAIN = 0.002  # of Cllr


def fused_with_network(
    groups: Sequence[ScoredPairs], cues: Sequence[str], priors: Sequence[Fusion]
) -> tuple[list[Fusion], list[CueWorth]]:
    """Every cue stays, to describe the speech and its channel, but some get no weight.

    Args:
        cues: The base system's, and then the network's unless the base has it.
        priors: The base's fusions. If they have the network, its partners stay the same.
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
    starts = [_of_columns(prior, [] if is_new else columns) for prior in priors]
    return [_among(fusion, columns, len(cues)) for fusion in fused(with_cues(groups, columns), starts)], worth


def _of_columns(fusion: Fusion, columns: list[int]) -> Fusion:
    return replace(
        fusion, centres=fusion.centres[columns], gaps=fusion.gaps[columns], weights=fusion.weights[columns]
    )


def _among(fusion: Fusion, columns: list[int], count: int) -> Fusion:
    centres, gaps, weights = np.zeros(count), np.ones(count), np.zeros(count)
    centres[columns], gaps[columns], weights[columns] = fusion.centres, fusion.gaps, fusion.weights
    return replace(fusion, centres=centres, gaps=gaps, weights=weights)
