from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.phones.viterbi import PAUSE, STATES, state_frames, states_of


def worth(scores, states, taken):
    """A path's score by the rules in words: an inner pause is 6 frames or none, and any pause costs 3."""
    for row, (state, frames) in enumerate(zip(states, taken, strict=False)):
        if frames == 0 if state != PAUSE else 0 < frames < 6 and 0 < row < len(states) - 1:
            return -np.inf
    path = np.repeat(states[: len(taken)], taken)
    pauses = sum(state == PAUSE and frames > 0 for state, frames in zip(states, taken, strict=False))
    return scores[np.arange(len(scores)), path].sum() - 3 * pauses


@given(
    st.lists(st.integers(0, 2), min_size=1, max_size=4), st.integers(1, 9), st.booleans(), st.integers(0, 99)
)
def test_the_path_is_the_best_of_all_paths(states, frames, open_end, seed):
    scores = np.random.default_rng(seed).normal(0, 2, (frames, STATES))
    scores[:, PAUSE] += seed % 4
    sizes = range(1, len(states) + 1) if open_end else [len(states)]
    paths = [path for n in sizes for path in product(range(frames + 1), repeat=n) if sum(path) == frames]
    best = max(worth(scores, states, path) for path in paths)
    taken = state_frames(scores, states, open_end=open_end)
    assert (-np.inf if taken is None else worth(scores, states, taken)) == pytest.approx(best)


@pytest.mark.parametrize(("silent", "paused"), [(5, 0), (6, 6)])
def test_a_short_silence_is_a_closure(silent, paused):
    scores = np.full((silent + 2, STATES), -5.0)
    scores[np.arange(silent + 2), [1, *[PAUSE] * silent, 2]] = 0
    scores[[0, -1], PAUSE] = -99
    assert state_frames(scores, [1, PAUSE, 2])[1] == paused


def test_states_are_in_the_order_of_the_networks_outputs():
    assert (STATES, states_of(["i", "w"])) == (169, [1, 2, 3, 166, 167, 168])
