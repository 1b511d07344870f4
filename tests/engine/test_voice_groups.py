"""The grouping of windows, on made-up vectors whose speakers are known."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from idiovox.engine.voice_groups import LEAST_WINDOWS, Windows, best_path, joined, likest, returns, unsureness
from idiovox.stats.subspaces import unit_length


def spoken_by(speakers, seed=0):
    """As in real speech, a sixth of a window's variance is its speaker's."""
    rng = np.random.default_rng(seed)
    voices, noise = rng.standard_normal((speakers.max() + 1, 192)), rng.standard_normal((len(speakers), 192))
    return unit_length(voices[speakers] + 2.2 * noise).astype(np.float32)


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 3)), elements=st.floats(-2, 2)), st.floats(0, 3)
)
def test_the_best_path_is_the_best_of_all_paths(scores, cost):
    def total(path):
        return scores[np.arange(len(scores)), path].sum() - cost * np.count_nonzero(np.diff(path))

    paths = itertools.product(range(scores.shape[1]), repeat=len(scores))
    assert total(best_path(scores, cost)) == pytest.approx(max(total(list(path)) for path in paths), abs=1e-9)


def test_likeness_is_the_cosine_across_over_that_within_without_neighbours():
    groups = np.tile(np.repeat([0, 1], 12), 25)
    vectors = spoken_by(groups)
    vectors = unit_length(
        vectors + np.roll(vectors, 1, axis=0) + 0.03
    )  # neighbours and speakers have much in common
    far, cosines = np.abs(np.subtract.outer(*[np.arange(len(groups))] * 2)) > 4, vectors @ vectors.T
    one, across, other = (
        cosines[far & np.outer(groups == a, groups == b)].mean() for a, b in ((0, 0), (0, 1), (1, 1))
    )
    expected = across / np.sqrt(one * other) + 1.5 * np.sqrt(2 / 75)
    assert Windows(vectors).likeness(groups)[0, 1] == pytest.approx(expected, abs=2e-4)


def test_groups_count_as_surer_up_to_a_limit():
    found = unsureness(np.array([8, 8, 75, 7500]))
    assert (found[0, 1], found[0, 2]) == (0.5, found[0, 3])


@pytest.mark.parametrize(("count", "turns"), [(1, 8), (2, 8), (3, 9), (5, 20), (12, 60), (3, 400)])
def test_any_number_of_speakers_is_found(count, turns):
    speakers = np.repeat(np.arange(turns) % count, np.random.default_rng(0).integers(7, 17, turns))
    windows = Windows(spoken_by(speakers))
    groups = windows.settled(windows.clusters())
    assert groups.max() + 1 == count
    assert sum(np.bincount(groups[speakers == one]).max() for one in range(count)) > 0.98 * len(speakers)


def test_the_halves_of_two_speakers_stay_apart_and_those_of_one_do_not():
    speakers = np.repeat([0, 1, 0, 1], 9)
    two, one = Windows(spoken_by(speakers)), Windows(spoken_by(0 * speakers))
    assert np.ptp(two.settled(two.halves()) ^ speakers) == 0
    assert not one.settled(one.halves()).any()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(3, 8)), min_size=4, max_size=9), st.booleans())
def test_groups_have_no_gaps_and_none_is_too_small(turns, frozen):
    speakers = np.repeat(*np.transpose(turns))
    windows = Windows(np.eye(6, dtype=np.float32)[speakers] if frozen else spoken_by(speakers))
    for start in (windows.halves(), windows.clusters(), np.unique(speakers, return_inverse=True)[1]):
        assert np.bincount(windows.settled(start)).min() >= LEAST_WINDOWS


def test_two_groups_take_turns_whoever_speaks_between_them():
    assert returns(np.array([0, 0, 1, 2, 2, 1, 0, 1])).tolist() == [[0, 2, 1], [0, 0, 1], [0, 0, 0]]
    assert not returns(np.array([0, 0, 1, 1])).any()


def test_the_likest_pair_is_joined():
    table = np.array([[9, 1, 3, 0], [1, 9, 2, 0], [3, 2, 9, 0], [0, 0, 0, 9]])
    assert (likest(table, 3), likest(table, 3.1), likest(table[:1, :1], 0)) == ((0, 2), None, None)
    assert joined(np.array([3, 2, 1, 0]), 0, 2).tolist() == [2, 0, 1, 0]
