"""Long-term formants, and each vowel's place in the vowel space."""

from dataclasses import dataclass

import numpy as np

from idiovox.cues.base import Measurement
from idiovox.cues.scalar import ScalarCue, summarised
from idiovox.cues.source import Source
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.formants import formant_track
from idiovox.phones.inventory import UNIT_CLASS, UNITS

_DIPHTHONGS = ("eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ")
_VOWELS = [unit for unit in UNITS if UNIT_CLASS[unit] == "vowel" and unit not in _DIPHTHONGS]
_MOST_FRAMES = 20_000


@dataclass(frozen=True)
class Vowel:
    ipa: str
    f1_hz: float
    f2_hz: float


class FormantCue(ScalarCue):
    name = "formants"
    parts = ("long-term F1", "long-term F2", "long-term F3")
    units = ("Hz",) * 3

    def measure(self, source: Source) -> Measurement:
        return source.once(FormantCue._measured)

    @staticmethod
    def _measured(source: Source) -> Measurement:
        """Over three frames in the middle of each monophthong."""
        starts, ends, units = source.speech.tokens
        chosen = np.isin(units, [UNITS.index(vowel) for vowel in _VOWELS]) & (ends - starts >= 3)
        frames = (((starts + ends - 1) // 2)[chosen, None] + np.arange(-1, 2)).ravel()
        frames = frames[:: len(frames) // _MOST_FRAMES + 1]
        ceiling_hz = min(5500, source.speech.sound.spectrogram.bandwidth_hz or 0)
        tracks = [np.zeros((0, 3))]
        for block, samples in source.speech.sound.blocks():
            if len(inside := frames[(frames >= block.start) & (frames < block.stop)] - block.start):
                tracks.append(formant_track(samples, RATE_HZ, ceiling_hz=ceiling_hz, frames=inside)[:, :3])
        log_hz, heard = np.log(np.concatenate(tracks)), source.speech.labelling.units[frames]
        by_vowel = [log_hz[heard == UNITS.index(vowel), formant] for vowel in _VOWELS for formant in (0, 1)]
        return summarised([*((track, np.mean) for track in log_hz.T), *((x, np.median) for x in by_vowel)])

    def vowels(self, side: Measurement) -> list[Vowel]:
        """The median F1 and F2 of each vowel that has two tokens or more."""
        cells = range(len(self.parts), len(side.counts), 2)
        return [
            Vowel(ipa, self.figure(side, cell, "Hz"), self.figure(side, cell + 1, "Hz"))
            for ipa, cell in zip(_VOWELS, cells, strict=True)
            if side.counts[cell] and side.counts[cell + 1]
        ]
