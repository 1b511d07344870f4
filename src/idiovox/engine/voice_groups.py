"""Sorts the windows of a recording's speech into groups that sound alike.

Windows are vectors of unit length, in time order, and groups are numbered from 0. Neighbouring windows share
words and a melody whoever speaks, so a window is only ever compared with those that are further away.
"""

import numpy as np

from idiovox.phones.labeller import runs
from idiovox.stats.subspaces import unit_length

LEAST_WINDOWS = 6
"""Of a group."""
ENOUGH_WINDOWS = 75
"""A larger group is judged as one of this size."""
MOST_GROUPS = 32
_NEAR = 4  # windows on each side
_SMOOTHED = 2  # windows on each side
_MOST_LINKED = 1500
_PRIOR_PAIRS = 30  # a small group is taken to hold together as the whole recording does
_LEAST_COSINE = 0.04
_CHANGE_COST = 1.0  # a window gains about 0.5 in its own group over an unlike one
_CHANCE = 1.5
_ALIKE = 0.95
_ROUNDS = 3


class Windows:
    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors
        self._nearby = [np.vecdot(vectors[:-lag], vectors[lag:]) for lag in range(1, _NEAR + 1)]
        self._usual = max(float(np.concatenate(self._nearby[1:]).mean()), _LEAST_COSINE)

    def __len__(self) -> int:
        return len(self._vectors)

    def halves(self) -> np.ndarray:
        """Two groups, on either side of the direction in which the speech varies most."""
        centred = _sums_around(self._vectors - self._vectors.mean(axis=0), _SMOOTHED)
        return (np.linalg.eigh(centred @ centred.T)[1][:, -1] > 0).astype(int)

    def clusters(self) -> np.ndarray:
        """More groups than there are likely to be voices, by Ward's method."""
        from scipy.cluster.hierarchy import fcluster, linkage

        count = len(self)
        step = max(count // _MOST_LINKED + 1, _SMOOTHED)
        tree = linkage(unit_length(_sums_around(self._vectors, _SMOOTHED)[::step]), "ward")
        found = fcluster(tree, min(count // LEAST_WINDOWS, MOST_GROUPS), "maxclust")
        return found[np.minimum((np.arange(count) + step // 2) // step, len(found) - 1)] - 1

    def settled(self, groups: np.ndarray) -> np.ndarray:
        """The groups after their turns have been found afresh, and those that are alike have been joined."""
        for _ in range(_ROUNDS):
            if groups.any():
                groups = self._joined(self._resegmented(groups))
        return groups

    def extended(self, groups: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The groups of other windows, such as those of the same speech with its repeats."""
        means = np.stack([self._vectors[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
        return best_path((vectors @ means.T - np.vecdot(means, means) / 2) / self._usual, _CHANGE_COST)

    def likeness(self, groups: np.ndarray) -> np.ndarray:
        """(groups, groups) the mean cosine across two groups over that within them: about 1 for one voice.

        Small groups look apart by chance, since they were chosen to, and get an allowance for it.
        """
        members, sums, counts = self._cosines(groups)
        return self._likeness(members.T @ sums, members.T @ counts, np.bincount(groups))

    def _likeness(self, sums: np.ndarray, counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        within = self._within(np.diag(sums), np.diag(counts))
        return sums / counts.clip(1) / np.sqrt(np.outer(within, within)) + _CHANCE * unsureness(sizes)

    def _within(self, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.maximum((sums + _PRIOR_PAIRS * self._usual) / (counts + _PRIOR_PAIRS), _LEAST_COSINE)

    def _cosines(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(windows, groups) each: membership, and the sum and number of cosines with members that are not near."""
        members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
        sums = self._vectors @ (self._vectors.T @ members) - members
        for lag, cosines in enumerate(self._nearby, 1):
            sums[:-lag] -= cosines[:, None] * members[lag:]
            sums[lag:] -= cosines[:, None] * members[:-lag]
        return members, sums, members.sum(axis=0) - _sums_around(members, _NEAR)

    def _resegmented(self, groups: np.ndarray) -> np.ndarray:
        """Each window goes to the nearest group, at a cost for each change. Groups that end too small are dropped."""
        members, sums, counts = self._cosines(groups)
        within = self._within((members * sums).sum(axis=0), (members * counts).sum(axis=0))
        scores = (sums - counts * within / 2) / (counts + 1) / self._usual
        while (sizes := np.bincount(groups := best_path(scores, _CHANGE_COST))).min() < LEAST_WINDOWS:
            scores = scores[:, np.union1d(np.flatnonzero(sizes >= LEAST_WINDOWS), sizes.argmax())]
        return groups

    def _joined(self, groups: np.ndarray) -> np.ndarray:
        members, *tables = self._cosines(groups)
        sums, counts = (members.T @ table for table in tables)
        while pair := likest(self._likeness(sums, counts, np.bincount(groups)), _ALIKE):
            renamed = joined(np.arange(len(sums)), *pair)
            into, groups = np.eye(len(sums) - 1)[renamed], renamed[groups]
            sums, counts = into.T @ sums @ into, into.T @ counts @ into
        return groups


def unsureness(sizes: np.ndarray) -> np.ndarray:
    """(groups, groups) how the error of a figure for two groups grows as they shrink."""
    shares = 1 / np.minimum(sizes, ENOUGH_WINDOWS)
    return np.sqrt(shares + shares[:, None])


def returns(groups: np.ndarray) -> np.ndarray:
    """(groups, groups) above the diagonal, how often either of two groups comes back after the other."""
    turns, table = groups[runs(groups)[0]], np.zeros((groups.max() + 1,) * 2)
    for first, second in zip(*np.triu_indices(len(table), 1), strict=True):
        table[first, second] = np.count_nonzero(np.diff(turns[(turns == first) | (turns == second)])) - 1
    return table


def likest(table: np.ndarray, least: float) -> tuple[int, int] | None:
    """The two groups with the highest figure above a table's diagonal, if it reaches ``least``."""
    above = np.where(np.tri(len(table), dtype=bool), -np.inf, table)
    first, second = divmod(int(above.argmax()), len(table))
    return (first, second) if above[first, second] >= least else None


def joined(groups: np.ndarray, first: int, second: int) -> np.ndarray:
    """With ``second`` in ``first``, which is lower, and the later groups moved down."""
    return np.where(groups == second, first, groups - (groups > second))


def best_path(scores: np.ndarray, change_cost: float) -> np.ndarray:
    """The column of each row that gives the highest total, less a cost for each change (Viterbi)."""
    behind, totals = np.empty_like(scores), np.zeros_like(scores[0])
    for row, own in enumerate(scores):
        totals = np.maximum(totals, -change_cost) + own
        behind[row] = totals = totals - totals.max()
    path = behind.argmax(axis=1)
    for row in range(len(path) - 2, -1, -1):
        if behind[row, path[row + 1]] >= -change_cost:
            path[row] = path[row + 1]
    return path


def _sums_around(rows: np.ndarray, reach: int) -> np.ndarray:
    sums = rows.copy()
    for lag in range(1, reach + 1):
        sums[lag:] += rows[:-lag]
        sums[:-lag] += rows[lag:]
    return sums
