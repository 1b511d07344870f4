"""Spreads the preparation of the corpus over every core."""

from collections.abc import Callable, Iterable, Iterator

import loky


def spread(function: Callable, *arguments: Iterable) -> Iterator:
    """As `map`, in worker processes."""
    pool = loky.get_reusable_executor(timeout=120, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    return pool.map(function, *arguments, chunksize=4)
