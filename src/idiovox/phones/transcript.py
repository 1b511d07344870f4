"""A transcript as words with their phonemes."""

import difflib
import re
import unicodedata
from dataclasses import dataclass

from idiovox.phones.pronunciation import phonemes, units_of
from idiovox.phones.viterbi import PAUSE, states_of

_PHRASE_WORDS = 40
_UNSAID = re.compile(r"\[[^\[\]\n]{0,200}\]|<[^<>\n]{0,200}>|[*_#|~]")  # a transcriber's notes, and emphasis
_UNSPACED_STOP = re.compile(r"([—–…。，、！？；：]+|\.{2,}|-{2,})")
_TOKEN = re.compile(r"\S{1,100}")


@dataclass(frozen=True)
class Word:
    spelling: str
    phonemes: tuple[str, ...]

    @property
    def states(self) -> list[int]:
        """The word's states, then a pause that may be skipped."""
        return [*states_of([unit for phoneme in self.phonemes for unit in units_of(phoneme)]), PAUSE]


def pronounce(text: str, language: str) -> list[Word]:
    """The words of a text as said in context, with liaison, weak forms and numerals read out."""
    text = _UNSAID.sub(" ", unicodedata.normalize("NFC", re.sub("[\u00ad\u200b\ufeff]", "", text)))
    tokens, capitals = _TOKEN.findall(_UNSPACED_STOP.sub(r"\1 ", text)), text.isupper()
    words, start = [], 0
    while phrase := tokens[start : start + _PHRASE_WORDS]:
        size = next((i + 1 for i, token in enumerate(phrase) if token[-1] in ".!?;:。"), _PHRASE_WORDS)
        words += _phrase(phrase[:size], language, capitals=capitals)
        start += size
    return words


def _phrase(tokens: list[str], language: str, *, capitals: bool) -> list[Word]:
    """eSpeak NG does not say which word a phoneme is from, so match the phrase with its words said alone."""
    said = [token.lower() for token in tokens] if capitals else tokens
    bare = [
        re.sub(r"^[^\w$€£#&%+=@]+|[-—–.,;:!?…。，、！？；：\"'»«”“’)\]]+$", "", token) for token in tokens
    ]
    together, *alone = phonemes(
        [" ".join(said), *(word.lower() if capitals else word for word in bare)], language
    )
    owners = [index for index, word in enumerate(alone) for _ in word]
    found: list[list[str]] = [[] for _ in tokens]
    matcher = difflib.SequenceMatcher(None, [p for word in alone for p in word], together, autojunk=False)
    for _, low, high, first, last in matcher.get_opcodes() if owners else ():
        for step, phoneme in enumerate(together[first:last]):
            position = low + step * (high - low) // (last - first) if high > low else max(low - 1, 0)
            found[owners[position]].append(phoneme)
    return [Word(word, tuple(sounds)) for word, sounds in zip(bare, found, strict=True) if sounds]
