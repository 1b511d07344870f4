"""The embedding of a large speaker model, credited to phones where the model can be cut before its pooling.

The score is a cosine, after each band's population mean is removed and the directions of channels are damped.
It is not scaled by a cohort: against voices unlike the case's, that does much harm to such a model.
"""

import numpy as np

from idiovox.cues.base import PAIRINGS, Measurement, Model, Population
from idiovox.cues.cosine import band_name
from idiovox.cues.large_network import LEAST_FRAMES, filter_banks, linear_layer, preparation
from idiovox.cues.pieces import EmbeddingCue
from idiovox.cues.pooling import embedding_terms
from idiovox.cues.source import Source
from idiovox.dsp import network
from idiovox.phones.inventory import UNITS
from idiovox.stats.subspaces import unit_length, within_speaker

_VARIANCE_FLOOR = 1e-7
_HALVED = dict(zip(PAIRINGS, (6, 3, 2), strict=True))
"""A direction is halved where channels vary this many times as much as in the mean direction."""


class NeuralCue(EmbeddingCue):
    """A model that has not been cut has one cell, which is the last part."""

    name = "neural"
    parts = (*UNITS, "network")
    damped = 0

    def terms(self, source: Source) -> tuple[np.ndarray, np.ndarray]:
        graph, speech = source.networks.neural, source.speech
        assert graph is not None
        prepared, pieces = preparation(graph), source.piece_of[-1] + 1
        chunks = (
            (count, network.run(graph, bank)) for count, bank in filter_banks(speech, prepared.front_end)
        )
        if not prepared.cut:
            mean = sum(count * unit_length(embedding) for count, embedding in chunks) / speech.spoken.sum()
            counts = np.bincount(source.piece_of[speech.spoken], minlength=pieces)[:, None]
            return counts, counts[..., None] * mean
        (projection, bias), size = linear_layer(graph), pieces * len(self.parts)
        cells = (source.piece_of * len(self.parts) + speech.labelling.units)[speech.spoken]
        counts, sums, first = np.zeros(size), np.zeros((size, len(bias))), 0
        for count, outputs in chunks:
            own = np.resize(cells[first : (first := first + count)], max(count, LEAST_FRAMES))
            own = own[np.arange(len(outputs)) * len(own) // len(outputs)]
            heard, terms = embedding_terms(
                [outputs[:, None]], own, size, projection, variance_floor=_VARIANCE_FLOOR
            )
            terms = terms + heard[:, None] * bias
            counts += heard * count / len(outputs)
            sums += terms * count / np.linalg.norm(terms.sum(axis=0))
        return counts.reshape(pieces, -1), sums.reshape(pieces, len(self.parts), -1)

    def fit(self, population: Population, pairing: str, base: Model | None) -> Model:
        """A model of system format 1 has a cohort, and keeps it when it is adapted."""
        model = super().fit(population, pairing, base)
        if base:
            return model
        vectors = np.zeros((len(population.narrow), population.measured.values.shape[-1]), np.float32)
        for band in np.unique(population.narrow):
            own = population.narrow == band
            vectors[own] = self.joined(self.centred(population.measured[own], model, band), model)[0]
        passages = population.speakers if population.passages is None else population.passages
        return model | {"damping": _damping(within_speaker(unit_length(vectors), passages), _HALVED[pairing])}

    def _cohorts(
        self, vectors: np.ndarray, narrow: np.ndarray, bands: list[bool], base: Model | None
    ) -> Model:
        if base and base["basis"].any():
            return super()._cohorts(vectors, narrow, bands, base)
        # Every voice is equally far from this cohort, so the scores are the cosines on one scale.
        cohorts = {f"cohort_{band_name(band)}": np.zeros((1, 1)) for band in bands}
        return {"basis": np.zeros((1, vectors.shape[1]))} | cohorts

    def split(
        self, centred: tuple[Measurement, ...], vectors: np.ndarray, model: Model
    ) -> tuple[np.ndarray, np.ndarray]:
        terms, shares = super().split(centred, vectors, model)
        before = ((0, 0), (0, 0), (len(self.parts) - terms.shape[-1], 0))
        return np.pad(terms, before), np.pad(shares, before)


def _damping(varying: np.ndarray, halved: float) -> np.ndarray:
    """Rows for `damp` that shrink every direction by how much these deviations lie in it, the most damped first."""
    variances, axes = np.linalg.eigh(varying.T @ varying)
    variances = np.maximum(variances, 0)
    return (axes * np.sqrt(variances / (variances + halved * variances.mean() + 1e-12))).T[::-1]
