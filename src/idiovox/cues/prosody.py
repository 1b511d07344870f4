"""Melody and timing, and the small movements of F0 that the sounds themselves cause."""

import numpy as np

from idiovox.cues.base import Measurement
from idiovox.cues.scalar import ScalarCue, summarised
from idiovox.cues.source import Source
from idiovox.dsp.features import FRAME_S
from idiovox.phones.inventory import CLASS_OF_UNIT, CLASSES, UNITS

_VOWEL = CLASSES.index("vowel")
_SEMITONES = 12 / np.log(2)


def _among(units: np.ndarray, names: str) -> np.ndarray:
    return np.isin(units, [UNITS.index(name) for name in names.split()])


def _quantile(values: np.ndarray, share: float = 0.5) -> float:
    return float(np.sort(values)[round(share * (len(values) - 1))])


class ProsodyCue(ScalarCue):
    name = "prosody"
    parts = (
        "F0 level",
        "F0 floor",
        "F0 range",
        "F0 movement",
        "speech rate",
        "vowel length",
        "consonant length",
    )
    units = ("Hz", "Hz", "semitones", "semitones/s", "vowels/s", "ms", "ms")

    def measure(self, source: Source) -> Measurement:
        log_f0 = np.log(source.f0_hz)
        starts, ends, units = source.speech.phone_tokens
        vowels, lengths_s = CLASS_OF_UNIT[units] == _VOWEL, (ends - starts) * FRAME_S
        return summarised(
            [
                (log_f0, _quantile),
                (log_f0, lambda x: _quantile(x, 0.1)),
                (_SEMITONES * log_f0, lambda x: _quantile(x, 0.9) - _quantile(x, 0.1)),
                (_SEMITONES * np.abs(log_f0[5:] - log_f0[:-5]) / (5 * FRAME_S), _quantile),
                (lengths_s, lambda x: vowels.sum() / x.sum()),
                (np.log(1000 * lengths_s[vowels]), np.mean),
                (np.log(1000 * lengths_s[~vowels]), np.mean),
            ]
        )


class MicroProsodyCue(ScalarCue):
    name = "microprosody"
    parts = ("F0 after voiceless consonants", "F0 dip in voiced consonants", "intrinsic F0", "F0 roughness")
    units = ("semitones",) * 4

    def measure(self, source: Source) -> Measurement:
        pitch = _SEMITONES * np.log(source.f0_hz)
        starts, ends, units = source.speech.tokens
        middles, vowels = pitch[(starts + ends) // 2], CLASS_OF_UNIT[units] == _VOWEL
        onsets = pitch[np.minimum(starts + 1, ends - 1)]
        after_voiceless = vowels[1:] & _among(units[:-1], "p t k f s ʃ θ tʃ")
        voiced_before_vowel = vowels[1:] & _among(units[:-1], "b d ɡ v z ʒ ð dʒ")
        # Close vowels are higher than open ones. Comparing each with the one before takes out the melody.
        close, open_ = (
            _among(units[vowels], names).astype(int) for names in ("i ɪ y u ʊ ɨ", "a ɑ æ ʌ ɔ ɛ aɪ aʊ")
        )
        steps = np.diff(close - open_)
        return summarised(
            [
                ((onsets - middles)[1:][after_voiceless], _quantile),
                (np.diff(middles)[voiced_before_vowel], _quantile),
                ((np.diff(middles[vowels]) * np.sign(steps))[np.abs(steps) == 2], _quantile),
                (np.abs(np.diff(pitch, 2)), _quantile),
            ]
        )
