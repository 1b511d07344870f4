"""Where a transcript and the audio part ways."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.names import listed
from idiovox.phones.alignment import Path
from idiovox.phones.labeller import runs
from idiovox.phones.speech import AnalysedSound
from idiovox.phones.transcript import Word

# Chosen on the training corpus
_ALLOWANCE = 0.26  # of the chance loss; a wrong text loses about 0.39 of it, in clean speech or in noise
_REFUSED_PER_ROOT_FRAME, _REFUSED_MOST = 8.0, 800.0  # nats; longer speech has more room for a cough or a slip
_DOUBTED = 100.0
_LISTED = 10


@dataclass(frozen=True)
class Mismatch:
    """A stretch of frames, the phoneme that the text had reached, and whether it is too bad to accept."""

    start: int
    end: int
    phoneme: int
    refused: bool


def mismatches(path: Path) -> list[Mismatch]:
    """The stretches over which the loss adds up to more than right transcripts show, in time order."""
    limit = min(_REFUSED_PER_ROOT_FRAME * np.sqrt(max(path.speech.sum(), 1)), _REFUSED_MOST)
    total = np.append(0, np.cumsum(path.loss - _ALLOWANCE * path.chance_loss))
    excess = (total - np.minimum.accumulate(total))[1:]  # Page's CUSUM
    reached = np.maximum.accumulate(np.append(0, path.phonemes))
    found = []
    for start, end in zip(*runs(excess > 0), strict=True):
        worst = start + int(excess[start:end].argmax())
        if excess[worst] > min(_DOUBTED, 0.6 * limit):
            found.append(Mismatch(start, worst + 1, reached[start + 1], excess[worst] > limit))
    return found


@dataclass(frozen=True, eq=False)
class Places:
    """Puts misfits into words. ``word_of`` holds each phoneme's index into ``words``."""

    sound: AnalysedSound
    words: Sequence[Word]
    word_of: np.ndarray

    def cautions(self, poor_fits: Sequence[Mismatch]) -> list[str]:
        if not poor_fits:
            return []
        places = listed([*map(self._stretch, poor_fits)], _LISTED, between="; ")
        return [f"{self.sound.recording}: the text fits poorly {places}. Check the labels there."]

    def refusal(self, free: Path, forced: Sequence[Mismatch]) -> str:
        """Forcing too much text in spoils the whole path, so the free path shows the place better."""
        if not free.speech.any():
            return "no speech was found"
        reached = int(self.word_of[max(free.phonemes.max(), 0)])
        refused = [mismatch for mismatch in mismatches(free) if mismatch.refused]
        if not refused and reached + 1 < len(self.words):
            first = next((f"the text fits poorly {self._stretch(m)}, and " for m in mismatches(free)), "")
            return f"{first}the speech ends before the text does, at {self._word(reached + 1)}"
        refused += [mismatch for mismatch in forced if mismatch.refused]
        if not refused:
            return "the speech is too short for the text"
        return f"the text does not match the speech {self._stretch(refused[0])}"

    def _stretch(self, mismatch: Mismatch) -> str:
        [(start_s, end_s)] = self.sound.file_times(np.array([mismatch.start]), np.array([mismatch.end]))
        return f"from {start_s:.1f} to {end_s:.1f} s, near {self._word(self.word_of[mismatch.phoneme])}"

    def _word(self, index: int) -> str:
        quoted = " ".join(word.spelling for word in self.words[index : index + 4])
        return f"word {index + 1} of {len(self.words)} ({quoted!r})"
