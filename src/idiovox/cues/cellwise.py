"""Cosine cues that compare each cell, such as the middle of /a/, only with the same cell."""

from abc import abstractmethod

import numpy as np

from idiovox.cues.base import Measurement, Model
from idiovox.cues.cosine import CosineCue
from idiovox.phones.inventory import UNITS
from idiovox.stats.subspaces import discriminants, speaker_means

_HALF_RELIABLE = 8  # frames
_PRIOR_TAKES = 20  # a rare cell borrows this much from the covariance of all cells


class CellwiseCue(CosineCue):
    """Each unit has the same number of cells, in the order of `UNITS`."""

    parts = UNITS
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
            discriminants(*(own + _PRIOR_TAKES * usual) / (amount + _PRIOR_TAKES), count=self.kept)
            for own, amount in zip(covariances, amounts, strict=True)
        ]
        return {"smoothing": smoothing, "cell_maps": np.array(maps, np.float32)}

    def joined(self, centred: Measurement, model: Model) -> tuple[np.ndarray, np.ndarray]:
        weights = self.reliability(centred.counts)
        cepstra = centred.values.reshape(weights.size, -1) @ model["smoothing"]
        cells = (cepstra.reshape(*weights.shape, -1).swapaxes(0, 1) @ model["cell_maps"]).swapaxes(0, 1)
        # A mean of few frames strays further, so it adds more to the length than its weight says.
        amounts = (weights * (1 + _HALF_RELIABLE / (centred.counts + 2))).sum(axis=1)
        return (cells * np.sqrt(weights)[..., None]).reshape(len(weights), -1), amounts

    def split(
        self, centred: tuple[Measurement, ...], vectors: np.ndarray, model: Model
    ) -> tuple[np.ndarray, np.ndarray]:
        a, b = vectors.reshape(2, len(self.parts), -1)
        lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
        return np.vecdot(a, b), lengths / lengths.sum()
