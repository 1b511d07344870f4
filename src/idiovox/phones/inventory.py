"""The phone inventory: the six classes, and the units that the labeller and the cues tell apart."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from idiovox.errors import InputError

CLASSES = ("vowel", "fricative", "occlusive", "nasal", "liquid", "semi-vowel")

_UNITS_BY_CLASS = {
    "vowel": "i ɪ y e ɛ ø œ æ a ɑ ɔ o ʊ u ʌ ə ɚ ɨ ɛ̃ ɑ̃ ɔ̃ eɪ aɪ ɔɪ aʊ oʊ",
    "fricative": "f v θ ð s z ʃ ʒ ç x ɣ h",
    "occlusive": "p b t d k ɡ tʃ dʒ",
    "nasal": "m n ɲ ŋ",
    "liquid": "l ɹ r ʁ",
    "semi-vowel": "j w",
}
UNIT_CLASS = {unit: name for name, units in _UNITS_BY_CLASS.items() for unit in units.split()}
UNITS = tuple(UNIT_CLASS)
"""The order is that of the shipped networks' outputs and of every stored profile."""
NO_UNIT = -1
"""A pause or a sound that is not speech, in an array of indices into `UNITS`."""
CLASS_OF_UNIT = np.array([*(CLASSES.index(UNIT_CLASS[unit]) for unit in UNITS), NO_UNIT])

# The rest of the chart, under the unit of the same class that sounds most like it.
_NEIGHBOURS = {
    "y": "ʏ", "ø": "ɵ", "œ": "ɞ ɶ", "ɔ": "ɒ", "ʊ": "ᵿ", "u": "ʉ", "ʌ": "ɐ ɤ", "ə": "ɘ ɜ",
    "ɚ": "ɝ", "ɨ": "ɯ ᵻ ɿ ʅ",
    "f": "ɸ", "v": "β ⱱ", "ʃ": "ʂ ɕ ɧ ɬ", "ʒ": "ʐ ʑ ɮ", "x": "χ", "ɣ": "ʝ", "h": "ɦ ħ ʕ ʜ ʢ",
    "p": "pf pɸ kp", "b": "ɓ ʙ bv bβ ɡb mb", "t": "ʈ ts tθ tɬ", "d": "ɖ ɗ ᶑ dz dð dɮ nd ɳɖ ndz",
    "k": "c q kx qχ", "ɡ": "ɟ ɢ ʄ ɠ ʛ ɡɣ ŋɡ ɲɟ", "tʃ": "tɕ tʂ ʈʂ cç cɕ", "dʒ": "dʑ dʐ ɖʐ ɟʝ ɟʑ ndʒ",
    "m": "ɱ", "n": "ɳ", "ŋ": "ɴ ŋm",
    "l": "ɫ ɭ ʎ ʟ əl", "ɹ": "ɻ", "r": "ɾ ɽ ɺ", "ʁ": "ʀ",
    "j": "ɥ", "w": "ʍ ʋ ɰ",
}  # fmt: skip
_NEAREST = {unit: unit for unit in UNITS} | {
    sound: unit for unit, sounds in _NEIGHBOURS.items() for sound in sounds.split()
}
_NO_NEIGHBOUR = re.compile("[ʔʡ]|[kɡŋqɢɴ]?[ʘǀǃǂǁ][xχhʔ]?")  # glottal stops and clicks
_NASALISED = {"ɛ̃": "e ɛ æ ø œ ə", "ɑ̃": "a ɑ ʌ", "ɔ̃": "o ɔ", "n": "r"}
_GLIDES = {"j": "i ɪ y", "w": "u ʊ"}
_DIPHTHONGS = {  # unit: (where it starts, where it ends)
    "eɪ": ("e ɛ æ", "i ɪ j"),
    "aɪ": ("a ɑ ʌ", "i ɪ e ɛ j"),
    "ɔɪ": ("o ɔ", "i ɪ y ø e j"),
    "aʊ": ("a ɑ æ ʌ", "u ʊ o ɔ w"),
    "oʊ": ("o ɔ ə", "u ʊ w"),
}
_SPELLINGS = str.maketrans(
    {"g": "ɡ", ":": "ː", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ", "ǝ": "ə", "ε": "ɛ"}
    | dict.fromkeys("ˈˌ\u035c\u0361\u200d‿")
)
# Combining diacritics, modifier letters (length, tone, secondary articulation) and tone numbers
_MARKS = re.compile("[\u02b0-\u036f\u1d2c-\u1d6a\u1d9b-\u1dff\ua71b-\ua71fⁿⁱ⁰¹²³⁴-⁹↓↑↗↘'’]|(?<=.)[1-6]+$")


def tidy_ipa(ipa: str) -> str:
    """One spelling for each sound: composed form, ``ɡ`` and ``ː``, no ligature, tie bar or stress mark."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", ipa).translate(_SPELLINGS))


def is_phone(ipa: str) -> bool:
    """Whether the symbol is one speech sound in IPA."""
    return _describe(ipa) is not None


def phone_class(ipa: str) -> str:
    """The class of any IPA phone. Diphthongs are vowels, affricates occlusives, and ʁ and ʀ liquids."""
    if found := _describe(ipa):
        return found[0]
    raise InputError(f"{ipa!r} is not one phone in IPA.")


def nearest_unit(ipa: str) -> str | None:
    """The member of `UNITS` of the same class that sounds most like the phone.

    None for glottal stops, clicks and symbols that are not phones.
    """
    found = _describe(ipa)
    return found[1] if found else None


@lru_cache(maxsize=4096)
def _describe(ipa: str) -> tuple[str, str | None] | None:
    """(class, nearest unit), or None if the symbol is not one phone."""
    marked = unicodedata.normalize("NFD", tidy_ipa(ipa)).replace("c\u0327", "ç")
    letters = re.sub(r"(.)\1", r"\1", _MARKS.sub("", marked))  # a doubled letter is a long sound
    if _NO_NEIGHBOUR.fullmatch(letters):
        return "occlusive", None
    unit = _NEAREST.get(letters) or _diphthong(letters)
    if unit is None:
        return None
    if "\u0303" in marked:
        unit = _listing(_NASALISED, unit)
    if "\u032f" in marked and len(letters) == 1:  # not syllabic
        unit = _listing(_GLIDES, unit)
    if "˞" in marked and unit == "ə":
        unit = "ɚ"
    return UNIT_CLASS[unit], unit


def _listing(table: dict[str, str], unit: str) -> str:
    """The key under which the table lists the unit, else the unit itself."""
    return next((key for key, units in table.items() if unit in units.split()), unit)


def _diphthong(letters: str) -> str | None:
    """The unit for two or three vowels, or for a vowel with a glide or an r-colouring."""
    parts = [_NEAREST.get(letter, "") for letter in letters]
    kinds = "".join(
        "V" if UNIT_CLASS.get(part) == "vowel" else "G" if part in _GLIDES else "R" if part == "ɹ" else "?"
        for part in parts
    )
    if len(kinds) > 3 or not re.fullmatch("G?V+[GR]?", kinds):
        return None
    first, second = [*parts[kinds.index("V") :], ""][:2]
    for unit, (starts, ends) in _DIPHTHONGS.items():
        if first in starts.split() and second in ends.split():
            return unit
    return "ɚ" if (first, second) == ("ə", "ɹ") else first
