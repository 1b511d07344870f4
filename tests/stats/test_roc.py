from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from idiovox.errors import InputError
from idiovox.stats.bootstrap import bootstrap, interval, p_value
from idiovox.stats.roc import auc, eer, relative_power, roc_curve
from idiovox.stats.sorted_roc import curve_at, sorted_auc, sorted_eer

tied_scores = st.lists(st.integers(-6, 6).map(float), min_size=1, max_size=25)


@given(tied_scores, tied_scores)
def test_the_area_agrees_with_scikit_learn_and_the_sorted_path_with_the_plain_one(same, different):
    expected = roc_auc_score([1] * len(same) + [0] * len(different), same + different)
    assert auc(same, different) == pytest.approx(expected)
    assert sorted_auc(np.sort(same), np.sort(different)) == pytest.approx(expected)
    assert sorted_eer(np.sort(same), np.sort(different)) == pytest.approx(eer(same, different))


@given(tied_scores, tied_scores)
def test_a_weight_counts_as_repeated_trials(same, different):
    times = (np.arange(len(same)) + 1) % 3, (np.arange(len(different)) + 2) % 4
    repeated = np.repeat(same, times[0]), np.repeat(different, times[1])
    for figure in (auc, eer):
        weighted = figure(same, different, same_weights=times[0], different_weights=times[1])
        assert weighted == pytest.approx(figure(*repeated))


def test_normal_scores_give_the_textbook_figures():
    different = np.array([NormalDist().inv_cdf(p) for p in np.arange(0.0005, 1, 0.001)])
    area = NormalDist().cdf(2**0.5)
    assert eer(different + 2, different) == pytest.approx(NormalDist().cdf(-1), abs=0.001)
    assert roc_curve(different + 2, different).auc == pytest.approx(area, abs=0.001)
    stepped = curve_at(different + 2, different, np.linspace(-3.3, 5.3, 100))
    assert stepped.polynomial_auc() == pytest.approx(area, abs=0.005)


def test_perfect_useless_and_reversed_scores():
    assert (eer([2, 3], [0, 1]), eer([1, 1], [1]), eer([0, 1], [2, 3])) == (0, 0.5, 1)
    assert roc_curve([2, 3], [0, 1]).polynomial_auc() == pytest.approx(1)
    assert roc_curve([2, 2.5], [0, 1, 1.5, 3]).polynomial_auc() == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("same", [[], [np.nan]])
def test_missing_scores_are_refused(same):
    with pytest.raises(InputError):
        auc(same, [1])


def test_the_papers_table_3_gives_its_relative_powers():
    assert round(100 * relative_power(0.910, [0.994, 0.987])) == 92
    assert round(100 * relative_power(0.856, [0.983, 0.963])) == 88


def test_the_bootstrap_follows_speakers_and_not_trials():
    means = np.random.default_rng(0).normal(size=40)
    speakers = np.repeat(np.arange(40), 50)
    draws = bootstrap(lambda weights: np.average(means[speakers], weights=weights), speakers, speakers)
    low, high = interval(draws)
    assert high - low == pytest.approx(2 * 1.96 * means.std() / 40**0.5, rel=0.1)


def test_a_pair_weighs_the_product_of_its_speakers():
    weights = bootstrap(lambda w: w, [*"abcdea"], [*"abcdeb"], draws=50)
    assert (weights[:, :5].sum(axis=1) == 5).all()
    assert np.array_equal(weights[:, 5], weights[:, 0] * weights[:, 1])
    assert weights[:, 5].all()


def test_too_few_speakers_give_no_interval():
    draws = bootstrap(np.sum, [*"abcd"], [*"abcd"])
    assert (interval(draws), p_value(draws)) == (None, None)


def test_p_is_two_sided_and_never_zero():
    assert p_value(np.arange(1, 1000)) == p_value(-np.arange(1, 1000)) == 0.002
    assert p_value(np.zeros(100)) == 1
