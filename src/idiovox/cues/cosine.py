"""Cues that score the angle between two voices, against how typical each voice is.

A measurement, less the population's mean, becomes a long vector. Directions in which one speaker varies
are damped. The cosine of two vectors is then put on the scale of each one's cosines with the most similar
members of the population (adaptive S-norm). All of it is linear in the parts, so the score is their sum.
"""

from abc import abstractmethod

import numpy as np

from idiovox.cues.base import PAIRINGS, Cue, Measurement, Model, Population, row_dots
from idiovox.stats.subspaces import main_directions, unit_length, within_speaker

_COHORT = 1500
_NEAREST_SHARE, _NEAREST_LEAST = 0.15, 40
_PRIOR_SPEAKERS = 5  # how many speakers a base's means are worth when it is adapted
NOVELTY = -1
"""A vector's last column: the log of its distance from the population's mean, over the usual distance."""
_CENTRE, _SPREAD = -3, -2
CHANNEL = slice(-23, _CENTRE)
"""Columns that say where a vector lay in the most damped directions, which are mostly those of channels."""
VOICE = slice(CHANNEL.start)


def band_name(narrow: bool) -> str:
    return "narrow" if narrow else "wide"


class CosineCue(Cue):
    damped: int
    """How many directions of one speaker's variation are damped."""
    cohort_rank: int
    """How many of the population's main directions typicality is judged in."""

    @abstractmethod
    def reliability(self, counts: np.ndarray) -> np.ndarray:
        """Each cell's weight in the population's mean."""

    def fit_cells(self, centred: Measurement, speakers: np.ndarray, pairing: str) -> Model:
        """Whatever `joined` needs to know of the population."""
        return {}

    @abstractmethod
    def joined(self, centred: Measurement, model: Model) -> tuple[np.ndarray, np.ndarray]:
        """(n, width) vectors of stacked measurements, and (n,) how much speech each one's length rests on."""

    def fit(self, population: Population, pairing: str, base: Model | None) -> Model:
        narrow, speakers, measured = population.narrow, population.speakers, population.measured
        bands = [band for band in (False, True) if PAIRINGS.index(pairing) - band in (0, 1)]
        model = dict(base or {})
        centred = Measurement(measured.counts, np.empty_like(measured.values))
        for band in bands:
            own, key = measured[narrow == band], f"mean_{band_name(band)}"
            weights = self.reliability(own.counts) / np.sqrt(
                np.bincount(speakers)[speakers[narrow == band], None]
            )
            total = np.einsum(
                "nc,ncd->cd", weights, ~np.isnan(own.values), dtype=np.float32, casting="unsafe"
            )
            sums = np.einsum("nc,ncd->cd", weights.astype(np.float32), np.nan_to_num(own.values))
            prior = _PRIOR_SPEAKERS if base else 1e-3
            model[key] = (sums + prior * model.get(key, 0)) / (total + prior)
            centred.values[narrow == band] = self.centred(own, model, band).values
        if not base:
            model |= self.fit_cells(centred, speakers, pairing)
        vectors, amounts = self.joined(centred, model)
        if not base:
            model["usual_distance"] = np.median(_distance(vectors, amounts), keepdims=True)
            model["damping"] = self._damping(unit_length(vectors), speakers)
        return model | self._cohorts(unit_length(damp(vectors, model)), narrow, bands, base)

    def _damping(self, vectors: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        """Rows that bring the largest variations down to the size of the next one."""
        varying = within_speaker(vectors, speakers)
        count = min(self.damped, len(varying) // 4, vectors.shape[1] * 3 // 4)
        sizes, directions = main_directions(varying, count + 1)
        return directions[:-1] * np.sqrt(1 - sizes[-1] / sizes[:-1])[:, None]

    def _cohorts(
        self, vectors: np.ndarray, narrow: np.ndarray, bands: list[bool], base: Model | None
    ) -> Model:
        """The population's voices in their main directions. An adapted model keeps some of its base's."""
        cohorts = {}
        for band in bands:
            key, own = f"cohort_{band_name(band)}", vectors[narrow == band]
            own = own[np.random.default_rng(0).permutation(len(own))[:_COHORT]]
            kept = [base[key][: min(_COHORT // 3, _COHORT - len(own))] @ base["basis"]] if base else []
            cohorts[key] = np.vstack([own, *kept])
        _, basis = main_directions(np.vstack([*cohorts.values()]), self.cohort_rank)
        return {"basis": basis} | {key: cohort @ basis.T for key, cohort in cohorts.items()}

    def centred(self, measured: Measurement, model: Model, narrow: bool) -> Measurement:
        """Where a recording lacks a frequency, it is taken to be like the population, which is no evidence."""
        values = measured.values - model[f"mean_{band_name(narrow)}"]
        values[np.isnan(values)] = 0
        return Measurement(measured.counts, values)

    def vectors(self, measured: Measurement, model: Model, *, narrow: bool) -> np.ndarray:
        joined, amounts = self.joined(self.centred(measured, model, narrow), model)
        vectors = unit_length(damp(joined, model))
        others = model.get(f"cohort_{band_name(not narrow)}", model[f"cohort_{band_name(narrow)}"])
        count = max(round(_NEAREST_SHARE * len(others)), _NEAREST_LEAST)
        nearest = np.sort(vectors @ model["basis"].T @ others.T)[:, -count:]
        # Outside the main directions every voice varies too, so no spread is near zero.
        spread = np.sqrt(nearest.var(axis=1) + 0.1 / vectors.shape[1])
        novelty = _distance(joined, amounts) - model["usual_distance"]
        channel = np.zeros((len(vectors), CHANNEL.stop - CHANNEL.start))
        damping = model["damping"][: channel.shape[1]]
        channel[:, : len(damping)] = unit_length(joined) @ damping.T
        return np.column_stack([vectors, channel, nearest.mean(axis=1), spread, novelty]).astype(np.float32)

    def scores(
        self, a: np.ndarray, rows_a: np.ndarray, b: np.ndarray, rows_b: np.ndarray, model: Model
    ) -> np.ndarray:
        scale, shift = normalisation(a[rows_a, _CENTRE:], b[rows_b, _CENTRE:])
        return scale * row_dots(a[:, VOICE], rows_a, b[:, VOICE], rows_b) - shift


def damp(vectors: np.ndarray, model: Model) -> np.ndarray:
    return vectors - vectors @ model["damping"].T @ model["damping"]


def _distance(vectors: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.log(np.vecdot(vectors, vectors) / amounts + 1e-12) / 2


def normalisation(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale_a, scale_b = 0.5 / a[..., _SPREAD].astype(float), 0.5 / b[..., _SPREAD].astype(float)
    return scale_a + scale_b, scale_a * a[..., _CENTRE] + scale_b * b[..., _CENTRE]


class PooledCue(CosineCue):
    """The vector is the mean of its cells, as a network's embedding is the mean over its frames."""

    damped = 30
    cohort_rank = 96

    def reliability(self, counts: np.ndarray) -> np.ndarray:
        return counts / counts.sum(axis=-1, keepdims=True) * (counts.shape[-1] / 2 + 0.5)

    def joined(self, centred: Measurement, model: Model) -> tuple[np.ndarray, np.ndarray]:
        shares = centred.counts / centred.counts.sum(axis=-1, keepdims=True)
        return (shares[:, None] @ centred.values)[:, 0], np.ones(len(shares))
