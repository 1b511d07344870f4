"""Each speaker's formant ceiling: the one under which the tokens of each vowel agree best.

The idea is that of Escudero, Boersma, Rauber and Bion (2009).
"""

import numpy as np

from idiovox.errors import InputError
from idiovox.recording import Entry

CEILINGS_HZ = tuple(range(4500, 7001, 250))
LIMITS_HZ = (2000, 12_000)
MOST_TOKENS = 1000
"""More vowels than this add nothing to the choice."""

_USUAL = {"f0_hz": (130, 190, 250, 300), "ceiling_hz": (5000, 5500, 5500, 6500)}  # men, women and children
_PULL = 20  # tokens that the usual ceiling is worth
_MISSING = 0.5  # what a formant that is not found counts for, as a log ratio


def checked_ceiling_hz(value: float | str, subject: object = None) -> float:
    try:
        ceiling_hz = float(str(value).replace(",", "."))
    except ValueError:
        ceiling_hz = np.nan
    if not LIMITS_HZ[0] <= ceiling_hz <= LIMITS_HZ[1]:
        remedy = "Give {} to {} Hz, such as 5500.".format(*LIMITS_HZ)
        raise InputError(f"{value!r} is no formant ceiling.", remedy, subject=subject)
    return ceiling_hz


def own_ceiling_hz(entry: Entry) -> float | None:
    """That of the manifest's row."""
    return checked_ceiling_hz(cell, entry.recording) if (cell := entry.cell("ceiling_hz")) else None


def best_ceiling(formants_hz: np.ndarray, vowels: np.ndarray, f0_hz: float) -> int:
    """A place in `CEILINGS_HZ`. With few repeated vowels, it is the usual one for the speaker's F0.

    Args:
        formants_hz: (ceilings, tokens, 3) F1 to F3 in the middle of each vowel, under each ceiling.
        vowels: (tokens,) their names.
        f0_hz: The speaker's median; NaN if unknown.
    """
    usual_hz = np.interp(np.nan_to_num(f0_hz, nan=200), _USUAL["f0_hz"], _USUAL["ceiling_hz"])
    scatter, logs = np.zeros(len(CEILINGS_HZ)), np.log(formants_hz)
    for vowel in np.unique(vowels):
        own = logs[:, vowels == vowel]
        if own.shape[1] > 2:
            gaps = np.abs(
                own - np.median(np.nan_to_num(own, nan=np.log(LIMITS_HZ[1])), axis=1, keepdims=True)
            )
            scatter += np.fmin(gaps, _MISSING).mean(axis=2).sum(axis=1)
    return int(np.argmin(scatter + _PULL * np.log(np.array(CEILINGS_HZ) / usual_hz) ** 2))
