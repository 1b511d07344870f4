"""Each limit on usable speech, from just inside and just outside."""

from types import SimpleNamespace

import numpy as np
import pytest
import soxr

from idiovox import UnusableSpeechError
from idiovox.engine.examining import examine
from idiovox.engine.refusals import refusal
from idiovox.phones.inventory import NO_UNIT, UNITS


def speech(live=True, speech_s=5.0, snr_db=30, bandwidth_hz=8000, vowels_pct=40, agreement=None):
    units = np.repeat([UNITS.index("i"), UNITS.index("s"), NO_UNIT], [vowels_pct, 100 - vowels_pct, 50])
    spectrogram = SimpleNamespace(live=np.array([False, live]), bandwidth_hz=bandwidth_hz)
    return SimpleNamespace(
        sound=SimpleNamespace(spectrogram=spectrogram, recording="a.wav"),
        labelling=SimpleNamespace(units=units, agreement=agreement),
        spoken=units != NO_UNIT,
        speech_s=speech_s,
        snr_db=snr_db,
    )


@pytest.mark.parametrize(
    ("figure", "inside", "outside", "words"),
    [
        ("live", True, False, "it is silent"),
        ("speech_s", 0.5, 0.4, "too little speech (0.4 s)"),
        ("speech_s", 0.5, 0, "no speech"),
        ("snr_db", 2, 1.9, "no louder than the noise"),
        ("bandwidth_hz", 2400, 2399, "no speech above 2399 Hz"),
        ("vowels_pct", 12, 11, "vowels make 11% of it. Give running speech"),
        ("vowels_pct", 90, 91, "vowels make 91%"),
        ("agreement", 0.45, 0.44, "only 44%"),
    ],
)
def test_a_limit(figure, inside, outside, words):
    assert refusal(speech(**{figure: inside})) is None
    error = refusal(speech(**{figure: outside}))
    assert (type(error), error.subject) == (UnusableSpeechError, "a.wav")
    assert words in str(error) and error.remedy


def test_labels_with_too_few_vowels_get_their_own_remedy():
    assert "Label all the phones" in refusal(speech(vowels_pct=5, agreement=0.9)).remedy


def test_muffled_speech_gives_no_profile(voices, system):
    muffled = soxr.resample(soxr.resample(voices["june-fr-1"][:96000], 16000, 4000), 4000, 16000)
    with pytest.raises(UnusableSpeechError, match="no speech above"):
        examine((muffled, 16000), system).profile()
