"""How far each sound's term would move with other tokens from the same recordings."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from idiovox.phones.inventory import CLASS_OF_UNIT, CLASSES, UNITS

LEVEL = 0.9
LEAST_TOKENS = 2
_DRAWS = 2000
_VISIBLE = 0.005  # a smaller term is printed as 0.00
_IN_CLASS = CLASS_OF_UNIT[:-1, None] == np.arange(len(CLASSES))


@dataclass(frozen=True)
class Term:
    """What a phone or a class adds to the log10 LR over all cues, with its interval at `LEVEL` and its tokens."""

    part: str
    log10_lr: float
    low: float
    high: float
    known_tokens: int
    questioned_tokens: int

    @property
    def named(self) -> bool:
        """Whether it may be named as evidence: its interval excludes 0, and it is large enough to print."""
        return (self.low > 0 or self.high < 0) and abs(self.log10_lr) >= _VISIBLE

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"named": self.named}


def sound_terms(
    by_pieces: np.ndarray, tokens: tuple[Counter[str], Counter[str]]
) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The terms of the classes in their usual order, and of the phones from most for to most against.

    Args:
        by_pieces: As in `Explanation`.
        tokens: How many of each unit each side has.
    """
    counts = np.array([[side[unit] for unit in UNITS] for side in tokens])
    counts, terms = (np.concatenate([x @ _IN_CLASS, x], axis=-1) for x in (counts, by_pieces))
    values, (lows, highs) = terms.sum(axis=(0, 1)), _intervals(terms)
    # One token shows nothing of how a speaker's tokens vary, so such a sound's interval always reaches 0.
    held = np.where(counts.min(axis=0) >= LEAST_TOKENS, values, 0)
    ends = np.minimum(lows, held).clip(max=values), np.maximum(highs, held).clip(min=values)
    found = [
        Term(*row)
        for row in zip((*CLASSES, *UNITS), *(x.tolist() for x in (values, *ends, *counts)), strict=True)
        if row[1]
    ]
    phones = sorted((term for term in found if term.part in UNITS), key=lambda term: -term.log10_lr)
    return tuple(term for term in found if term.part in CLASSES), tuple(phones)


def _intervals(terms: np.ndarray) -> np.ndarray:
    """(2, parts) the percentile bootstrap of sums over pairs of pieces. Each side's are drawn with replacement."""
    rng, (rows, columns, _) = np.random.default_rng(0), terms.shape
    first, second = (
        rng.multinomial(n, np.full(n, 1 / n), _DRAWS).astype(np.float32) for n in (rows, columns)
    )
    by_second = (first @ terms.reshape(rows, -1).astype(np.float32)).reshape(_DRAWS, columns, -1)
    return np.quantile((second[:, None] @ by_second)[:, 0], [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
