import numpy as np
import pytest

from idiovox.engine.vocabulary import fit_vocabulary, vocabulary
from idiovox.phones.inventory import UNITS


def triplets(*runs):
    return np.ravel_multi_index(np.array(runs, int).reshape(-1, 3).T, [len(UNITS)] * 3)


def test_each_pair_counts_by_how_far_it_lies_from_what_is_expected():
    usual = fit_vocabulary([triplets((0, 1, 5), (0, 1, 6), (2, 3, 5)), triplets((0, 1, 7))])
    assert usual["pairs"][:2].tolist() == [1, 2 * len(UNITS) + 3]
    found = vocabulary(triplets((2, 3, 0), (2, 3, 1)), usual)
    expected = np.array([(0 - 1.5) / 2**0.5, (2 - 0.5) / 1**0.5])
    assert found[:2] == pytest.approx(expected / np.linalg.norm(expected))
    assert not found[2:].any()


def test_free_texts_share_nothing_and_a_small_stock_of_words_shares_much():
    rng = np.random.default_rng(0)
    usual, stock = (
        fit_vocabulary([rng.integers(20, size=(50_000, 3)) @ [56**2, 56, 1]]),
        rng.integers(20, size=(30, 3)),
    )
    free = [vocabulary(triplets(*rng.integers(20, size=(150, 3))), usual) for _ in range(2)]
    set_words = [vocabulary(triplets(*rng.choice(stock, 150)), usual) for _ in range(2)]
    assert abs(np.dot(*free)) < 0.15 and np.dot(*set_words) > 0.7


def test_no_phones_or_no_population_share_nothing():
    assert not vocabulary(triplets(), fit_vocabulary([triplets((0, 1, 2))])).any()
    assert vocabulary(triplets((0, 1, 2)), {}).shape == (0,)
