import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.phones.inventory import is_phone
from idiovox.phones.pronunciation import as_written
from idiovox.phones.transcript import pronounce


def said(text, language):
    return " | ".join(" ".join(as_written(word.phonemes, language)) for word in pronounce(text, language))


@pytest.mark.parametrize(
    ("language", "text", "phonemes"),
    [
        ("fr", "La bise et le soleil", "l a | b i z | e | l ə | s o l ɛ j"),
        ("fr", "un bon vin blanc", "œ̃ | b ɔ̃ | v ɛ̃ | b l ɑ̃"),
        ("fr", "les enfants", "l e z | ɑ̃ f ɑ̃"),
        ("fr", "huit nuits, deux jeunes", "ɥ i | n ɥ i | d ø | ʒ œ n"),
        ("fr", "arrête-toi, état d'urgence", "a ʁ ɛ t t w a | e t a | d y ʁ ʒ ɑ̃ s"),
        ("nl", "De zon, huis, leuk, goud, ijs", "d ə | z ɔ n | h œy s | l øː k | ɣ ʌu t | ɛi s"),
        ("nl", "de vraag van hun", "d ə | v r aː x | v ɑ n | h ʏ n"),
        ("de", "Ich möchte zwölf Bücher", "ɪ ç | m œ ç t ə | ts v œ l f | b yː ç ɐ"),
        ("es", "El perro juega", "e l | p e r o | x w e ɣ a"),
        ("en", "I SAW US", "aɪ | s ɔː | ʌ s"),
        ("EN_us", "26 birds", "t w ɛ n t i s ɪ k s | b ɝ d z"),
    ],
)
def test_phonemes(language, text, phonemes):
    assert said(text, language) == phonemes


@pytest.mark.parametrize(
    "typed",
    [
        "« Café , très chaud ! »",
        "Café—très...chaud",
        "*Café* [il rit] _très_ <bruit> chaud",
        "\ufeffCa\u00adfé\r\n\r\n- très\u00a0chaud",
        unicodedata.normalize("NFD", "Café très chaud"),
    ],
)
def test_punctuation_and_notes_are_not_said(typed):
    assert pronounce(typed, "fr") == pronounce("Café très chaud", "fr")


@given(st.text(max_size=60), st.sampled_from(["en", "fr", "nl", "de"]))
def test_any_text_gives_words_of_known_phones(text, language):
    for word in pronounce(text, language):
        written = as_written(word.phonemes, language)
        assert len(written) == len(word.phonemes) > 0
        assert all(map(is_phone, written))


@pytest.mark.parametrize("language", ["French", "xx", "../en", ""])
def test_an_unknown_language_is_named(language):
    with pytest.raises(InputError, match="Give a code such as"):
        pronounce("oui", language)
