"""Naming the speaker of tokens (Bonastre and Méloni).

``distances`` has shape (tokens, speakers): from each token to each speaker's reference. ``truth``,
of shape (tokens,), holds the column of the token's own speaker.
"""

from dataclasses import dataclass

import numpy as np

from idiovox.stats.separation import Distribution, describe, safety_factor

PATIENCE = 100  # tokens that a decision may take


@dataclass(frozen=True)
class Decisions:
    """How `decide` did on successive runs of each speaker's tokens; ``undecided`` runs ran out."""

    right: int
    wrong: int
    undecided: int
    median_tokens: float | None


def own_and_rivals(distances: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's distance to its own speaker, and a copy of ``distances`` with NaN in that place."""
    rivals, place = np.array(distances, float), (np.arange(len(truth)), truth)
    own = rivals[place]
    rivals[place] = np.nan
    return own, rivals


def identified(distances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Whether each token is strictly nearest to its own speaker. NaN marks a speaker with no reference."""
    own, rivals = own_and_rivals(distances, truth)
    return own < np.fmin.reduce(rivals, axis=1)


def identified_from(distances: np.ndarray, truth: np.ndarray, tokens: int) -> np.ndarray:
    """`identified` on the mean distances of each successive run of so many tokens of one speaker."""
    runs = [own[: len(own) // tokens * tokens] for own in _rows_by_speaker(truth)]
    rows = np.concatenate(runs).reshape(-1, tokens)
    return identified(distances[rows].mean(axis=1), truth[rows[:, 0]])


def decide(
    distances: np.ndarray, intra: Distribution, inter: Distribution, *, margin_pct: float = 95
) -> tuple[int, int] | None:
    """Accumulate one person's tokens until the margin is reached: (speaker's column, tokens used).

    After n tokens, the intra-speaker space ends at m_intra + a σ_intra / √n and the inter-speaker
    space starts at m_inter - a σ_inter / √n. The margin is reached when the nearest speaker's mean
    distance lies in the first space alone, and every other speaker's lies outside it.
    """
    a = safety_factor(margin_pct)
    if intra.sd is None or inter.sd is None:
        return None
    n = np.arange(1, len(distances) + 1)
    means = np.cumsum(distances, axis=0) / n[:, None]
    nearest, runner_up = np.partition(means, 1, axis=1)[:, :2].T
    intra_end, inter_start = intra.mean + a * intra.sd / n**0.5, inter.mean - a * inter.sd / n**0.5
    reached = np.flatnonzero((nearest < inter_start) & (nearest <= intra_end) & (runner_up > intra_end))
    return (int(means[reached[0]].argmin()), int(n[reached[0]])) if len(reached) else None


def decisions(distances: np.ndarray, truth: np.ndarray, *, margin_pct: float = 95) -> Decisions:
    """Run `decide` along each speaker's tokens, starting afresh after each decision or `PATIENCE` tokens."""
    own, rivals = own_and_rivals(distances, truth)
    intra, inter = describe(own), describe(rivals[~np.isnan(rivals)])
    right, undecided, lengths = 0, 0, []
    for rows in _rows_by_speaker(truth):
        while len(rows):
            decision = decide(distances[rows[:PATIENCE]], intra, inter, margin_pct=margin_pct)
            if decision:
                right += int(decision[0] == truth[rows[0]])
                lengths.append(decision[1])
            undecided += not decision
            rows = rows[decision[1] if decision else PATIENCE :]
    return Decisions(right, len(lengths) - right, undecided, float(np.median(lengths)) if lengths else None)


def _rows_by_speaker(truth: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(truth == speaker) for speaker in np.unique(truth)]
