from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llreval import cllr as oracle
from llreval.pav_rocch import PAV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from idiovox.stats.calibration import LN10, cllr, cllr_min, elub
from idiovox.stats.fusion import Effect, ScoredPairs, fit_fusions
from idiovox.stats.performance import performance
from idiovox.stats.subspaces import discriminants, main_directions, within_speaker

lrs = st.lists(st.integers(-40, 40).map(lambda tenths: tenths / 10), min_size=1, max_size=30).map(np.array)


def true_lrs(count, separation=3.0, seed=0):
    """Perfectly calibrated log10 LRs of two unit normals."""
    rng = np.random.default_rng(seed)
    return [rng.normal(sign * separation**2 / 2, separation, count) / LN10 for sign in (1, -1)]


@given(lrs, lrs)
def test_cllr_agrees_with_llreval_and_is_never_below_its_minimum(same, different):
    assert cllr(same, different) == pytest.approx(oracle.cllr(same * LN10, different * LN10))
    assert cllr_min(same, different) <= min(cllr(same, different), 1) + 1e-9


def test_minimum_cllr_agrees_with_llreval():
    same, different = true_lrs(500)
    scores, labels = np.r_[same, different[:300]], np.r_[np.ones(500), np.zeros(300)]
    assert cllr_min(same, different[:300]) == pytest.approx(oracle.min_cllr(PAV(scores, labels)))


@given(lrs, lrs, st.integers(1, 4))
def test_a_weight_counts_as_repeats(same, different, times):
    weights, repeated = np.r_[times, np.ones(len(same) - 1)], np.r_[[same[0]] * (times - 1), same]
    for figure in (cllr, cllr_min, elub):
        assert figure(same, different, same_weights=weights) == pytest.approx(
            figure(repeated, different), abs=0.011
        )


def test_bounds_are_where_deciding_by_the_lrs_stops_beating_the_prior():
    same, different = true_lrs(400)

    def useful(threshold):
        misses = (np.sum(same < threshold) + 1) / 401
        alarms = (np.sum(different >= threshold) + 1) / 401
        return misses + 10**threshold * alarms <= min(1, 10**threshold)

    lower, upper = elub(same, different)
    assert all(useful(threshold) for threshold in np.arange(lower, upper, 0.01))
    assert not useful(upper + 0.011)
    assert not useful(lower - 0.011)


def test_perfect_separation_supports_no_more_than_the_number_of_trials():
    assert elub(np.full(10, 9.0), np.full(1000, -9.0)) == pytest.approx(
        np.log10([1 / 11, 1001 * 10 / 11]), abs=0.01
    )


def test_misleading_rates_count_the_wrong_side():
    found = performance(np.array([3, -0.5, -2, 1, 2.5, -1]), np.array([1, 1, 1, 1, 0, 0], bool))
    assert (found.same_misleading_pct, found.same_strongly_pct) == (50, 25)
    assert (found.different_misleading_pct, found.different_strongly_pct) == (50, 50)


def test_fusion_agrees_with_balanced_logistic_regression():
    rng = np.random.default_rng(1)
    same = np.arange(3000) < 400
    scores = rng.normal(size=(3000, 2)) * [1, 5] + same[:, None] * [1.5, 4]
    pairs = ScoredPairs(scores, np.zeros((3000, 1)), same, *np.ones((3, 3000)))
    (fusion,) = fit_fusions([pairs], effects={"a": Effect.SHIFTS}, priors=None, pull=0)
    reference = LogisticRegression(alpha=1e-12, class_weight="balanced", tol=1e-9).fit(scores, same)
    assert fusion.log10_lrs(scores, pairs.conditions) == pytest.approx(
        reference.decision_function(scores) / LN10, abs=0.01
    )


def test_poor_conditions_shrink_the_lr_and_a_shared_channel_never_raises_it():
    rng = np.random.default_rng(2)
    same, poor = rng.random(6000) < 0.3, rng.random(6000) < 0.5
    scores = rng.normal(size=6000) + np.where(poor, 0.4, 1.5) * np.where(same, 1, -1)
    shared = rng.random(6000) < np.where(same, 0.55, 0.45)  # more often one speaker, yet no evidence
    conditions = np.column_stack([poor, shared]).astype(float)
    pairs = ScoredPairs(scores[:, None], conditions, same, *np.ones((3, 6000)))
    (fusion,) = fit_fusions([pairs], effects={"a": Effect.SHIFTS, "b": Effect.LOWERS}, priors=None, pull=0)
    assert np.exp(fusion.shrinkage[0]) == pytest.approx(0.4 / 1.5, abs=0.08)
    assert fusion.shifts[1] == 0


def test_fusion_recovers_true_lrs_whose_centre_and_strength_depend_on_the_conditions():
    rng = np.random.default_rng(5)
    same, poor = rng.random(40_000) < 0.5, rng.random(40_000) < 0.5
    centres, half_gaps = np.where(poor, -2, 0), np.where(poor, 0.5, 1.5)
    scores = rng.normal(centres + half_gaps * np.where(same, 1, -1))

    def fitted(condition):
        pairs = ScoredPairs(scores[:, None], condition[:, None].astype(float), same, *np.ones((3, len(same))))
        (fusion,) = fit_fusions([pairs], effects={"a": Effect.SHIFTS}, priors=None, pull=0)
        return fusion, fusion.log10_lrs(pairs.scores, pairs.conditions)

    assert fitted(poor)[1] == pytest.approx(2 * half_gaps * (scores - centres) / LN10, rel=0.05, abs=0.05)
    assert fitted(~poor)[0].shrinkage == 0  # a condition never strengthens an LR


def test_the_first_discriminant_is_fisher_s():
    rng, speakers = np.random.default_rng(6), np.arange(200).repeat(20)
    means = (rng.normal(size=(200, 4)) * [3, 0.5, 0.5, 0.2])[speakers]
    vectors = (means + rng.normal(size=means.shape) * [1, 1.5, 1, 1.2]) @ np.linalg.qr(
        rng.normal(size=(4, 4))
    )[0]
    found = discriminants(np.cov(within_speaker(vectors, speakers).T), np.cov(vectors.T), count=1)
    reference = LinearDiscriminantAnalysis(n_components=1).fit_transform(vectors, speakers)
    assert abs(np.corrcoef((vectors @ found).T, reference.T)[0, 1]) > 0.999


def test_within_speaker_variance_is_unbiased():
    rng = np.random.default_rng(3)
    speakers = np.r_[np.arange(4000).repeat(2), 4000]
    vectors = (10 * rng.normal(size=4001))[speakers, None] + rng.normal(size=(8001, 1))
    assert within_speaker(vectors, speakers).var() == pytest.approx(1, abs=0.06)


def test_main_directions_agree_with_a_full_decomposition():
    rows = (np.random.default_rng(4).normal(size=(200, 60)) * 0.85 ** np.arange(60)).astype(np.float32)
    sizes, directions = main_directions(rows, 5)
    _, exact_sizes, exact = np.linalg.svd(rows, full_matrices=False)
    assert sizes == pytest.approx(exact_sizes[:5], rel=1e-3)
    assert np.abs(np.vecdot(directions, exact[:5])) == pytest.approx(1, abs=1e-3)


@given(lrs, lrs, st.integers(2, 4))
def test_every_figure_of_performance_counts_a_weight_as_repeats(same, different, times):
    values, kinds = np.r_[same, different], np.arange(len(same) + len(different)) < len(same)
    counts = np.arange(len(values)) % times + 1
    weighted, repeated = (
        performance(values, kinds, counts),
        performance(values.repeat(counts), kinds.repeat(counts)),
    )
    assert astuple(weighted)[2:] == pytest.approx(astuple(repeated)[2:])
