"""Cues made of a few figures, each weighed by how rare it is and how much one speaker varies in it."""

from collections.abc import Callable, Sequence

import numpy as np

from idiovox.cues.base import Cue, Description, Measurement, Model, Population
from idiovox.stats.subspaces import within_speaker

_PRIOR_SPEAKERS = 20
_OUTLIERS = 0.05  # the chance that a figure says nothing: a tracking error, or a raised voice
_LEAST = 4  # frames or tokens


def summarised(figures: Sequence[tuple[np.ndarray, Callable[[np.ndarray], float]]]) -> Measurement:
    """One cell for each (observations, summary). NaN is no observation, and too few make no figure."""
    counts, values = np.zeros((2, len(figures)), np.float32)
    for cell, (observations, summary) in enumerate(figures):
        found = observations[~np.isnan(observations)]
        if len(found) >= _LEAST:
            counts[cell], values[cell] = len(found), summary(found)
    return Measurement(counts, values[:, None])


class ScalarCue(Cue):
    """The parts are the first cells; any further ones are description only."""

    units: tuple[str, ...]
    """A figure in ``Hz`` or ``ms`` is held as its logarithm."""

    def fit(self, population: Population, pairing: str, base: Model | None) -> Model:
        """For each part: the mean, and the standard deviations between and within speakers."""
        moments = []
        for part in range(len(self.parts)):
            found = population.measured.counts[:, part] > 0
            values, speakers = population.measured.values[found, part], population.speakers[found]
            deviations = within_speaker(values, speakers) if len(values) else values
            if len(deviations) < _LEAST:
                moments.append(base["moments"][:, part] if base else (0, 0, 1))
                continue
            within = np.mean(deviations**2) + 1e-3 * values.var() + 1e-6
            own = np.array([values.mean(), np.sqrt(max(values.var() - within, 0)), np.sqrt(within)])
            share = (count := len(set(speakers))) / (count + _PRIOR_SPEAKERS)
            moments.append(share * own + (1 - share) * base["moments"][:, part] if base else own)
        return {"moments": np.array(moments, np.float32).T}

    def vectors(self, measured: Measurement, model: Model, *, narrow: bool) -> np.ndarray:
        mean, between, within = model["moments"]
        scores = (measured.values[:, : len(self.parts), 0] - mean) / np.hypot(between, within)
        return np.where(measured.counts[:, : len(self.parts)] > 0, scores.clip(-2.5, 2.5), np.nan)

    def _terms(self, a: np.ndarray, b: np.ndarray, model: Model) -> np.ndarray:
        """Log ratios of a correlated to an independent pair of normal figures; NaN where one is missing."""
        _, between, within = model["moments"].astype(float)
        rho = between**2 / (between**2 + within**2)
        exponent = (2 * rho * (a * b) - rho**2 * (a**2 + b**2)) / (2 * (1 - rho**2))
        return np.log(_OUTLIERS + (1 - _OUTLIERS) * np.exp(exponent) / np.sqrt(1 - rho**2))

    def scores(
        self, a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, model: Model
    ) -> np.ndarray:
        return np.nansum(self._terms(a[rows_a], b[rows_b], model), axis=1)

    def explain(
        self, sides: tuple[Measurement, Measurement], model: Model, narrow: tuple[bool, bool]
    ) -> tuple[np.ndarray, np.ndarray]:
        a, b = (self.vectors(side[None], model, narrow=False)[0] for side in sides)
        terms = self._terms(a, b, model)
        return np.nan_to_num(terms), ~np.isnan(terms) / max(np.sum(~np.isnan(terms)), 1)

    def figure(self, side: Measurement, cell: int, unit: str) -> float:
        value = float(side.values[cell, 0])
        return float(np.exp(value)) if unit in ("Hz", "ms") else value

    def describe(self, sides: tuple[Measurement, Measurement]) -> list[Description]:
        return [
            Description(self.name, part, unit, *(self.figure(side, cell, unit) for side in sides))
            for cell, (part, unit) in enumerate(zip(self.parts, self.units, strict=True))
            if all(side.counts[cell] for side in sides)
        ]
