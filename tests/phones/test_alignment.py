"""The search, on made-up probabilities whose true path is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.phones import boundaries
from idiovox.phones.alignment import forced_paths
from idiovox.phones.inventory import NO_UNIT, UNITS
from idiovox.phones.labeller import likeliest_units, runs
from idiovox.phones.text_mismatch import mismatches
from idiovox.phones.transcript import Word
from idiovox.phones.viterbi import PAUSE, STATES, states_of


def some_words(count, seed=0):
    rng = np.random.default_rng(seed)
    return [Word("w", tuple(rng.choice(UNITS, 4, replace=False).tolist())) for _ in range(count)]


def spoken(words, pauses=(), doubt=0.0):
    """Blocks of probabilities and each frame's phoneme. ``pauses`` maps a phoneme to the frames before it."""
    rng, states, truth = np.random.default_rng(1), [], []
    for index, phoneme in enumerate(p for word in words for p in word.phonemes):
        gap, own = dict(pauses).get(index, 0), np.repeat(states_of([phoneme]), rng.integers(1, 5, 3))
        states += [*[PAUSE] * gap, *own]
        truth += [NO_UNIT] * gap + [index] * len(own)
    chances = np.eye(STATES, dtype=np.float32)[states] + 1e-4
    chances[:, PAUSE] += doubt
    chances[:, 1:] += (np.array(states) != PAUSE)[:, None] * doubt
    chances /= chances.sum(axis=1, keepdims=True)
    return np.split(chances, range(2400, len(states), 2400)), np.array(truth)


def test_windows_and_long_silences_leave_the_true_path():
    words = some_words(250)
    blocks, truth = spoken(words, {0: 3000, 40: 20, 400: 9000, 800: 45})
    _, path = forced_paths(blocks, len(truth), words)
    assert np.array_equal(path.phonemes, truth)
    assert not mismatches(path)


def test_unclear_speech_is_not_taken_for_a_pause():
    words = some_words(100)
    blocks, truth = spoken(words, doubt=0.2)
    assert np.abs(next(forced_paths(blocks, len(truth), words)).phonemes - truth).max() <= 1


def test_a_numeral_may_hold_a_pause():
    words = [Word("26", ("t", "i", "s", "ɪ", "k", "s"))]
    blocks, truth = spoken(words, {2: 25})
    assert np.array_equal([*forced_paths(blocks, len(truth), words)][1].phonemes, truth)


@pytest.mark.parametrize("change", ["missing", "extra", "other"])
def test_a_mismatch_is_refused_at_its_place(change):
    words = some_words(200)
    blocks, truth = spoken(words)
    rest = {"missing": words[150:], "extra": some_words(60, 2) + words[100:], "other": some_words(100, 2)}
    path = next(forced_paths(blocks, len(truth), words[:100] + rest[change]))
    first = next(mismatch for mismatch in mismatches(path) if mismatch.refused)
    assert first.start == pytest.approx(np.argmax(truth == 400), abs=60)


def test_there_is_no_whole_path_through_too_much_text():
    blocks, truth = spoken(some_words(3))
    assert len([*forced_paths(blocks, len(truth), some_words(30))]) == 1


def test_units_are_heard_without_text():
    words = some_words(5)
    blocks, truth = spoken(words, {0: 20, 8: 30})
    units = np.array([*(UNITS.index(p) for word in words for p in word.phonemes), NO_UNIT])
    heard, wanted = likeliest_units(blocks), units[truth]
    assert np.array_equal(heard[runs(heard)[0]], wanted[runs(wanted)[0]])
    assert np.abs(runs(heard)[0] - runs(wanted)[0]).max() <= 1


@given(st.integers(-3, 3), st.integers(-3, 3), st.integers(-8, 8), st.floats(-10, 10))
def test_boundaries_move_to_the_changes_at_any_level(first, second, last, gain):
    spectra = np.array([np.linspace(-8, 0, 64), np.linspace(2, -9, 64), np.linspace(-1, -12, 64), [-20] * 64])
    mel = (spectra.repeat(24, axis=0) + gain).astype(np.float32)
    owners = np.array([0, 1, 2, NO_UNIT])
    rough = owners.repeat(np.diff([0, 24 + first, 48 + second, 72 + last, 96]))
    assert np.array_equal(boundaries.sharpened(rough, ["s", "a", "m"], mel), owners.repeat(24))


@given(st.lists(st.integers(1, 20), min_size=1, max_size=30))
def test_no_phone_is_lost_and_batches_change_nothing(sizes):
    owners = np.arange(NO_UNIT, len(sizes) - 1).repeat(sizes)
    mel = np.random.default_rng(0).normal(0, 3, (len(owners), 64)).astype(np.float32)
    found = boundaries.sharpened(owners, UNITS[20:], mel)
    assert np.array_equal(found[runs(found)[0]], np.unique(owners))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(boundaries, "_BATCH", 3)
        assert np.array_equal(boundaries.sharpened(owners, UNITS[20:], mel), found)
