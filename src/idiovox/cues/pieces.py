"""Cues that are credited to phones, and measured in pieces so that the speech can be resampled.

A piece is a run of neighbouring tokens. Neighbours share a breath, a melody and a network's field of view, so
they are drawn together. A side's vector is a sum over its pieces, and so a phone's term is a sum over pairs
of pieces, one from each side.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from idiovox.cues.base import Measurement, Model, means_of, pooled, stacked
from idiovox.cues.cosine import VOICE, CosineCue, PooledCue, damp, normalisation
from idiovox.cues.source import Source
from idiovox.phones.inventory import UNITS

MOST_PIECES = 32


def around(pieces: Measurement, whole: Measurement) -> Measurement:
    """The pieces, moved alike so that they pool to the whole. They lack the frequencies that it lacks."""
    parts, values = fractions(pieces.counts), np.where(np.isnan(whole.values), 0, pieces.values)
    values += whole.values - np.einsum("kc,kcd->cd", parts, values)
    return Measurement(parts * whole.counts, values)


def fractions(counts: np.ndarray) -> np.ndarray:
    """Each piece's part of (pieces, cells) counts; an equal one in an empty cell."""
    return (counts + 1e-12) / (counts + 1e-12).sum(axis=0)


def joined_pieces(recordings: Sequence[Measurement]) -> Measurement:
    """The pieces of several recordings, with neighbours merged until there are `MOST_PIECES` at most."""
    every = [piece for one in recordings for piece in map(Measurement, one.counts, one.values, strict=True)]
    lots = np.array_split(np.arange(len(every)), min(len(every), MOST_PIECES))
    return stacked([pooled([every[row] for row in lot]) for lot in lots])


class PiecedCue(CosineCue):
    """Its parts start with the `UNITS`."""

    parts = UNITS

    @abstractmethod
    def pieces(self, source: Source) -> Measurement:
        """A stacked measurement for each of the source's pieces. Pooled, they are what `measure` gives."""

    @abstractmethod
    def split(
        self, centred: tuple[Measurement, ...], vectors: np.ndarray, model: Model
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cosine and the evidence (1 in all), each as (first side's pieces, second side's, parts)."""

    def explain_pieces(
        self,
        sides: tuple[Measurement, Measurement],
        pieces: tuple[Measurement, Measurement],
        model: Model,
        narrow: tuple[bool, bool],
    ) -> tuple[np.ndarray, np.ndarray]:
        """`explain` for each pair of pieces."""
        vectors = np.vstack(
            [self.vectors(side[None], model, narrow=own) for side, own in zip(sides, narrow, strict=True)]
        )
        centred = tuple(
            self.centred(side, model, own)
            for side, own in zip(map(around, pieces, sides, strict=True), narrow, strict=True)
        )
        terms, shares = self.split(centred, vectors[:, VOICE], model)
        scale, shift = normalisation(*vectors)
        return scale * terms - shares * shift, shares

    def explain(
        self, sides: tuple[Measurement, Measurement], model: Model, narrow: tuple[bool, bool]
    ) -> tuple[np.ndarray, np.ndarray]:
        terms, shares = self.explain_pieces(sides, (sides[0][None], sides[1][None]), model, narrow)
        return terms[0, 0], shares[0, 0]


class EmbeddingCue(PiecedCue, PooledCue):
    """A network's embedding, with a cell for each part."""

    @abstractmethod
    def terms(self, source: Source) -> tuple[np.ndarray, np.ndarray]:
        """(pieces, parts) counts and (pieces, parts, size) sums, as `embedding_terms` gives them."""

    def measure(self, source: Source) -> Measurement:
        counts, sums = source.once(self.terms)
        return means_of(counts.sum(axis=0), sums.sum(axis=0))

    def pieces(self, source: Source) -> Measurement:
        return means_of(*source.once(self.terms))

    def split(
        self, centred: tuple[Measurement, ...], vectors: np.ndarray, model: Model
    ) -> tuple[np.ndarray, np.ndarray]:
        """Half of each side's part of its own vector, against the whole of the other side's."""
        cells = [side.counts[..., None] * side.values for side in centred]
        pieces = [damp(own.sum(axis=1), model) for own in cells]
        lengths = np.prod([np.linalg.norm(own.sum(axis=0)) for own in pieces])
        first, second = (own @ damp(other, model).T for own, other in zip(cells, pieces[::-1], strict=True))
        a, b = (side.counts / side.counts.sum(dtype=float) for side in centred)
        shares = a[:, None] * b.sum(axis=1)[:, None] + a.sum(axis=1)[:, None, None] * b
        return (first.transpose(0, 2, 1) + second.transpose(2, 0, 1)) / (2 * float(lengths)), shares / 2
