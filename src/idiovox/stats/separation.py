"""How far apart intra- and inter-speaker distances lie (Bonastre and Méloni, section 4).

A figure that the data cannot give is None.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from idiovox.errors import InputError

_PAPER_FACTORS = {95.0: 2.0, 99.7: 3.0}


@dataclass(frozen=True)
class Distribution:
    """A set of values in brief. ``sd`` divides by n - 1, and is None for a single value."""

    n: int
    mean: float
    sd: float | None
    min: float
    max: float


def describe(values: ArrayLike) -> Distribution:
    """The `Distribution` of one or more values, of any shape."""
    flat = np.ravel(values)
    n, mean = len(flat), flat.mean(dtype=float)
    squares = sum(float(np.square(flat[at : at + 65536] - mean).sum()) for at in range(0, n, 65536))
    sd = math.sqrt(squares / (n - 1)) if n > 1 else None
    return Distribution(n, float(mean), sd, float(flat.min()), float(flat.max()))


def sigma_m(intra: Distribution | ArrayLike, inter: Distribution | ArrayLike) -> float | None:
    """The pertinency criterion √(σ_inter / σ_intra) · (m_inter - m_intra), in the distances' unit."""
    intra, inter = _described(intra), _described(inter)
    if not intra.sd or inter.sd is None:
        return None
    return math.sqrt(inter.sd / intra.sd) * (inter.mean - intra.mean)


def tokens_needed(
    intra: Distribution | ArrayLike, inter: Distribution | ArrayLike, *, margin_pct: float = 95
) -> int | None:
    """The least n ≥ a² ((σ_intra + σ_inter) / (m_inter - m_intra))². It takes tokens to be independent."""
    intra, inter, a = _described(intra), _described(inter), safety_factor(margin_pct)
    if intra.sd is None or inter.sd is None or inter.mean <= intra.mean:
        return None
    return max(1, math.ceil((a * (intra.sd + inter.sd) / (inter.mean - intra.mean)) ** 2 - 1e-9))


def safety_factor(margin_pct: float) -> float:
    """The paper's a: the two-sided normal quantile, stretched to be 2 at 95% and 3 at 99.7% as there."""
    if not 50 <= margin_pct < 100:
        raise InputError(
            f"A safety margin is a percentage from 50 to below 100, such as 95, not {margin_pct:g}."
        )
    z, *anchors = (-NormalDist().inv_cdf((100 - pct) / 200) for pct in (margin_pct, *_PAPER_FACTORS))
    return z * float(np.interp(z, anchors, np.divide(list(_PAPER_FACTORS.values()), anchors)))


def f_ratio(values: ArrayLike, speakers: ArrayLike, *, contexts: ArrayLike | None = None) -> float | None:
    """The variance of the speakers' means over the mean of their variances.

    ``values`` has shape (tokens,) or (tokens, channels); the variances of channels are summed. With
    ``contexts``, speakers are compared within each context and the variances are pooled. A speaker
    counts in a context where they have two tokens or more.
    """
    _, speakers = np.unique(np.asarray(speakers), return_inverse=True)
    _, contexts = np.unique(np.zeros_like(speakers) if contexts is None else contexts, return_inverse=True)
    return pooled_f_ratio(f_terms(np.reshape(values, (len(speakers), -1)), speakers, contexts))


def f_terms(values: np.ndarray, speakers: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """Each context's part of the F-ratio, (contexts, 4), from speakers and contexts numbered from 0."""
    width, count = speakers.max() + 1, contexts.max() + 1
    cells, cell_of = np.unique(contexts * width + speakers, return_inverse=True)
    sizes, means, squares = _moments(values, cell_of, len(cells))
    repeated = sizes > 1
    context_of = cells[repeated] // width
    within = np.bincount(context_of, squares[repeated] / (sizes[repeated] - 1), count)
    members, _, between = _moments(means[repeated], context_of, count)
    return np.column_stack([between, members - 1, within, members]) * (members > 1)[:, None]


def pooled_f_ratio(terms: np.ndarray) -> float | None:
    """The F-ratio of some rows of `f_terms`."""
    between, freedom, within, cells = terms.sum(axis=0)
    return float(between / freedom / (within / cells)) if within > 0 else None


def _moments(values: np.ndarray, sets: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each set's size, mean, and sum of squared deviations."""
    sizes = np.bincount(sets, minlength=count)
    totals = np.column_stack([np.bincount(sets, column, count) for column in values.T])
    means = totals / np.maximum(sizes, 1)[:, None]
    deviations = values - means[sets]
    return sizes, means, np.bincount(sets, np.vecdot(deviations, deviations), count)


def _described(values: Distribution | ArrayLike) -> Distribution:
    return values if isinstance(values, Distribution) else describe(values)
