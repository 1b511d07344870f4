"""From eSpeak NG's symbols to a language's phonemes, and from those to the labeller's units."""

import re
import unicodedata
from collections.abc import Sequence

from idiovox.phones import espeak
from idiovox.phones.inventory import UNIT_CLASS, is_phone, nearest_unit, tidy_ipa

# Where eSpeak NG writes an allophone, or a letter that the language's phoneticians would not use.
_RESPELLINGS = {
    "en": [("ɾ|ʔ", "t"), ("ɐ", "ə"), ("ᵻ", "ɪ"), ("n̩", "ə n")],
    "de": [("ɜ", "ɐ"), ("[rɾ](?= [aɑeɛəɐiɪoɔuʊyʏøœ])", "ʁ"), ("[rɾ]", "ɐ"), ("ɑː", "aː")],
    "nl": [("ɵ", "ʏ")],
    "ky": [("Z", "ʒ"), ("S", "ʃ"), ("oe", "ø")],
    "zh": [("(?<=[^ ])ɜ", ""), (r"ts\.", "tʂ"), (r"s\.", "ʂ"), ("(?<=[^ ])h", "ʰ"), ("nɡ", "ŋ")],
    "th": [("(?<=[^ ])ɜ", "")],
}
# The same, one for one and in the output alone: the labeller learnt its units from eSpeak NG's choices.
_AS_WRITTEN = {
    "fr": [("y(?= i)", "ɥ"), ("ø(?= [ʁlfvnj]$)", "œ")],
    "nl": [("ɛɪ", "ɛi"), ("ʌʊ", "ʌu")],
}
_LETTER = re.compile("[^\u02b0-\u036fᵝ][\u02b0-\u036fᵝ]*")


def phonemes(texts: list[str], language: str) -> list[list[str]]:
    """Each text's phonemes in IPA. Texts in capitals should be put in lower case first."""
    code = _code(language)
    rules = _RESPELLINGS.get(code[0], [])
    if code in (["en"], ["en", "us"]):
        rules = [*rules, ("ɜː", "ɝ")]
    found = []
    for symbols in espeak.symbols(texts, language):
        line = " ".join(symbols)
        for pattern, spelling in rules:
            line = re.sub(pattern, spelling, line)
        line = tidy_ipa(re.sub(r"[-.^\[0-9]", "", line))
        found.append([phoneme for symbol in line.split() for phoneme in _split(symbol) if units_of(phoneme)])
    return found


def as_written(word: Sequence[str], language: str) -> list[str]:
    """One word's `phonemes` as the language's phoneticians write them."""
    line = " ".join(word)
    for pattern, spelling in _AS_WRITTEN.get(_code(language)[0], []):
        line = re.sub(pattern, spelling, line)
    return line.split()


def _code(language: str) -> list[str]:
    return re.split("[-_]", language.strip().lower())


def _split(symbol: str) -> list[str]:
    """eSpeak NG joins some runs, such as əl, ɑːɹ and aɪɚ. Diphthongs and affricates stay whole."""
    letters, parts = _LETTER.findall(symbol), []
    while letters:
        pair = "".join(letters[:2])
        vowels = {UNIT_CLASS.get(nearest_unit(letter) or "") == "vowel" for letter in letters[:2]}
        size = 2 if is_phone(pair) and len(vowels) == 1 else 1
        parts.append("".join(letters[:size]))
        letters = letters[size:]
    return parts


def units_of(phoneme: str) -> tuple[str, ...]:
    """The units that make up a phoneme: two for such as ts and œy, which have no unit of their own."""
    unit = nearest_unit(phoneme)
    if unit and len(_LETTER.findall(unicodedata.normalize("NFD", unit))) > 1:
        return (unit,)
    return tuple(dict.fromkeys(filter(None, map(nearest_unit, _LETTER.findall(phoneme)))))
