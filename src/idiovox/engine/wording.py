"""How far two sides say the same words, which makes any two voices more alike."""

from collections.abc import Sequence

import numpy as np

from idiovox.phones.inventory import NO_UNIT, UNITS
from idiovox.phones.speech import Speech

_MOST = 250  # about 25 s; any two long texts share most of a language's triplets
_BITS = 4096
WORDS = _BITS // 64


def triplets(speech: Speech) -> np.ndarray:
    """A number for each of the first different runs of three phones, in the order in which they come."""
    units = speech.tokens[2]
    spoken = units[units != NO_UNIT]
    return _first((spoken[:-2] * len(UNITS) + spoken[1:-1]) * len(UNITS) + spoken[2:])


def pooled_triplets(recordings: Sequence[np.ndarray]) -> np.ndarray:
    """From each recording in turn."""
    places = np.concatenate([np.arange(len(own)) for own in recordings])
    numbers = np.concatenate(recordings)
    return _first(numbers[np.lexsort((numbers, places))])


def _first(numbers: np.ndarray) -> np.ndarray:
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])[:_MOST]].astype(np.int32)


def as_bits(numbers: np.ndarray) -> np.ndarray:
    """(`WORDS`,) with a bit set for each triplet."""
    bits = np.zeros(_BITS, bool)
    bits[numbers.astype(np.int64) * 2654435761 // 65536 % _BITS] = True
    return np.packbits(bits).view("<u8")


def overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cosine of two sets of triplets, less what colliding bits add, for each row of (pairs, `WORDS`)."""
    both, own, other = (np.bitwise_count(bits).sum(axis=1, dtype=float) for bits in (a & b, a, b))
    return (both - own * other / _BITS) / np.sqrt(np.maximum(own * other, 1))
