"""From the predictors of one speaker's recordings to their ceiling and their formants."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from idiovox.dsp.formants import resonances
from idiovox.studies.acoustics import Acoustics
from idiovox.studies.ceilings import CEILINGS_HZ, MOST_TOKENS, best_ceiling

_BATCH = 1024


def speaker_ceiling(recordings: Sequence[Acoustics], voiced_hz: np.ndarray) -> int:
    """The speaker's place in `CEILINGS_HZ`, from vowels spread over the recordings."""
    if not recordings:
        return 0
    step, trials, names = sum(len(own.phones) for own in recordings) // (3 * MOST_TOKENS) + 1, [], list[str]()
    for own in recordings:
        tokens, points = np.nonzero(own.resonant)
        vowels = np.array([phone.phone_class == "vowel" for phone in own.phones])
        middles = np.flatnonzero(vowels[tokens] & (points == 0))[::step]
        trials.append((own, own.predictors[middles]))
        names += [own.phones[token].ipa for token in tokens[middles]]
    formants_hz = formants_under(trials, range(len(CEILINGS_HZ)))[..., :3]
    return best_ceiling(
        formants_hz, np.array(names), float(np.median(voiced_hz)) if len(voiced_hz) else np.nan
    )


def setting_of(own: Acoustics, place: int) -> int:
    """Which of a recording's settings goes with a place in `CEILINGS_HZ`: its only one, if the user set it."""
    return place if len(own.settings) > 1 else 0


def formants_under(predictors: Sequence[tuple[Acoustics, np.ndarray]], places: Sequence[int]) -> np.ndarray:
    """(places, all the predictors, 6) F1 to F3 and their bandwidths. Roots are found far faster for many at once."""
    parts = [(own, rows, setting_of(own, place)) for place in places for own, rows in predictors]
    found = [np.zeros((0, 6))]
    for count, group in groupby(parts, key=lambda part: part[0].settings[part[2]][1]):
        alike = list(group)
        stacked = np.vstack([rows[:, at, : 2 * count + 1] for _, rows, at in alike])
        ceilings_hz = np.vstack([np.full((len(rows), 1), own.settings[at][0]) for own, rows, at in alike])
        for batch in (slice(first, first + _BATCH) for first in range(0, len(stacked), _BATCH)):
            found.append(np.hstack([part[:, :3] for part in resonances(stacked[batch], ceilings_hz[batch])]))
    return np.vstack(found).reshape(len(places), -1, 6)
