"""What a fit may and may not learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from idiovox.stats.calibration import cllr
from idiovox.stats.fusion import Effect, Fusion, ScoredPairs, fit_fusions


def trials(seed=0, count=600, toward=0, strength=1.0):
    """One cue and one condition. The condition goes with one speaker if ``toward`` is 1, and with two if -1."""
    rng, same = np.random.default_rng(seed), np.arange(count) % 3 == 0
    sign = np.where(same, 1, -1)
    given = rng.random(count) < 0.5 + 0.3 * toward * sign
    scores = 4 + 3 * rng.normal(sign * np.where(given, strength, 1))
    return ScoredPairs(scores[:, None], 1.0 * given[:, None], same, *np.ones((3, count)))


def fitted(pairs, effect=Effect.SHIFTS, prior=None, pull=0):
    return fit_fusions([pairs], effects={"a": effect}, priors=prior and [prior], pull=pull)[0]


def test_the_formula_by_hand():
    arrays = [np.array(x) for x in ([1, 2], [9, 9], [0.5, 2], [0.3, -1], [np.log(0.5), 0])]
    fusion = Fusion(*arrays[:3], -1, ("a", "b"), *arrays[3:])
    assert fusion.log10_lrs(np.array([[3, 4]]), np.array([[2, 1]])) == pytest.approx((5 - 1 + 0.6 - 1) / 4)
    assert fusion.log10_lrs(np.array([[3, 4]]), np.zeros((1, 2)), np.array([[1, 0.25]])) == pytest.approx(
        1 + 1 - 1
    )


@pytest.mark.parametrize(
    ("effect", "signs"),
    [(Effect.SHIFTS, [1, -1]), (Effect.LOWERS, [0, -1]), (Effect.SILENCES, [0, 0])],
)
def test_a_condition_shifts_only_the_way_that_it_may(effect, signs):
    assert [np.sign(fitted(trials(toward=toward), effect).shifts[0]) for toward in (1, -1)] == signs


@pytest.mark.parametrize("effect", [Effect.SHIFTS, Effect.LOWERS, Effect.SILENCES])
def test_a_condition_may_weaken_an_lr_but_never_strengthens_it(effect):
    weak, strong = (fitted(trials(strength=strength), effect).shrinkage[0] for strength in (0.3, 2))
    assert (weak, strong) == (-1, -1) if effect is Effect.SILENCES else weak < -0.5 and strong == 0


def test_a_cue_that_points_the_wrong_way_gets_no_weight():
    pairs = trials()
    fusion = fitted(replace(pairs, scores=np.column_stack([pairs.scores, -trials(1).scores])))
    assert fusion.weights[0] > 0 == fusion.weights[1]


def test_a_cue_breaks_even_as_many_deviations_from_either_kind_where_it_is_trusted():
    scores, same = np.array([[-1.0], [1], [50], [5], [11], [60]]), np.arange(6) > 2
    pairs = ScoredPairs(scores, np.zeros((6, 1)), same, *np.ones((3, 6)), trust=1.0 * (scores < 50))
    fusion = fitted(pairs)
    assert (fusion.centres[0], fusion.gaps[0]) == pytest.approx((0 + 2 * 1, 8), abs=1e-3)  # and 8 - 2 × 3


def test_half_the_trust_takes_twice_the_weight():
    pairs = trials()
    whole, half = fitted(pairs), fitted(replace(pairs, trust=np.array(0.5)))
    assert half.weights == pytest.approx(2 * whole.weights, rel=1e-3)


def test_a_share_counts_as_repeats():
    pairs, times = trials(), np.arange(600) % 4 + 1
    lrs = [
        fitted(given).log10_lrs(pairs.scores, pairs.conditions)
        for given in (replace(pairs, shares=times), pairs[np.arange(600).repeat(times)])
    ]
    assert lrs[0] == pytest.approx(lrs[1], abs=1e-3)


def test_an_adapted_fusion_starts_from_its_prior_s_conditions_by_name():
    prior = Fusion(*np.array([[3.0], [5.0], [0.2]]), 0.4, ("gone", "a"), *np.array([[9, 0.3], [-9, -0.2]]))
    pairs = trials()
    pairs = replace(pairs, scores=pairs.scores.repeat(2, 1), conditions=pairs.conditions.repeat(2, 1))
    (held,) = fit_fusions(
        [pairs], effects=dict.fromkeys(("new", "a"), Effect.SHIFTS), priors=[prior], pull=1e4
    )
    assert (held.conditions, held.centres[0], held.gaps[0]) == (("new", "a"), 3, 5)
    found = np.r_[held.weights, held.bias, held.shifts, held.shrinkage]
    assert found == pytest.approx([0.2, 0, 0.4, 0, 0.3, 0, -0.2], abs=1e-3)


@pytest.mark.parametrize("adapted", [False, True])
def test_a_fit_is_the_minimum_of_cllr_and_the_pull(adapted):
    """Against a search that is given no gradient."""
    groups = [trials(1, 90, toward=1, strength=0.3), trials(2, 90, toward=-1, strength=0.4)]
    priors = [fitted(trials(3, strength=0.5))] * 2 if adapted else None
    fusions = fit_fusions(groups, effects={"a": Effect.SHIFTS}, priors=priors, pull=0.05)

    def figures(several):
        return np.array([np.r_[f.weights * f.gaps, f.bias, f.shifts, f.shrinkage] for f in several])

    def cost(flat):
        rows, total = flat.reshape(2, 4), 0
        for row, fusion, pairs in zip(rows, fusions, groups, strict=True):
            tried = replace(
                fusion, weights=row[:1] / fusion.gaps, bias=row[1], shifts=row[2], shrinkage=row[3]
            )
            lrs = tried.log10_lrs(pairs.scores, pairs.conditions)
            total += cllr(lrs[pairs.same], lrs[~pairs.same])
        away = rows - (figures(priors) if adapted else 0.9 * rows.mean(axis=0))
        return total + 0.05 * (away**2 @ [0.1, 1, 1, 1]).sum()

    best = minimize(cost, np.zeros(8), bounds=([(None, None)] * 3 + [(None, 0)]) * 2)
    assert figures(fusions).ravel() == pytest.approx(best.x, abs=0.01)
