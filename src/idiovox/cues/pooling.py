"""Splits the embedding of any network that ends in a mean, a standard deviation and a linear layer."""

from collections.abc import Iterable

import numpy as np


def embedding_terms(
    blocks: Iterable[np.ndarray],
    cells: np.ndarray,
    size: int,
    projection: np.ndarray,
    *,
    variance_floor: float,
) -> tuple[np.ndarray, np.ndarray]:
    """(size,) how many outputs lie in each cell, and (size, views × rows) the sums of their terms.

    All the sums together, over all the counts, are the embedding without the linear layer's bias.

    Args:
        blocks: The frame outputs in order, each of shape (outputs, views, width). A view is one pass over the
            speech, and gets an embedding of its own.
        cells: (outputs,) the cell of each output, from 0 to ``size`` - 1.
        projection: (rows, 2 × width) the linear layer, over the means and then the standard deviations.
        variance_floor: What the network adds to a variance before it takes the root.
    """
    counts = np.bincount(cells, minlength=size)
    present, rows = np.unique(cells, return_inverse=True)
    totals, first = np.zeros(0), 0
    for outputs in blocks:
        if not first:
            totals = np.zeros((2, len(present), *outputs.shape[1:]))
        own = rows[first : (first := first + len(outputs))]
        for row in np.unique(own):
            totals[:, row] += moments(outputs[own == row])
    # A standard deviation is a variance over itself, and a variance is a sum over frames.
    mean = totals[0].sum(axis=0) / len(cells)
    squares = totals[1] - 2 * mean * totals[0] + counts[present, None, None] * (mean**2 + variance_floor)
    terms = projected(totals[0], squares / np.sqrt(squares.sum(axis=0) / len(cells)), projection)
    sums = np.zeros((size, terms.shape[1]), np.float32)
    sums[present] = terms
    return counts.astype(float), sums


def moments(outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of (..., outputs, views, width) and of their squares, over the outputs."""
    return outputs.sum(axis=-3), np.einsum("...ovw,...ovw->...vw", outputs, outputs)


def projected(means: np.ndarray, spreads: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """(n, views × rows) embeddings of two arrays of shape (n, views, width)."""
    pooled = np.concatenate([means, spreads], axis=2, dtype=np.float32)
    columns = projection @ pooled.reshape(-1, projection.shape[1]).T
    return columns.T.reshape(len(pooled), pooled.shape[1] * len(projection))
