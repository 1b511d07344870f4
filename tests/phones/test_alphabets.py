import unicodedata

import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.intervals import Interval, Tier
from idiovox.io.labels import write_textgrid
from idiovox.phones.alphabets import _TRIGRAPHS, to_ipa
from idiovox.phones.inventory import UNIT_CLASS, UNITS, is_phone, nearest_unit, phone_class, tidy_ipa
from idiovox.phones.labelled import read_phones
from idiovox.recording import Recording

CHART = {
    "vowel": "i y ɨ ʉ ɯ u ɪ ʏ ʊ e ø ɘ ɵ ɤ o ə ɛ œ ɜ ɞ ʌ ɔ æ ɐ a ɶ ɑ ɒ ɚ ɝ œy ɛi ɔø aj ɪə ɑːɹ aɪɚ",
    "fricative": "ɸ β f v θ ð s z ʃ ʒ ʂ ʐ ç ʝ x ɣ χ ħ ʕ h ɦ ɬ ɮ ɕ ʑ ɧ ʜ ʢ",
    "occlusive": "p b t d ʈ ɖ c ɟ k ɡ g q ɢ ʔ ʡ ɓ ɗ ʄ ɠ ʛ ʘ ǀ ǃ ǂ ǁ t͡s d͜ʒ ʧ pf tɕ ʈʂ k͡p ttʃ",
    "nasal": "m ɱ n ɳ ɲ ŋ ɴ",
    "liquid": "l ɭ ʎ ʟ ɫ r ɾ ɽ ɹ ɻ ɺ ʁ ʀ",
    "semi-vowel": "j w ɥ ʋ ɰ ʍ",
}
SOUNDS = [(sound, name) for name, sounds in CHART.items() for sound in sounds.split()]


def test_the_whole_chart():
    for sound, name in SOUNDS:
        assert phone_class(sound) == name, sound
        assert nearest_unit(sound) is None if sound in "ʔʡʘǀǃǂǁ" else UNIT_CLASS[nearest_unit(sound)] == name
    assert tuple(map(nearest_unit, UNITS)) == UNITS


@given(
    st.sampled_from(SOUNDS),
    st.lists(st.sampled_from("ːˑʰʲʷˠˤʼ˥˩\u0325\u032a\u0301\u0300\u0308\u0329\u031a")),
    st.sampled_from(["NFC", "NFD"]),
)
def test_marks_and_normal_form_change_nothing(sound, marks, form):
    marked = unicodedata.normalize(form, "ˈ" + sound[0] + "".join(marks))
    assert (phone_class(marked), nearest_unit(marked)) == (sound[1], nearest_unit(sound[0]))


@pytest.mark.parametrize(
    "pair", ["ã ɑ̃", "œ̃ ɛ̃", "õ ɔ̃", "ʀ ʁ", "χ x", "ɛi eɪ", "əʊ oʊ", "ɔʏ ɔɪ", "aʊ̯ aʊ", "i̯ j", "ɜ˞ ɚ", "ɾ̃ n"]
)
def test_nearest_unit(pair):
    sound, unit = pair.split()
    assert nearest_unit(sound) == unit


@pytest.mark.parametrize("symbol", ["", "ː", "sil", "the", "ng", "sh", "st", "A", "7", "a b", "?"])
def test_not_phones(symbol):
    assert not is_phone(symbol)
    assert nearest_unit(symbol) is None


@pytest.mark.parametrize(
    ("alphabet", "symbols", "ipa"),
    [
        ("sampa", 'a~ 9~ R H 2: "aI tS =n 9y', "ã œ̃ ʁ ɥ øː aɪ tʃ n̩ œy"),
        ("X-SAMPA", r"r\ r\` t_h t_S n_d @` s\ 4", "ɹ ɻ tʰ tʃ n̪ ə˞ ɕ ɾ"),
        ("arpabet", "AH0 AH1 ER0 er1 Y JH R OY2", "ə ʌ ɚ ɝ j dʒ ɹ ɔɪ"),
        ("timit", "ax-h hv q dx kcl", "ə̥ ɦ ʔ ɾ k"),
        ("ipa", r"\as\~^ t\li\sh i: [g] \'1e\:f", "ɑ̃ tʃ iː ɡ eː"),
    ],
)
def test_to_ipa(alphabet, symbols, ipa):
    assert [to_ipa(symbol, alphabet) for symbol in symbols.split()] == ipa.split()


def test_trigraphs_are_praats():
    typed = " ".join("\\" + key for key in _TRIGRAPHS).replace('"', '""')
    _, praat = parselmouth.praat.run(
        f'writeInfo: backslashTrigraphsToUnicode$("{typed}")', capture_output=True
    )
    assert list(map(tidy_ipa, praat.split(" "))) == list(map(tidy_ipa, _TRIGRAPHS.values()))


def read(folder, symbols, **options):
    phones = tuple(Interval(at / 10, (at + 1) / 10, symbol) for at, symbol in enumerate(symbols.split()))
    words = (Interval(0, 0.1, "a"), Interval(0.1, 0.2, "la"))
    write_textgrid(folder / "a.TextGrid", [Tier("words", words), Tier("phones", phones)], 10, force=True)
    recording = Recording("a.wav", labels=folder / "a.TextGrid", **options)
    phones, cautions = read_phones(recording, duration_s=10, rate_hz=16000)
    return " ".join(phone.ipa for phone in phones), cautions


def test_the_tiers_of_maus(tmp_path):
    tiers = [Tier(name, (Interval(0, 0.1, label),)) for name, label in [("ORT-MAU", "a"), ("MAU", "@")]]
    write_textgrid(tmp_path / "a.TextGrid", tiers, 1)
    phones, _ = read_phones(Recording("a.wav", labels=tmp_path / "a.TextGrid"), duration_s=1, rate_hz=8000)
    assert [phone.ipa for phone in phones] == ["ə"]


def test_our_own_labels_read_back(tmp_path):
    for symbols in (" ".join(UNITS), "l a b i z e", "s", "aɪ eɪ"):
        assert read(tmp_path, symbols) == (symbols, ())


@pytest.mark.parametrize(("symbols", "arpabet"), [("S T N", "s t n"), ("r y s", "ɹ j s")])
def test_two_readings_need_the_option(tmp_path, symbols, arpabet):
    with pytest.raises(InputError, match=r"in arpabet.*--alphabet"):
        read(tmp_path, symbols)
    assert read(tmp_path, symbols, alphabet="ARPAbet")[0] == arpabet


def test_unknown_symbols_are_reported(tmp_path):
    ipa, cautions = read(tmp_path, "ʃ a " * 5 + "xyz spn <usb>")
    assert ipa == " ".join(["ʃ a"] * 5)
    assert "'xyz'" in cautions[0]
    with pytest.raises(InputError, match="'xyz'"):
        read(tmp_path, "ʃ a xyz")
    with pytest.raises(InputError, match="'ʃ'"):
        read(tmp_path, "ʃ a", alphabet="sampa")


def test_closures_join_only_their_own_burst(tmp_path):
    assert read(tmp_path, "tcl ch kcl t dcl pau d bcl b")[0] == "tʃ k t d d b"
