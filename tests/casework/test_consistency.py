"""The rule by which one person's recordings disagree."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from idiovox.engine.consistency import LEAST_LOG10_LR, disagreeing


@given(st.integers(2, 9), st.integers(0, 1000))
def test_the_groups_are_those_of_average_linkage(count, seed):
    lrs = np.random.default_rng(seed).normal(0, 2, count * (count - 1) // 2)
    groups = fcluster(linkage(100 - lrs, "average"), 100 - LEAST_LOG10_LR, "distance")
    table = squareform(lrs)
    assert (disagreeing(table) == (groups[:, None] != groups) & (table < LEAST_LOG10_LR)).all()
    assert disagreeing(table).any() == (groups.max() > 1)


def test_one_low_pair_is_bridged_but_not_by_pairs_that_cannot_be_compared():
    low = LEAST_LOG10_LR - 0.2
    assert not disagreeing(squareform([low, 3, 2])).any()
    table = squareform([low, np.nan, np.nan])
    assert np.argwhere(disagreeing(table)).tolist() == [[0, 1], [1, 0]]
