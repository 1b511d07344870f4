"""The figures of a validation. Each draws on ``ax``, or on new axes, and returns them."""

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from idiovox.calibration.validation import Validation
from idiovox.report.style import BLUE, DASHED, DIFFERENT, GREY, SAME, Figures, legend_above, styled
from idiovox.report.tippett import draw_tippett
from idiovox.stats.calibration import isotonic_log10_lrs
from idiovox.stats.roc import roc_curve

_DET_TICKS_PCT = np.array([0.1, 1, 5, 20, 50])


def _by_truth(validation: Validation) -> tuple[np.ndarray, np.ndarray]:
    return validation.log10_lrs[validation.same], validation.log10_lrs[~validation.same]


def _few(*curve: np.ndarray) -> np.ndarray:
    """The points of a curve that differ on a page."""
    points = np.column_stack(curve).round(2)
    return points[np.append(True, np.diff(points, axis=0).any(axis=1))].T


def plot_tippett(validation: Validation, *, ax: Axes | None = None) -> Axes:
    """How the LRs of same-speaker and of different-speaker pairs are spread."""
    ax = styled(ax)
    draw_tippett(*_by_truth(validation), ax)
    return ax


def plot_det(validation: Validation, *, ax: Axes | None = None) -> Axes:
    """Misses against false alarms at every threshold. The curve meets the diagonal at the EER."""
    ax, roc = styled(ax), roc_curve(*_by_truth(validation))
    ticks, labels = ndtri(_DET_TICKS_PCT / 100), [f"{tick:g}" for tick in _DET_TICKS_PCT]
    ends = (ticks[0] - 0.2, ticks[-1] + 0.2)
    ax.plot(ends, ends, color=GREY, linewidth=0.6)
    ax.plot(
        *_few(*(ndtri(rate).clip(ends[0] + 0.02, 3) for rate in (roc.false_alarm, 1 - roc.hit))), color=BLUE
    )
    ax.set_xticks(ticks, labels)
    ax.set_yticks(ticks, labels)
    ax.set(xlim=ends, ylim=ends, xlabel="False alarms (%)", ylabel="Misses (%)", aspect="equal")
    return ax


def plot_calibration(validation: Validation, *, ax: Axes | None = None) -> Axes:
    """The LR that pairs deserved against the one that they were given. Good LRs follow the diagonal."""
    ax, given = styled(ax), np.concatenate(_by_truth(validation))
    deserved, order = np.concatenate(isotonic_log10_lrs(*_by_truth(validation))), np.argsort(given)
    ends = (given.min() - 0.5, given.max() + 0.5)
    ax.plot(ends, ends, color=GREY, linewidth=0.8, linestyle=DASHED, label="Perfect")
    ax.plot(*_few(given[order], deserved[order].clip(*ends)), color=BLUE, label="Measured")
    ax.set(xlabel="log10 LR given", ylabel="log10 LR deserved", aspect="equal")
    legend_above(ax)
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


VALIDATION_FIGURES: Figures = {
    "tippett": (plot_tippett, (8, 2.9)),
    "det": (plot_det, (3.8, 3.6)),
    "calibration": (plot_calibration, (3.8, 3.6)),
    "speakers": (plot_speakers, (8, 2.9)),
}
