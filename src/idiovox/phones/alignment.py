"""Gives each frame to a phone: by ear alone, or by forced alignment to words in audio of any length."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.phones.inventory import CLASS_OF_UNIT, NO_UNIT
from idiovox.phones.pronunciation import units_of
from idiovox.phones.transcript import Word
from idiovox.phones.viterbi import PAUSE, STATES, UNIT_OF_STATE, state_frames, states_of

# An accent or a language that the network knows less well shifts phones within their class. So a state also
# gains from the same part (onset, middle or offset) of its class's other units.
_PART = 3 * CLASS_OF_UNIT[UNIT_OF_STATE, None] + np.arange(STATES)[:, None] % 3
_SHARED = (np.eye(STATES) + 0.2 * (_PART == _PART.T)).astype(np.float32)
_FLOOR = 1e-5  # no single frame may veto a phone
_WINDOW, _LOOKAHEAD = 2000, 500  # frames
_WINDOW_STATES = 1500  # over 20 phones a second
_LIKELY_PAUSE = 0.2  # a less likely pause costs extra, or a path could wait out unclear speech in it
_SURE_PAUSE, _PAUSE_EDGE = 0.9, 15  # further than this many frames from any doubt, a pause is passed over
_PLAIN_PHONEMES = 20


@dataclass(frozen=True, eq=False)
class Path:
    """A way through the text, with one value for each frame.

    Attributes:
        phonemes: Indices into all of the words' phonemes, or `NO_UNIT` in a pause.
        loss: By how many nats the path's state is less likely than the likeliest.
        chance_loss: The same for a state drawn at random from the text; 0 in a pause.
        speech: The chance that the frame is speech; 1 where the path says that it is.
    """

    phonemes: np.ndarray
    loss: np.ndarray
    chance_loss: np.ndarray
    speech: np.ndarray


def forced_paths(blocks: Iterable[np.ndarray], frames: int, words: Sequence[Word]) -> Iterator[Path]:
    """The best path that may stop short of the text's end; then the best that may not, if there is one.

    Each window's early part is final, so time is linear in the frames and the work takes little memory.
    """
    states, owners = _script(words)
    usage = np.bincount(states[states != PAUSE], minlength=STATES) / np.count_nonzero(states != PAUSE)
    path = Path(np.full(frames, NO_UNIT), *np.zeros((3, frames)))

    def follow(first: int, at: np.ndarray, chances: np.ndarray, *, open_end: bool) -> np.ndarray | None:
        shared = chances @ _SHARED
        shared[:, PAUSE] *= np.minimum(chances[:, PAUSE] / _LIKELY_PAUSE, 1)
        ahead = states[first : first + _WINDOW_STATES].tolist()
        taken = state_frames(np.log(shared + _FLOOR), ahead, open_end=open_end)
        if taken is None:
            return None
        steps = first + np.arange(len(taken)).repeat(taken)
        path.phonemes[at] = owners[steps]
        path.speech[at] = np.maximum(states[steps] != PAUSE, 1 - chances[:, PAUSE])
        losses = np.log((shared.max(axis=1, keepdims=True) + _FLOOR) / (shared + _FLOOR))
        path.loss[at] = losses[np.arange(len(at)), states[steps]]
        path.chance_loss[at] = path.speech[at] * (losses @ usage)
        return steps

    first, at, chances = 0, np.zeros(0, int), np.zeros((0, STATES), np.float32)
    for places, block in without_long_pauses(blocks):
        at, chances = np.append(at, places), np.vstack([chances, block])
        while len(at) > _WINDOW:
            steps = follow(first, at[:_WINDOW], chances[:_WINDOW], open_end=True)
            assert steps is not None  # an open end always has a path
            done = _WINDOW - _LOOKAHEAD
            first, at, chances = steps[done], at[done:], chances[done:]
    if len(at):
        follow(first, at, chances, open_end=True)
    yield copy.deepcopy(path)
    near_end = len(at) and len(states) - first <= _WINDOW_STATES
    if near_end and follow(first, at, chances, open_end=False) is not None:
        yield path


def _script(words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
    """The states to pass through, and the phoneme of each.

    A numeral, a compound with hyphens or a run of unspaced script is several words, with room for pauses.
    """
    steps, index = [(PAUSE, NO_UNIT)], 0
    for word in words:
        several = len(word.phonemes) > _PLAIN_PHONEMES or re.search(r"[-\d./]", word.spelling)
        for place, phoneme in enumerate(word.phonemes, 1):
            steps += [(state, index) for state in states_of(units_of(phoneme))]
            index += 1
            if several or place == len(word.phonemes):
                steps.append((PAUSE, NO_UNIT))
    states, owners = np.array(steps).T
    return states, owners


def without_long_pauses(blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The frames that need aligning, and their probabilities. So a window always holds speech to go by."""
    start = 0
    for block in blocks:
        near = np.convolve(block[:, PAUSE] < _SURE_PAUSE, np.ones(2 * _PAUSE_EDGE + 1))
        kept = np.flatnonzero(near[_PAUSE_EDGE:-_PAUSE_EDGE])
        yield start + kept, block[kept]
        start += len(block)
