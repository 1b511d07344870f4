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


def _middles(source: Source, vowels: Sequence[str]) -> np.ndarray:
    """Three frames in the middle of each of these vowels."""
    starts, ends, units = source.speech.tokens
    chosen = np.isin(units, [UNITS.index(vowel) for vowel in vowels]) & (ends - starts >= 3)
    frames = (((starts + ends - 1) // 2)[chosen, None] + np.arange(-1, 2)).ravel()
    return frames[:: len(frames) // _MOST_FRAMES + 1]


def _tracks(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """The units at the `_middles` of both kinds of vowel, and their log F1 to F3, from one pass over the audio."""
    frames = np.union1d(_middles(source, _MONOPHTHONGS), _middles(source, _DIPHTHONGS))
    ceiling_hz = min(5500, source.speech.sound.spectrogram.bandwidth_hz or 0)
    tracks = [np.zeros((0, 3))]
    for block, samples in source.speech.sound.blocks():
        if len(inside := frames[(frames >= block.start) & (frames < block.stop)] - block.start):
            tracks.append(formant_track(samples, RATE_HZ, ceiling_hz=ceiling_hz, frames=inside)[:, :3])
    return source.speech.labelling.units[frames], np.log(np.concatenate(tracks))


def _measured(source: Source, vowels: Sequence[str]) -> Measurement:
    """The mean log F1 to F3 of these vowels, then each one's F1 and F2."""
    (unit_at, log_hz), units = source.once(_tracks), [UNITS.index(vowel) for vowel in vowels]
    by_vowel = [(log_hz[unit_at == unit, formant], np.median) for unit in units for formant in (0, 1)]
    return summarised([*((track, np.mean) for track in log_hz[np.isin(unit_at, units)].T), *by_vowel])


def vowel_formants(source: Source) -> list[Vowel]:
    """The median F1 and F2 of each vowel that has two tokens or more, diphthongs included."""
    vowels = (*_MONOPHTHONGS, *_DIPHTHONGS)
    return _vowels(_measured(source, vowels), vowels)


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
        return _measured(source, _MONOPHTHONGS)

    def vowels(self, side: Measurement) -> list[Vowel]:
        """The median F1 and F2 of each monophthong that has two tokens or more."""
        return _vowels(side, _MONOPHTHONGS)
