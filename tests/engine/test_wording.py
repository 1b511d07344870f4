from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.engine.wording import WORDS, as_bits, overlap, pooled_triplets, triplets
from idiovox.phones.inventory import NO_UNIT, UNITS


def said(units):
    return triplets(SimpleNamespace(tokens=(None, None, np.array(units, int))))


@given(st.lists(st.sampled_from([NO_UNIT, 0, 1, 2, len(UNITS) - 1]), max_size=60))
def test_triplets_are_the_different_runs_of_three_across_pauses(units):
    spoken = [unit for unit in units if unit != NO_UNIT]
    runs = dict.fromkeys(zip(spoken, spoken[1:], spoken[2:], strict=False))
    assert list(zip(*np.unravel_index(said(units), [len(UNITS)] * 3), strict=True)) == list(runs)


def test_a_side_keeps_the_start_of_each_recording_in_any_order():
    first, second = np.arange(200), np.arange(1200, 1000, -1)
    pooled = pooled_triplets([first, second])
    assert set(pooled) == {*first[:125], *second[:125]}
    assert np.array_equal(pooled, pooled_triplets([second, first]))
    assert np.array_equal(pooled_triplets([first, first]), first)


@pytest.mark.parametrize("shared", [0, 50, 100])
def test_the_overlap_is_the_cosine_of_the_sets(shared):
    draws = [np.random.default_rng(seed).choice(len(UNITS) ** 3, 350, replace=False) for seed in range(40)]
    a = np.array([as_bits(numbers[:100]) for numbers in draws])
    b = np.array([as_bits(numbers[100 - shared :][:250]) for numbers in draws])
    assert a.shape == (40, WORDS)
    assert overlap(a, b).mean() == pytest.approx(shared / (100 * 250) ** 0.5, rel=0.06, abs=0.01)


def test_no_phones_share_nothing():
    assert overlap(as_bits(said([]))[None], as_bits(said([1, 2, 3]))[None]) == 0
