import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway
from single_tokens import spectral_distance

from idiovox.dsp.token_spectra import channels
from idiovox.errors import InputError
from idiovox.stats.distances import RECIPES, Recipe, SpectrumSet
from idiovox.stats.identification import Decisions, decide, decisions, identified, identified_from
from idiovox.stats.separation import Distribution, describe, f_ratio, safety_factor, sigma_m, tokens_needed

MEL_HZ = channels("mel24")[0]


def spread(mean, sd):
    return Distribution(100, mean, sd, 0, 1000)


def test_the_papers_totals_give_its_sigma_m():
    assert round(sigma_m(spread(300, 67), spread(300 + 216, 100))) == 264


def test_tokens_needed_at_the_papers_margins():
    intra, inter = spread(10, 2), spread(13, 4)
    assert (tokens_needed(intra, inter), tokens_needed(intra, inter, margin_pct=99.7)) == (16, 36)
    assert tokens_needed(intra, spread(15, 4)) == 6  # 5.76, rounded up


def test_any_margin_has_a_factor_that_rises_with_it():
    assert (np.diff([safety_factor(pct) for pct in np.arange(50, 100, 0.05)]) > 0).all()
    assert safety_factor(99) == pytest.approx(2.576, rel=0.02)
    with pytest.raises(InputError, match="percentage"):
        safety_factor(0.95)


def test_what_the_data_cannot_give_is_none():
    assert describe([1, 2, 6]) == Distribution(3, 3, pytest.approx(7**0.5), 1, 6)
    assert sigma_m([1], [2, 3]) is sigma_m([1, 1], [2, 3]) is tokens_needed([3, 4], [1, 2]) is None
    assert f_ratio([1, 2, 3], ["a", "a", "b"]) is None


def test_f_ratio_is_the_anova_ratio_per_token_and_ignores_the_contexts_own_effect():
    values, speakers = (
        np.random.default_rng(0).normal(size=(4, 6)) + np.arange(4)[:, None],
        np.arange(24) // 6,
    )
    expected = f_oneway(*values).statistic / 6
    assert f_ratio(values.ravel(), speakers) == pytest.approx(expected)
    twice = np.append(values, values + 50), np.tile(speakers, 2)
    assert f_ratio(*twice, contexts=np.arange(48) // 24) == pytest.approx(expected)


def test_identification_is_strict_and_skips_missing_references():
    distances = np.array([[1, 2, 3], [2, 2, 3], [np.nan, 1, 2], [1, 2, np.nan]])
    assert identified(distances, np.array([0, 0, 1, 1])).tolist() == [True, False, True, False]


def test_runs_of_tokens_stay_within_one_speaker():
    distances, truth = np.array([[1, 5], [9, 1], [3, 2], [1, 2], [1, 9]]), np.array([0, 1, 0, 1, 0])
    assert identified_from(distances, truth, 2).tolist() == [True, True]
    assert identified_from(distances, truth, 4).tolist() == []


def test_a_decision_waits_for_the_tokens_that_the_formula_asks():
    typical = np.tile([13, 10, 13.0], (20, 1))
    assert decide(typical, spread(10, 4), spread(13, 4)) == (1, 8)  # 2 · 4 / √n < 3
    assert decide(typical, spread(10, 4), spread(13, 4), margin_pct=99.7) == (1, 17)
    assert decide(np.tile([10, 10.1, 13], (99, 1)), spread(10, 4), spread(13, 4)) is None  # two alike
    assert decide(np.tile([13, 14, 14], (99, 1)), spread(10, 4), spread(13, 4)) is None  # a stranger
    assert (
        decide(np.tile([12, 20, 20], (99, 1)), spread(10, 4), spread(13, 4)) is None
    )  # in both, then in neither


def test_decisions_count_right_and_wrong_ones():
    distances = np.tile([[1.0, 9], [9, 1]], (50, 1))
    distances[0] = 9, 1
    assert decisions(distances, np.arange(100) % 2) == Decisions(99, 1, 0, 1)


def test_each_ingredient_looks_where_it_should():
    reference = np.zeros(24)
    reference[[6, 20]] = 30  # peaks near 800 and 5,000 Hz

    def distance(name, channel):
        return spectral_distance(
            reference + 24 * (np.arange(24) == channel), reference, MEL_HZ, RECIPES[name]
        )

    assert distance("unadjusted", 6) == pytest.approx(24**0.5)
    assert distance("level", 6) == pytest.approx(23**0.5)
    assert [distance("formants", 6), distance("formants", 20)] == pytest.approx([23, 1])
    assert [distance("peaks", 6), distance("peaks", 20)] == pytest.approx([1, 23])
    assert distance("worst", 6) == pytest.approx(((23**2 + 5) / 6) ** 0.5)
    assert distance("threshold", 20) == pytest.approx((22 - MEL_HZ[20] / 2000) / 24**0.5)


def test_ripples_can_forgive_a_tilt_and_keep_the_detail():
    tilt, detail = (np.cos(np.pi * half_cycles * (np.arange(24) + 0.5) / 24) for half_cycles in (1, 13))
    recipe = Recipe(ripples=(0, 1, 1, 1, 1, 4))
    assert spectral_distance(9 * tilt + detail, np.zeros(24), MEL_HZ, recipe) == pytest.approx(
        2 * detail.std()
    )


recipes = st.builds(
    lambda weights: Recipe(tuple(weights[:6]), tuple(weights[6:12]), *weights[12:]),
    st.lists(st.sampled_from([0, 0.1, 3]), min_size=16, max_size=16),
)


@given(recipes, recipes, st.integers(0, 1000))
def test_the_pruned_search_finds_the_true_minimum_whatever_the_gain(first, second, seed):
    rng = np.random.default_rng(seed)
    spectra, kinds = rng.normal(size=(50, 24)) * 6, np.arange(50) % 2
    every = [
        spectral_distance(spectra[:20], spectra[r], MEL_HZ, (first, second)[r % 2]) for r in range(20, 50)
    ]
    tokens = SpectrumSet(spectra + rng.normal(size=(50, 1)) * 20, MEL_HZ, [first, second], kinds)
    assert np.allclose(tokens.nearest(np.arange(20), np.arange(20, 50)), np.min(every, axis=0), atol=1e-3)


def test_a_reference_without_a_peak_counts_in_the_whole_region():
    found = spectral_distance(np.resize([3.0, -3], 24), np.zeros(24), MEL_HZ, RECIPES["peaks"])
    assert found == pytest.approx(3)


def test_the_search_is_exact_in_blocks_and_for_distances_under_1(monkeypatch):
    monkeypatch.setattr("idiovox.stats.distances._BLOCK_PAIRS", 100)
    spectra = np.random.default_rng(0).normal(size=(50, 24)) / 20
    tokens, tests = SpectrumSet(spectra, MEL_HZ, [RECIPES["worst"]], np.zeros(50, int)), np.arange(20)
    every = [tokens.between(tests, np.full(20, reference)) for reference in range(20, 50)]
    assert np.allclose(tokens.nearest(tests, np.arange(20, 50)), np.min(every, axis=0))
