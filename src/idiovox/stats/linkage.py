"""Groups from the LRs of all pairs, by average linkage."""

import numpy as np


def average_linkage(log10_lrs: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Join the two groups with the highest mean log10 LR between their members, while that is at least ``threshold``.

    Args:
        log10_lrs: (n, n), symmetric. NaN counts as 0, which is no evidence.

    Returns:
        Each item's group, from 0 for the largest; and an order of the items that keeps like ones together.
    """
    from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
    from scipy.spatial.distance import squareform

    if len(log10_lrs) < 2:
        return np.zeros(len(log10_lrs), int), np.arange(len(log10_lrs))
    pairs = np.nan_to_num(squareform(log10_lrs, checks=False).astype(float), copy=False)
    top = max(pairs.max(), threshold)
    tree = linkage(np.subtract(top, pairs, out=pairs), "average")
    labels = fcluster(tree, top - threshold + 1e-6, "distance")  # the margin is for LRs held at the threshold
    _, firsts, places, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    groups, leaves = np.argsort(np.lexsort((firsts, -sizes)))[places], leaves_list(tree)
    return groups, leaves[np.argsort(groups[leaves], kind="stable")]
