"""Long-term formants, and each vowel's place in the vowel space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.cues.base import Measurement
from idiovox.cues.scalar import ScalarCue, summarised
from idiovox.cues.source import Source
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.formants import formant_track
from idiovox.phones.inventory import UNIT_CLASS, UNITS

_DIPHTHONGS = ("eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ")
_MONOPHTHONGS = [unit for unit in UNITS if UNIT_CLASS[unit] == "vowel" and unit not in _DIPHTHONGS]
_MOST_FRAMES = 20_000


@dataclass(frozen=True)
class Vowel:
    ipa: str
    f1_hz: float
    f2_hz: float


def _middles(source: Source, vowels: Sequence[str]) -> Measurement:
    """Over three frames in the middle of each of these vowels: the mean log F1 to F3, then each one's F1 and F2."""
    starts, ends, units = source.speech.tokens
    chosen = np.isin(units, [UNITS.index(vowel) for vowel in vowels]) & (ends - starts >= 3)
    frames = (((starts + ends - 1) // 2)[chosen, None] + np.arange(-1, 2)).ravel()
    frames = frames[:: len(frames) // _MOST_FRAMES + 1]
    ceiling_hz = min(5500, source.speech.sound.spectrogram.bandwidth_hz or 0)
    tracks = [np.zeros((0, 3))]
    for block, samples in source.speech.sound.blocks():
        if len(inside := frames[(frames >= block.start) & (frames < block.stop)] - block.start):
            tracks.append(formant_track(samples, RATE_HZ, ceiling_hz=ceiling_hz, frames=inside)[:, :3])
    log_hz, unit_at = np.log(np.concatenate(tracks)), source.speech.labelling.units[frames]
    by_vowel = [log_hz[unit_at == UNITS.index(vowel), formant] for vowel in vowels for formant in (0, 1)]
    return summarised([*((track, np.mean) for track in log_hz.T), *((x, np.median) for x in by_vowel)])


def _monophthongs(source: Source) -> Measurement:
    return _middles(source, _MONOPHTHONGS)


def vowel_formants(source: Source) -> list[Vowel]:
    """The median F1 and F2 of each vowel that has two tokens or more, diphthongs included."""
    diphthongs = _vowels(_middles(source, _DIPHTHONGS), _DIPHTHONGS)
    return _vowels(source.once(_monophthongs), _MONOPHTHONGS) + diphthongs


def _vowels(side: Measurement, vowels: Sequence[str]) -> list[Vowel]:
    counts, log_hz = (cells[len(FormantCue.parts) :].reshape(-1, 2) for cells in (side.counts, side.values))
    return [
        Vowel(ipa, *np.exp(own, dtype=float).tolist())
        for ipa, found, own in zip(vowels, counts.all(axis=1), log_hz, strict=True)
        if found
    ]


class FormantCue(ScalarCue):
    name = "formants"
    parts = ("long-term F1", "long-term F2", "long-term F3")
    units = ("Hz",) * 3

    def measure(self, source: Source) -> Measurement:
        return source.once(_monophthongs)

    def vowels(self, side: Measurement) -> list[Vowel]:
        """The median F1 and F2 of each monophthong that has two tokens or more."""
        return _vowels(side, _MONOPHTHONGS)
