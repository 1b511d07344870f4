"""The best way through a fixed sequence of phones."""

from collections.abc import Sequence

import numpy as np

from idiovox.phones.inventory import NO_UNIT, UNITS

PAUSE = 0
"""The labeller's first output. Then come each unit's onset, middle and offset."""
STATES = 1 + 3 * len(UNITS)
UNIT_OF_STATE = np.append(NO_UNIT, np.arange(len(UNITS)).repeat(3))
_FIRST_STATE = {unit: 1 + 3 * index for index, unit in enumerate(UNITS)}
_PAUSE_FRAMES = 6  # a shorter silence is a closure
_PAUSE_COST = 3.0


def states_of(units: Sequence[str]) -> list[int]:
    return [_FIRST_STATE[unit] + part for unit in units for part in range(3)]


def state_frames(scores: np.ndarray, states: Sequence[int], *, open_end: bool = False) -> np.ndarray | None:
    """How many frames each state takes on the best path, or None if there are too few frames.

    Args:
        scores: (frames, STATES) log scores.
        states: The states to pass through. Each `PAUSE` may be skipped.
        open_end: The frames may run out before the states do; the result then stops short too.
    """
    frames = len(scores)
    totals = np.zeros((STATES, frames + 1))
    np.cumsum(scores.T, axis=1, out=totals[:, 1:])
    # ends[s, t] is the best score of the first s states over the first t frames. Given its start, a
    # state's score is a difference of totals, so a whole row is one running maximum.
    ends = np.full((len(states) + 1, frames + 1), -np.inf)
    ends[0, 0] = 0
    least = [
        1 if state != PAUSE or row in (0, len(states) - 1) else _PAUSE_FRAMES
        for row, state in enumerate(states)
    ]
    for row, state in enumerate(states):
        entered = np.maximum.accumulate(ends[row] - totals[state])
        np.add(entered[: -least[row]], totals[state, least[row] :], out=ends[row + 1, least[row] :])
        if state == PAUSE:
            np.maximum(ends[row + 1] - _PAUSE_COST, ends[row], out=ends[row + 1])
    count = int(ends[:, -1].argmax()) if open_end else len(states)
    if ends[count, -1] == -np.inf:
        return None
    taken = np.zeros(count, int)
    for row in reversed(range(count)):
        if states[row] != PAUSE or ends[row + 1, frames] > ends[row, frames]:
            latest = frames - least[row] + 1
            start = int((ends[row, :latest] - totals[states[row], :latest]).argmax())
            taken[row], frames = frames - start, start
    return taken
