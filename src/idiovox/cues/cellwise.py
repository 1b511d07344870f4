"""Cosine cues that compare each cell, such as the middle of /a/, only with the same cell."""

from abc import abstractmethod

import numpy as np

from idiovox.cues.base import Measurement, Model
from idiovox.cues.cosine import damp
from idiovox.cues.pieces import PiecedCue, fractions
from idiovox.stats.subspaces import discriminants, speaker_means

_HALF_RELIABLE = 8  # frames
_PRIOR_RECORDINGS = 20  # a rare cell borrows this much from the covariance of all cells


class CellwiseCue(PiecedCue):
    """Each unit has the same number of cells, in the order of `UNITS`."""

    damped = 36
    cohort_rank = 28
    kept: int
    """Dimensions for each cell."""

    @abstractmethod
    def smoothing(self, pairing: str) -> np.ndarray:
        """The map from a cell's values to the cepstra that are compared."""

    def reliability(self, counts: np.ndarray) -> np.ndarray:
        return counts / (counts + _HALF_RELIABLE)

    def fit_cells(self, centred: Measurement, speakers: np.ndarray, pairing: str) -> Model:
        smoothing, covariances, amounts = self.smoothing(pairing), [], []
        for cell, weights in enumerate(self.reliability(centred.counts).T):
            cepstra = centred.values[:, cell] @ smoothing
            means, shares = speaker_means(cepstra, speakers, weights)
            amounts.append(weights @ (1 - shares))
            within, total = ((x.T * weights) @ x for x in (cepstra - means, cepstra))
            covariances.append(np.stack([within, total * amounts[-1] / (weights.sum() + 1e-6)]).astype(float))
        usual = np.sum(covariances, axis=0) / np.sum(amounts)
        maps = [
            discriminants(*(own + _PRIOR_RECORDINGS * usual) / (amount + _PRIOR_RECORDINGS), count=self.kept)
            for own, amount in zip(covariances, amounts, strict=True)
        ]
        return {"smoothing": smoothing, "cell_maps": np.array(maps, np.float32)}

    def _mapped(self, centred: Measurement, model: Model) -> np.ndarray:
        """(n, cells, `kept`) stacked measurements in the directions that tell speakers apart."""
        cepstra = centred.values.reshape(centred.counts.size, -1) @ model["smoothing"]
        return (cepstra.reshape(*centred.counts.shape, -1).swapaxes(0, 1) @ model["cell_maps"]).swapaxes(0, 1)

    def joined(self, centred: Measurement, model: Model) -> tuple[np.ndarray, np.ndarray]:
        weights = self.reliability(centred.counts)
        # A mean of few frames strays further, so it adds more to the length than its weight says.
        amounts = (weights * (1 + _HALF_RELIABLE / (centred.counts + 2))).sum(axis=1)
        return (self._mapped(centred, model) * np.sqrt(weights)[..., None]).reshape(len(weights), -1), amounts

    def split(
        self, centred: tuple[Measurement, ...], vectors: np.ndarray, model: Model
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each phone against the same phone. Its share of the evidence grows with its length on both sides."""
        pieces, amounts = [], []
        for side in centred:
            weights = fractions(side.counts) * np.sqrt(self.reliability(side.counts.sum(axis=0)))
            own = damp((self._mapped(side, model) * weights[..., None]).reshape(len(weights), -1), model)
            pieces.append((own / np.linalg.norm(own.sum(axis=0))).reshape(len(own), len(self.parts), -1))
            amounts.append(fractions(side.counts.reshape(len(own), len(self.parts), -1).sum(axis=2)))
        lengths = np.linalg.norm(vectors.reshape(2, len(self.parts), -1), axis=2).prod(axis=0, dtype=float)
        terms = (pieces[0].transpose(1, 0, 2) @ pieces[1].transpose(1, 2, 0)).transpose(1, 2, 0)
        return terms, amounts[0][:, None] * amounts[1] * lengths / lengths.sum()
