"""Which passages are compared with which, and what each pair is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.profiled import ProfiledPassage
from idiovox.names import numbered

_UNKNOWN_SESSION = 0.3  # the worth of a speaker whose two passages may be from one sitting
_ONE_LINE = {0: 1 / 3, 2: 0.2}  # by narrow sides: the share of pairs from the very same room or line
_AS_RECORDED = 3  # how much more a pair counts than a simulated one
_FULL_CORPUS = 16  # speakers; a corpus with fewer counts for less than the others


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of a list of passages."""

    first: np.ndarray
    second: np.ndarray
    same: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> Pairs:
        return Pairs(self.first[chosen], self.second[chosen], self.same[chosen])


def pairs_among(
    passages: Sequence[ProfiledPassage], rows: np.ndarray, narrow_sides: int, *, most: int
) -> Pairs:
    """The usable pairs among ``rows`` of which ``narrow_sides`` are narrowband.

    One speaker's passages are paired across sessions or, where those are unknown, across files. A passage on
    a shared line is paired only on that line. Of the strangers' other pairs, about ``most`` are drawn.
    """
    _, speakers = numbered(passage.speaker for passage in passages)
    _, groups = numbered((passage.line, *passage.columns.values()) for passage in passages)
    narrow, lines = np.array([(passage.profile.narrow, passage.line) for passage in passages], int).T
    rng, found = np.random.default_rng(0), []
    for speaker in np.unique(speakers[rows]):
        own = rows[speakers[rows] == speaker]
        found += [(i, j) for i in own for j in own[own > i] if _apart(passages[i], passages[j])]
    share = min(1, 2 * most / np.square(np.bincount(groups[rows])).sum())
    strangers = []
    for row in rows:
        others = rows[(groups[rows] == groups[row]) & (speakers[rows] > speakers[row])]
        others = others[(rng.random(len(others)) < share) | (lines[row] > 0)]
        strangers.append(np.column_stack([np.full(len(others), row), others]))
    pairs = np.vstack([np.array(found, int).reshape(-1, 2), *strangers])
    first, second = pairs[narrow[pairs].sum(axis=1) == narrow_sides].T
    return Pairs(first, second, speakers[first] == speakers[second])


def _apart(a: ProfiledPassage, b: ProfiledPassage) -> bool:
    if a.line != b.line:
        return False
    if a.session is not None and b.session is not None:
        return a.session != b.session
    return not set(a.files) & set(b.files)


def of_both_kinds(passages: Sequence[ProfiledPassage], pairs: Pairs) -> Pairs:
    """The pairs of those speakers who are compared both with themselves and with others.

    Otherwise the two kinds would come from different people, and the fit would learn to tell those apart.
    """
    _, speakers = numbered(passage.speaker for passage in passages)
    sides = speakers[[pairs.first, pairs.second]]
    kept = np.isin(sides, sides[0, pairs.same]).all(axis=0)
    return pairs[kept & np.isin(sides[0], sides[:, kept & ~pairs.same])]


def worth(passages: Sequence[ProfiledPassage], pairs: Pairs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair: how many independent trials it is, its share in a fit, and its corpus's number.

    Each speaker, and each two speakers, are one trial at most in all. In a fit the corpora count alike,
    except that a speaker's pairs count for less where they may be from one sitting.
    """
    first, second, same = pairs.first, pairs.second, pairs.same
    _, speakers = numbered(passage.speaker for passage in passages)
    _, corpus_of = numbered(passage.columns.get("corpus") for passage in passages)
    narrow, shared, simulated, unknown = np.array(
        [(p.profile.narrow, p.line, p.simulated, p.session is None) for p in passages], bool
    ).T
    couples = np.unique(speakers[first] * len(passages) + speakers[second], return_inverse=True)[1]
    counted, ways = (
        np.where(simulated[first] | simulated[second], 1.0, _AS_RECORDED),
        2 * couples + shared[first],
    )
    shares = counted / np.bincount(ways, counted)[ways]
    sittings = np.where(same & unknown[first], _UNKNOWN_SESSION, 1)
    weights = sittings * shares / np.bincount(couples, shares)[couples]
    part, corpora = _ONE_LINE.get(int(narrow[first[0]]) + int(narrow[second[0]]), 0), corpus_of[first]
    for corpus in np.unique(corpora):
        size = min(len(np.unique(speakers[first[corpora == corpus]])) / _FULL_CORPUS, 1)
        for kind in (same, ~same):
            for on_one in (False, True):
                if (own := (corpora == corpus) & kind & (shared[first] == on_one)).any():
                    shares[own] *= size * (part if on_one else 1 - part) / shares[own].sum()
    return weights, shares * sittings, corpora
