import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from idiovox.stats.indices import band_shares, correlation, sddd
from idiovox.stats.pairs import all_pairs, pair_rows, same_label, summed_squares

seeds = st.integers(0, 2**32 - 1)


def spectra(seed, rows, lines=40):
    return np.random.default_rng(seed).normal(size=(rows, lines)) * 3 - np.linspace(40, 90, lines)


def test_sddd_divides_by_k():
    assert sddd([1, 2, 3, 4], [1, 2, 3, 8]) == pytest.approx(3**0.5)


@given(seeds, st.floats(-60, 60))
def test_sddd_and_r_ignore_gain_and_obey_their_identity(seed, gain_db):
    a, b = spectra(seed, 2)
    r = correlation(a + gain_db, b)
    assert r == pytest.approx(np.corrcoef(a, b)[0, 1])
    assert sddd(a, b + gain_db) ** 2 == pytest.approx(a.var() + b.var() - 2 * r * a.std() * b.std())


@pytest.mark.parametrize("index", [sddd, correlation])
def test_a_band_or_missing_lines_equal_cutting_the_spectra(index):
    a, b = spectra(0, 6).reshape(2, 3, -1)
    expected = [index(one[5:30], other[5:30]) for one, other in zip(a, b, strict=True)]
    assert np.allclose(index(a, b, lines=slice(5, 30)), expected)
    a[:, :5] = b[:, 30:] = np.nan
    assert np.allclose(index(a, b), expected)


def test_band_shares_add_up_and_point_at_the_band_that_differs():
    a = spectra(0, 1)[0]
    b = a + np.where(np.arange(40) // 10 == 2, 8, 0)
    assert band_shares(a, b, [0, 10, 20, 30]) == pytest.approx([1, 1, 9, 1])
    assert sddd(a, b) ** 2 == pytest.approx(12)


@pytest.mark.parametrize(("rows", "tolerance"), [(2, 1e-9), (300, 1e-9), (2100, 1e-4)])
def test_all_pairs_agree_with_scipy(rows, tolerance):
    a, b = spectra(1, rows), spectra(2, 7)
    centred = a - a.mean(axis=1, keepdims=True)
    assert np.abs(all_pairs(a) - pdist(centred) / 40**0.5).max() < tolerance
    assert np.abs(all_pairs(a, index="r") - (1 - pdist(a, "correlation"))).max() < tolerance
    assert np.abs(all_pairs(a, b, index="euclidean") - cdist(a, b).ravel() / 40**0.5).max() < tolerance


@given(st.lists(st.integers(0, 3), min_size=2, max_size=12))
def test_labels_rows_and_sums_follow_the_order_of_pairs(labels):
    labels, x = np.array(labels), spectra(0, len(labels))
    first, second = np.triu_indices(len(labels), 1)
    same = labels[first] == labels[second]
    assert np.array_equal(pair_rows(np.arange(len(first)), len(labels)), (first, second))
    assert np.array_equal(same_label(labels), same)
    squares, pairs = summed_squares(x, labels)
    assert pairs == same.sum()
    assert np.allclose(squares, ((x[first] - x[second])[same] ** 2).sum(axis=0))
