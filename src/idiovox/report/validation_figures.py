"""The figures of a validation or an evaluation. Each draws on ``ax``, or on new axes, and returns them."""

from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from idiovox.calibration.validation import Validation
from idiovox.report.style import (
    DASHED,
    DIFFERENT,
    GREY,
    PALETTE,
    SAME,
    Figures,
    legend,
    legend_above,
    plain,
    styled,
)
from idiovox.report.tippett import axis_ends, draw_shares, draw_tippett
from idiovox.stats.calibration import isotonic_log10_lrs
from idiovox.stats.roc import roc_curve
from idiovox.verbs.evaluation import Evaluation

_DET_TICKS_PCT = np.array([0.01, 0.1, 1, 5, 20, 50])
_MANY_TRIALS = 50_000  # enough to show the lowest tick


class _Scores(NamedTuple):
    label: str
    color: str
    same: np.ndarray
    different: np.ndarray


def _by_truth(result: Validation | Evaluation) -> list[_Scores]:
    if isinstance(result, Validation):
        return [
            _Scores("Measured", PALETTE[0], result.log10_lrs[result.same], result.log10_lrs[~result.same])
        ]
    return [
        _Scores(plain(own.name), color, own.log10_lrs[own.same], own.log10_lrs[~own.same])
        for own, color in zip(result.systems, cycle(PALETTE))
    ]


def _unit(result: Validation | Evaluation) -> str:
    raw = isinstance(result, Evaluation) and any(own.scale == "none" for own in result.systems)
    return "Score" if raw else "log10 LR"


def _ends(systems: list[_Scores]) -> tuple[float, float]:
    return axis_ends(*(scores for own in systems for scores in (own.same, own.different)))


def _few(*curve: np.ndarray) -> np.ndarray:
    """The points of a curve that differ on a page."""
    points = np.column_stack(curve).round(2)
    return points[np.append(True, np.diff(points, axis=0).any(axis=1))].T


def plot_tippett(validation: Validation | Evaluation, *, ax: Axes | None = None) -> Axes:
    """How the LRs of same-speaker pairs (solid) and of different-speaker pairs (dashed) are spread."""
    ax, systems = styled(ax), _by_truth(validation)
    if len(systems) == 1:
        draw_tippett(systems[0].same, systems[0].different, ax)
    else:
        ends = _ends(systems)
        for own in systems:
            draw_shares(own.same, ends, ax, same=True, color=own.color, label=own.label)
            draw_shares(own.different, ends, ax, same=False, color=own.color)
        ax.set(xlim=ends, ylabel="Pairs (%)")
        legend_above(ax)
    ax.set(xlabel=_unit(validation))
    return ax


def plot_det(validation: Validation | Evaluation, *, ax: Axes | None = None) -> Axes:
    """Misses against false alarms at every threshold. A curve meets the diagonal at its EER."""
    ax, systems = styled(ax), _by_truth(validation)
    ticks_pct = _DET_TICKS_PCT[int(len(systems[0].different) < _MANY_TRIALS) :]
    ticks, labels = ndtri(ticks_pct / 100), [f"{tick:g}" for tick in ticks_pct]
    ends = (ticks[0] - 0.2, ticks[-1] + 0.2)
    ax.plot(ends, ends, color=GREY, linewidth=0.6)
    for own in systems:
        roc = roc_curve(own.same, own.different)
        rates = (ndtri(rate).clip(ends[0] + 0.02, 3) for rate in (roc.false_alarm, 1 - roc.hit))
        ax.plot(*_few(*rates), color=own.color, label=own.label)
    ax.set_xticks(ticks, labels)
    ax.set_yticks(ticks, labels)
    ax.set(xlim=ends, ylim=ends, xlabel="False alarms (%)", ylabel="Misses (%)", aspect="equal")
    if len(systems) > 1:
        legend(ax, loc="upper right")
    return ax


def plot_calibration(validation: Validation | Evaluation, *, ax: Axes | None = None) -> Axes:
    """The LR that pairs deserved against the one that they were given. Good LRs follow the diagonal."""
    ax, systems, unit = styled(ax), _by_truth(validation), _unit(validation)
    ends = limits = _ends(systems)
    if unit == "Score":
        reach = float(np.log10(max(len(own.same) + len(own.different) for own in systems)))
        limits = (-reach, reach)
    else:
        ax.plot(ends, ends, color=GREY, linewidth=0.8, linestyle=DASHED, label="Perfect")
        ax.set(aspect="equal")
    for own in systems:
        given = np.concatenate([own.same, own.different])
        deserved, order = np.concatenate(isotonic_log10_lrs(own.same, own.different)), np.argsort(given)
        ax.plot(*_few(given[order], deserved[order].clip(*limits)), color=own.color, label=own.label)
    ax.set(xlabel=f"{unit} given", ylabel="log10 LR deserved")
    legend(ax, loc="upper left")
    return ax


def plot_speakers(validation: Validation, *, ax: Axes | None = None) -> Axes:
    """Each speaker's median LR with themselves and with others, from the hardest to recognise to the easiest."""
    ax = styled(ax)
    medians = np.array(
        [(v.same_median_log10_lr, v.different_median_log10_lr) for v in validation.speakers], float
    )
    own, others = medians[np.argsort(medians[:, 0])].T
    ranks = np.arange(1, len(own) + 1)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.plot(ranks, own, "o", color=SAME, markersize=3.5, label="With themselves")
    ax.plot(ranks, others, "x", color=DIFFERENT, markersize=3.5, label="With others")
    ax.set(xlabel="Speakers in rank order", ylabel="Median log10 LR")
    ax.locator_params(axis="x", integer=True)
    legend_above(ax)
    return ax


EVALUATION_FIGURES: Figures = {
    "tippett": (plot_tippett, (8, 2.9)),
    "det": (plot_det, (3.8, 3.6)),
    "calibration": (plot_calibration, (3.8, 3.6)),
}
VALIDATION_FIGURES: Figures = EVALUATION_FIGURES | {"speakers": (plot_speakers, (8, 2.9))}
