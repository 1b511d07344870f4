"""What the calibration knows of a pair besides its scores. Each condition is 0 at its best, and then grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.cues.base import row_dots
from idiovox.cues.cosine import CHANNEL, NOVELTY
from idiovox.engine.wording import overlap

_CHANNEL_CUES = ("phones", "traits")
_CLEAN_DB = 35
_WEAKEST = 1.5
_CLEAR = 0.75
_CHANCE_OVERLAP, _MOST_WORDING = 0.05, 0.4
_USUAL_VOCABULARY = 0.05  # the cosine of two free texts
_BOTH_ALTERED, _ONE_ALTERED = 0.5, 4.0  # log odds
_USUAL_SPREADS = 2.5


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Pairs of rows of two arrays of records."""

    a: np.ndarray
    rows_a: np.ndarray
    b: np.ndarray
    rows_b: np.ndarray
    longest_s: float

    def both(self, field: str, *columns: int | slice) -> np.ndarray:
        """(2, pairs, ...)"""
        return np.stack([self.a[field][self.rows_a, *columns], self.b[field][self.rows_b, *columns]])

    @cached_property
    def shared_vocabulary(self) -> np.ndarray:
        cosines = row_dots(self.a["vocabulary"], self.rows_a, self.b["vocabulary"], self.rows_b)
        return np.clip(3.5 * (cosines - _USUAL_VOCABULARY), 0, 1)


def _shortness(pairs: _Pairs) -> np.ndarray:
    rates = 1 / np.minimum(pairs.both("speech_s"), pairs.longest_s)
    return np.sqrt(5 * rates.sum(axis=0)) - np.sqrt(10 / pairs.longest_s)


def _noises(pairs: _Pairs) -> np.ndarray:
    return np.maximum(_CLEAN_DB - pairs.both("snr_db"), 0) / 10


def _weakness(pairs: _Pairs) -> np.ndarray:
    """What lowers one speaker's scores. It levels off, so that no amount of it can lift a stranger's LR far."""
    return _WEAKEST * np.tanh((_shortness(pairs) + np.ptp(_noises(pairs), axis=0)) / _WEAKEST)


def _channel_likeness(pairs: _Pairs) -> np.ndarray:
    cues = [cue for cue in _CHANNEL_CUES if cue in (pairs.a.dtype.names or ())]
    shared = sum(
        (np.vecdot(*pairs.both(cue, CHANNEL)) for cue in cues), np.zeros(len(pairs.rows_a), np.float32)
    )
    return 5 * np.maximum(shared, 0)


def _doubts(pairs: _Pairs) -> np.ndarray:
    return 5 * np.maximum(_CLEAR - pairs.both("clarity"), 0)


def _wording(pairs: _Pairs) -> np.ndarray:
    """It has a limit, or one person who reads a text twice would count as two."""
    return np.clip(5 * (overlap(*pairs.both("wording")) - _CHANCE_OVERLAP), 0, _MOST_WORDING)


def _coarse(pairs: _Pairs, for_shortness: float, for_noise: float) -> np.ndarray:
    """0 from about 12 s of speech a side at an SNR of 32 dB."""
    short, noisy = np.maximum(_shortness(pairs) - 0.2, 0), np.maximum(_noises(pairs).max(axis=0) - 0.3, 0)
    return for_shortness * short + for_noise * noisy


def _unlike_speech(pairs: _Pairs) -> np.ndarray:
    """Two sides that both seem altered bear each other out; one alone must be plainer."""
    log_odds = pairs.both("unfamiliar", 0)
    return np.maximum(log_odds.mean(axis=0) - _BOTH_ALTERED, log_odds.max(axis=0) - _ONE_ALTERED).clip(min=0)


def _unlike_people(pairs: _Pairs) -> np.ndarray:
    return np.square(np.maximum(pairs.both("unfamiliar", 1).min(axis=0) - _USUAL_SPREADS, 0))


CONDITIONS: dict[str, Callable[[_Pairs], np.ndarray]] = {
    "weakness": _weakness,
    "shortness": _shortness,
    "unequal noise": lambda pairs: np.ptp(_noises(pairs), axis=0),
    "shared noise": lambda pairs: _noises(pairs).min(axis=0),
    "channel likeness": _channel_likeness,
    "novelty": lambda pairs: 10 * np.maximum(pairs.both("phones", NOVELTY).min(axis=0), 0),
    "shared wording": _wording,
    "shared vocabulary": lambda pairs: np.minimum(pairs.shared_vocabulary, _MOST_WORDING),
    "distrust": lambda pairs: _coarse(pairs, 3, 1.5) + 2.5 * pairs.shared_vocabulary,
    "coarseness": lambda pairs: _coarse(pairs, 4, 2.8) + 12 * _wording(pairs),
    "unlike speech": _unlike_speech,
    "unlike people": _unlike_people,
    "the less clear side": lambda pairs: _doubts(pairs).max(axis=0),
    "the clearer side": lambda pairs: _doubts(pairs).min(axis=0),
}
"""Stored systems name these, so none may change its meaning."""


def conditions(
    a: np.ndarray,
    rows_a: np.ndarray,
    b: np.ndarray,
    rows_b: np.ndarray,
    names: Sequence[str],
    longest_s: float,
) -> np.ndarray:
    """(pairs, names) for pairs of rows of two arrays of records."""
    pairs = _Pairs(a, rows_a, b, rows_b, longest_s)
    return np.column_stack([CONDITIONS[name](pairs) for name in names]).astype(float)


def trust(given: np.ndarray, names: Sequence[str], cues: Sequence[str]) -> np.ndarray:
    """(pairs, cues) how much each cue counts, for the `conditions` in ``names``.

    Phone against phone needs many clean tokens, and the same words make any two voices alike in it.
    """
    distrust = given @ [name in ("distrust", "coarseness") for name in names]
    return np.exp(-np.outer(distrust, [cue == "phones" for cue in cues]))
