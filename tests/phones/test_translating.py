import pytest

from idiovox import InputError, Recording
from idiovox.phones.labelled import read_phones


def phones(folder, symbols, alphabet=None):
    lines = (f"{n / 10:.1f} {(n + 1) / 10:.1f} {symbol}\n" for n, symbol in enumerate(symbols.split()))
    (folder / "a.lab").write_text("".join(lines))
    recording = Recording("a.wav", labels=folder / "a.lab", alphabet=alphabet)
    return read_phones(recording, duration_s=len(symbols.split()) / 10, rate_hz=16000)[0]


def test_capital_letters_are_not_taken_for_sampa_unasked(tmp_path):
    with pytest.raises(InputError, match=r"D is ð.*--alphabet"):
        phones(tmp_path, "D e Z o L e i L N i a P A~")
    assert phones(tmp_path, "D e Z o L e i L N i a P A~", "sampa")[0].ipa == "ð"
    assert phones(tmp_path, "D @ S I p s T I N k s")[0].ipa == "ð"


@pytest.mark.parametrize("alphabet", [None, "sampa"])
def test_emus_aspiration_is_part_of_its_stop(tmp_path, alphabet):
    found = phones(tmp_path, "D @ p H @ s k H A l", alphabet)
    assert [phone.ipa for phone in found] == ["ð", "ə", "p", "ə", "s", "k", "ɑ", "l"]
    assert (found[2].start, found[2].end) == (0.2, 0.4)


def test_french_keeps_its_glide_and_a_doubt_is_asked_about(tmp_path):
    assert phones(tmp_path, "e p H i t y")[2].ipa == "ɥ"
    with pytest.raises(InputError, match="aspiration in EMU"):
        phones(tmp_path, "D @ k H i z")
    assert phones(tmp_path, "D @ k H i z", "sampa")[3].ipa == "ɥ"
