"""The phone inventory: the six classes, and the units that the labeller and the cues tell apart."""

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
