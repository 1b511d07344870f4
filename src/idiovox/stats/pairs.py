"""An index for every pair of many spectra, as one matrix product.

Pairs come in one flat order. Within one set it is that of `scipy.spatial.distance.pdist`:
(0, 1), (0, 2) … (1, 2) …; across two sets it is (0, 0), (0, 1) … (1, 0) ….
"""

from collections.abc import Iterator

import numpy as np

from idiovox.errors import InputError

INDICES = ("sddd", "r", "euclidean")

_BLOCK_ROWS = 256
_DOUBLE_UP_TO = 2000  # rows; single precision then halves the time and the memory


def pair_blocks(a: np.ndarray, b: np.ndarray | None = None, *, index: str = "sddd") -> Iterator[np.ndarray]:
    """`all_pairs` in pieces: one for each row of ``a``, against the rows after it or against all of ``b``."""
    if index not in INDICES:
        raise InputError(f"There is no index '{index}'. Choose from {', '.join(INDICES)}.")
    left, right = _factors(np.asarray(a if b is None else np.vstack([a, b]), float), index)
    for start in range(0, len(a), _BLOCK_ROWS):
        block = left[start : min(start + _BLOCK_ROWS, len(a))] @ right[start if b is None else len(a) :].T
        if index == "r":
            np.clip(block, -1, 1, out=block)
        else:
            np.sqrt(np.abs(block, out=block), out=block)  # rounding can take a zero just below
        yield from (row[skip + 1 :] if b is None else row for skip, row in enumerate(block))


def all_pairs(a: np.ndarray, b: np.ndarray | None = None, *, index: str = "sddd") -> np.ndarray:
    """One of `INDICES` for all pairs of spectra (n, lines) in dB, or of one from ``a`` and one from ``b``.

    Past 2,000 spectra the result is in single precision.
    """
    count = len(a) * (len(a) - 1) // 2 if b is None else len(a) * len(b)
    values, at = np.empty(count, _precision(len(a) + (0 if b is None else len(b)))), 0
    for row in pair_blocks(a, b, index=index):
        values[at : at + len(row)] = row
        at += len(row)
    return values


def same_label(a: np.ndarray, b: np.ndarray | None = None) -> np.ndarray:
    """Whether the two labels of each pair are equal, from labels of shape (n,)."""
    return np.concatenate([(a[row + 1 :] if b is None else b) == label for row, label in enumerate(a)])


def pair_rows(positions: np.ndarray, rows_a: int, rows_b: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of the pairs at these positions."""
    if rows_b is not None:
        return np.divmod(positions, rows_b)
    starts = np.append(0, np.arange(rows_a - 1, 0, -1).cumsum())
    first = np.searchsorted(starts, positions, "right") - 1
    return first, positions - starts[first] + first + 1


def summed_squares(spectra: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, int]:
    """The squared difference on each line, summed over all pairs with equal labels; and their number."""
    _, sets, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    totals = np.zeros((len(sizes), spectra.shape[1]))
    np.add.at(totals, sets, spectra)
    deviations = spectra - (totals / sizes[:, None])[sets]
    return sizes[sets] @ deviations**2, int(sizes @ (sizes - 1)) // 2


def _precision(rows: int) -> type[np.floating]:
    return np.float64 if rows <= _DOUBLE_UP_TO else np.float32


def _factors(spectra: np.ndarray, index: str) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose rows multiply to R, or to the square of a distance."""
    precision = _precision(len(spectra))
    if index != "euclidean":
        spectra = spectra - spectra.mean(axis=1, keepdims=True)
    if index == "r":
        unit = (spectra / np.linalg.norm(spectra, axis=1, keepdims=True)).astype(precision)
        return unit, unit
    x = (spectra - spectra.mean(axis=0)) / np.sqrt(spectra.shape[1])  # small terms cancel with less error
    squares, ones = np.vecdot(x, x)[:, None], np.ones((len(x), 1))
    return np.hstack([x, squares, ones], dtype=precision), np.hstack([-2 * x, ones, squares], dtype=precision)
