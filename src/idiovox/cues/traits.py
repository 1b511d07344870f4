"""Traits of the voice that a small network has learnt, credited to the phones in which they are heard."""

import numpy as np

from idiovox.cues.pieces import EmbeddingCue
from idiovox.cues.source import Source


class TraitsCue(EmbeddingCue):
    name = "traits"

    def terms(self, source: Source) -> tuple[np.ndarray, np.ndarray]:
        return source.traits.piece_counts, source.traits.piece_sums
