"""Notices a text that was given the wrong language.

Read by another language's rules it keeps most of its consonants, and may fit too well to be refused.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.phones.alignment import Path, forced_paths, without_long_pauses
from idiovox.phones.transcript import Word, pronounce
from idiovox.phones.viterbi import PAUSE, STATES

LANGUAGES = ("en", "fr", "nl", "de", "es", "it")
_OPENING_FRAMES, _OPENING_WORDS = 1500, 100
_FEWEST_FRAMES = 150  # a word or two cannot show a language
# Chosen on the training corpus
_GOOD_LOSS = 0.6  # nats a frame; below it no rival is tried
_DOUBTED, _REFUSED = 0.9, 0.8  # a rival's loss as a share of the given language's
_MARGIN_PER_ROOT_FRAME = 2.0  # nats


@dataclass(frozen=True)
class OtherLanguage:
    language: str
    refused: bool


class Opening:
    """Keeps the probabilities of the first speech from the blocks that pass through it."""

    def __init__(self) -> None:
        self.chances = np.zeros((0, STATES), np.float32)

    def passing(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        for block in blocks:
            if len(self.chances) < _OPENING_FRAMES:
                [(_, speech)] = without_long_pauses([block])
                self.chances = np.vstack([self.chances, speech])[:_OPENING_FRAMES]
            yield block


def likelier_language(
    path: Path, opening: np.ndarray, words: Sequence[Word], language: str
) -> OtherLanguage | None:
    """The language whose reading of the first words fits the first speech clearly better, if one does."""
    if path.speech.sum() < _FEWEST_FRAMES or path.loss.sum() <= _GOOD_LOSS * path.speech.sum():
        return None
    text = " ".join(word.spelling for word in words[:_OPENING_WORDS])

    def loss(code: str) -> float:
        read = pronounce(text, code)
        return next(forced_paths([opening], len(opening), read)).loss.sum() if read else np.inf

    own = loss(language)
    least, best = min((loss(code), code) for code in LANGUAGES)
    least += _MARGIN_PER_ROOT_FRAME * np.sqrt((1 - opening[:, PAUSE]).sum())
    return OtherLanguage(best, least < _REFUSED * own) if least < _DOUBTED * own < np.inf else None
