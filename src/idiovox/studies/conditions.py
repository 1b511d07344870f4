"""One comparison condition of the SDDD paper: all pairs of spectra within one language, or across two."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from idiovox.stats.bootstrap import MIN_SPEAKERS, bootstrap, interval, p_value
from idiovox.stats.pairs import INDICES, all_pairs, pair_rows, same_label
from idiovox.stats.roc import RankedTrials, Roc
from idiovox.stats.separation import Distribution, describe
from idiovox.stats.sorted_roc import curve_at, sorted_auc, sorted_eer

_THRESHOLDS = 100  # even steps over an index's range, through which the polynomial is fitted
_CURVE_POINTS = 200  # of each kind of pair, for drawing
_BOOTSTRAP_PAIRS = 20_000  # of each kind; the draws reweight a sample when there are more

Interval = tuple[float, float] | None


@dataclass(frozen=True)
class Condition:
    """How well one index tells speakers apart. ``eer`` runs from 0 to 1, and the intervals are 95%."""

    languages: tuple[str, str]
    index: str
    intra: Distribution
    inter: Distribution
    auc: float
    auc_polynomial: float
    eer: float
    auc_interval: Interval
    eer_interval: Interval
    curve: Roc = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "curve"}


@dataclass(frozen=True)
class Lead:
    """SDDD's ROC area less R's, with its 95% interval and two-sided p-value from the same draws."""

    languages: tuple[str, str]
    auc_difference: float
    interval: Interval
    p: float | None


def measure_condition(
    languages: tuple[str, str], spectra: list[np.ndarray], speakers: list[np.ndarray]
) -> tuple[list[Condition], Lead] | None:
    """A `Condition` for each of `INDICES`; None without both intra- and inter-speaker pairs.

    Args:
        spectra: One array (recordings, lines) within a language, or two across languages.
        speakers: The speakers' numbers in each.
    """
    same = same_label(*speakers)
    if same.all() or not same.any():
        return None
    sample = _sample(same)
    sample_same, figures, ranked = same[sample], [], []
    for index in INDICES:
        values = all_pairs(*spectra, index=index)
        scores = values[sample] if index == "r" else -values[sample]
        ranked.append(RankedTrials(scores[sample_same], scores[~sample_same]))
        intra, inter = values[same], values[~same]
        del values
        figures.append(_exact_figures(intra, inter, index))
        del intra, inter

    def on_sample(weights: np.ndarray) -> list[tuple[float, float]]:
        split = weights[sample_same], weights[~sample_same]
        return [(curve.auc, curve.eer) for curve in (trials.curve(*split) for trials in ranked)]

    first, second = pair_rows(sample, *map(len, speakers))
    exact = np.array([(found["auc"], found["eer"]) for found in figures])
    draws = np.empty((0, *exact.shape))
    if len(np.unique(speakers[0][first[sample_same]])) >= MIN_SPEAKERS:
        draws = bootstrap(on_sample, speakers[0][first], speakers[-1][second])
    if len(sample) < len(same):  # centre the sample's draws on the figures of all pairs
        draws = np.clip(draws + exact - on_sample(np.ones(len(sample))), 0, 1)
    conditions = [
        Condition(languages, index, **found, auc_interval=interval(auc), eer_interval=interval(eer))
        for index, found, (auc, eer) in zip(INDICES, figures, draws.transpose(1, 2, 0), strict=True)
    ]
    leads = np.round(draws[:, 0, 0] - draws[:, 1, 0], 12)  # equal areas differ by rounding alone
    return conditions, Lead(languages, conditions[0].auc - conditions[1].auc, interval(leads), p_value(leads))


def _exact_figures(intra: np.ndarray, inter: np.ndarray, index: str) -> dict[str, Any]:
    """The fields of a `Condition` that all pairs give. The two arrays are overwritten."""
    figures: dict[str, Any] = {"intra": describe(intra), "inter": describe(inter)}
    for scores in (intra, inter):
        scores *= 1 if index == "r" else -1
        scores.sort()
    steps = np.linspace(min(intra[0], inter[0]), max(intra[-1], inter[-1]), _THRESHOLDS)
    quantiles = [scores[:: -(-len(scores) // _CURVE_POINTS)] for scores in (intra, inter)]
    return figures | {
        "auc": sorted_auc(intra, inter),
        "auc_polynomial": curve_at(intra, inter, steps).polynomial_auc(),
        "eer": sorted_eer(intra, inter),
        "curve": curve_at(intra, inter, np.concatenate([steps, *quantiles])),
    }


def _sample(same: np.ndarray) -> np.ndarray:
    """Positions of up to `_BOOTSTRAP_PAIRS` pairs of each kind."""
    rng, picked = np.random.default_rng(0), []
    for kind in (same, ~same):
        count = int(np.count_nonzero(kind))
        if count > len(same) // 2 and count > 2 * _BOOTSTRAP_PAIRS:  # listing them all would fill the memory
            positions = rng.integers(len(same), size=2 * _BOOTSTRAP_PAIRS)
            picked.append(positions[kind[positions]][:_BOOTSTRAP_PAIRS])
        else:
            picked.append(rng.choice(np.flatnonzero(kind), min(count, _BOOTSTRAP_PAIRS), replace=False))
    return np.concatenate(picked)
