"""From profiled passages to a System: population, choice of cues, fusion, calibration and bounds."""

import hashlib
from collections.abc import Sequence

import numpy as np

from idiovox.calibration.choosing import EFFECTS, chosen_cues, fused, with_cues
from idiovox.calibration.neural_fusion import fused_with_network
from idiovox.calibration.pairs import Pairs, of_both_kinds, pairs_among
from idiovox.calibration.passages import USUAL_CHANNELS
from idiovox.calibration.population import Models, cross_scored, fit_models, norms_of
from idiovox.calibration.profiled import ProfiledPassage, Recipe
from idiovox.cues.base import PAIRINGS
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.quality import NARROW_HZ
from idiovox.engine.model import Pairing, Provenance, System
from idiovox.errors import InputError
from idiovox.stats.calibration import elub
from idiovox.stats.fusion import Fusion, ScoredPairs
from idiovox.stats.performance import performance

LEAST_SPEAKERS = 16
"""With recordings from two sittings."""
_MOST_PAIRS = 60_000


class TooFewSpeakersError(InputError):
    pass


def calibration_pairs(passages: Sequence[ProfiledPassage], paired: set[str], least: int) -> dict[str, Pairs]:
    """The pairings in which enough speakers can be compared with themselves and with others."""
    rows = np.flatnonzero([passage.speaker in paired for passage in passages])
    found, most = {}, 0
    for narrow_sides, name in enumerate(PAIRINGS) if len(rows) else ():
        pairs = of_both_kinds(passages, pairs_among(passages, rows, narrow_sides, most=_MOST_PAIRS))
        most = max(most, repeated := len({passages[row].speaker for row in pairs.first[pairs.same]}))
        if repeated >= least:
            found[name] = pairs
    if not found:
        raise TooFewSpeakersError(
            f"The corpus is too small: {most} of its speakers have usable speech from two sessions (or, where "
            f"sessions are not given, in two files). A calibration needs {least}, with others of the same sex "
            "and language; aim for 20 or more. Speakers that the system was already fitted on do not count."
        )
    return found


def _pairing(models: Models, fusion: Fusion, group: ScoredPairs, longest_s: float) -> Pairing:
    lrs, same, weights = (
        fusion.log10_lrs(group.scores, group.conditions, group.trust),
        group.same,
        group.weights,
    )
    bounds = elub(lrs[same], lrs[~same], same_weights=weights[same], different_weights=weights[~same])
    lrs, ranks = lrs.clip(*bounds), np.linspace(0, 1, 501)
    quantiles = [
        np.quantile(lrs[kind], ranks, weights=group.shares[kind], method="inverted_cdf").astype(np.float32)
        for kind in (same, ~same)
    ]
    return Pairing(*models, fusion, bounds, longest_s, performance(lrs, same, group.shares), *quantiles)


def fit_system(
    passages: Sequence[ProfiledPassage],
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
    pairs = calibration_pairs(passages, paired, least_speakers)
    if base and not (pairs := {name: found for name, found in pairs.items() if name in base.pairings}):
        raise InputError(
            "The system to adapt has no models for this corpus's bandwidth. Adapt the default one."
        )
    starts = {name: base.pairings[name] if base else None for name in pairs}
    longest_s = float(np.quantile([p.profile.speech_s for p in passages if p.speaker in paired], 0.95))
    groups = [
        cross_scored(passages, pairs[name], name, recipe.cues, start, names=[*EFFECTS], longest_s=longest_s)
        for name, start in starts.items()
    ]
    priors, cues = [start.fusion for start in starts.values() if start], recipe.cues
    if base and "neural" in cues:
        fusions, worth = fused_with_network(groups, cues, priors)
    else:
        kept, worth = chosen_cues(groups, cues, all_kept=base is not None)
        groups, cues = with_cues(groups, kept), tuple(cues[column] for column in kept)
        fusions = fused(groups, priors or None)
    pairings = {
        name: _pairing(
            fit_models(passages, name, [*dict.fromkeys([*cues, "ltas"])], start), fusion, group, longest_s
        )
        for (name, start), fusion, group in zip(starts.items(), fusions, groups, strict=True)
    }
    calibrated = {passages[row].speaker for found in pairs.values() for row in found.first[found.same]}
    neural = recipe.networks.neural
    return System(
        population,
        (len({passage.speaker for passage in passages}), len(calibrated)),
        tuple(map(str, recipe.channels)) or USUAL_CHANNELS,
        recipe.networks,
        hashlib.sha256(neural).hexdigest() if neural else None,
        NARROW_HZ if set(pairings) == {"narrow"} else RATE_HZ / 2,
        cues,
        pairings,
        tuple(worth),
        norms_of(passages),
        trained_on,
        fitted_on,
    )
