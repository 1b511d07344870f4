"""Each phone between the same kinds of neighbour: the triplets of Bonastre and Méloni."""

import numpy as np

from idiovox.cues.base import Description, Measurement, stacked
from idiovox.cues.cellwise import CellwiseCue
from idiovox.cues.phones import cepstral_map
from idiovox.cues.pieces import around
from idiovox.cues.source import Source
from idiovox.dsp.features import DB
from idiovox.dsp.quality import TELEPHONE_MELS
from idiovox.phones.inventory import CLASS_OF_UNIT, CLASSES, NO_UNIT, UNITS
from idiovox.phones.speech import Speech

_CEPSTRA = 10
_KINDS = 3
# Vowels, sonorant consonants, and the rest with pauses; indexed by unit.
_KIND = np.array([0, 2, 2, 1, 1, 1, 2])[CLASS_OF_UNIT]
_BACK_OFF = 6  # frames that a wider context is worth in a narrower one


class ContextCue(CellwiseCue):
    name = "context"
    kept = 8

    def measure(self, source: Source) -> Measurement:
        return self._measure_frames(source.speech, source.speech.spoken)

    def pieces(self, source: Source) -> Measurement:
        speech, piece_of = source.speech, source.piece_of
        own = [
            self._measure_frames(speech, speech.spoken & (piece_of == piece))
            for piece in range(piece_of[-1] + 1)
        ]
        return around(stacked(own), self.measure(source))

    def _measure_frames(self, speech: Speech, chosen: np.ndarray) -> Measurement:
        """Of the frames in a mask. A rare triplet backs off to its two doublets, and a rare doublet to the phone."""
        starts, ends, units = speech.tokens
        kinds = _KIND[np.pad(units, 1, constant_values=NO_UNIT)]
        cells = np.repeat((units * _KINDS + kinds[:-2]) * _KINDS + kinds[2:], ends - starts)[chosen]
        cosines = cepstral_map(TELEPHONE_MELS, _CEPSTRA + 1).T[1:]
        cepstra = (
            (speech.sound.spectrogram.mel @ cosine)[chosen] - speech.channel @ cosine for cosine in cosines
        )
        size, shape = len(UNITS) * _KINDS**2, (len(UNITS), _KINDS, _KINDS, -1)
        counts = np.bincount(cells, minlength=size).reshape(shape)
        sums = np.stack([np.bincount(cells, column, size) for column in cepstra], axis=1).reshape(shape)

        def backed_off(axes: tuple[int, ...], wider: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """(count, mean) over ``axes``, drawn toward a wider context's mean."""
            count = counts.sum(axis=axes, keepdims=True)
            return count, (sums.sum(axis=axes, keepdims=True) + _BACK_OFF * wider) / (count + _BACK_OFF)

        frames = counts.sum(axis=(1, 2), keepdims=True)
        phone = sums.sum(axis=(1, 2), keepdims=True) / np.maximum(frames, 1)
        (past_count, past), (next_count, following) = backed_off((2,), phone), backed_off((1,), phone)
        _, triplets = backed_off((), (past + following) / 2)
        evidence = counts + 0.05 * (past_count + next_count) + 0.01 * frames
        return Measurement(evidence.ravel().astype(np.float32), triplets.reshape(size, -1).astype(np.float32))

    def smoothing(self, pairing: str) -> np.ndarray:
        return np.eye(_CEPSTRA, dtype=np.float32)

    def describe(self, sides: tuple[Measurement, Measurement]) -> list[Description]:
        """For each class, the RMS difference between the sides' smoothed spectra in matching contexts."""
        weights = np.prod([self.reliability(side.counts) for side in sides], axis=0)
        squares = DB**2 * np.square(sides[0].values - sides[1].values).sum(axis=1) / TELEPHONE_MELS.sum()
        classes = CLASS_OF_UNIT[:-1].repeat(_KINDS**2)
        amounts, sums = np.bincount(classes, weights), np.bincount(classes, weights * squares)
        return [
            Description(
                self.name, f"{name}s in matching contexts", "dB apart", float(np.sqrt(total / amount))
            )
            for name, amount, total in zip(CLASSES, amounts, sums, strict=True)
            if amount >= 0.5
        ]
