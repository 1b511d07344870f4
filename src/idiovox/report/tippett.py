"""The Tippett plot: how the LRs of pairs of known truth are spread."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from idiovox.report.style import DASHED, DIFFERENT, GREY, INK, SAME, legend_above, note

_MOST_STEPS = 1000  # finer than a page can show


def axis_ends(*values: ArrayLike) -> tuple[float, float]:
    every = np.concatenate(values)
    margin = 0.04 * np.ptp(every) + 0.05
    return every.min() - margin, every.max() + margin


def draw_tippett(same: np.ndarray, different: np.ndarray, ax: Axes, *, mark: float | None = None) -> None:
    """Draw on styled axes the share of same-speaker log10 LRs at or below each value, and of
    different-speaker ones at or above it. ``mark`` is a case's log10 LR.
    """
    low, high = axis_ends(same, different, [0, mark or 0])
    draw_shares(same, (low, high), ax, same=True, color=SAME, label="Same speaker, LR at most this")
    draw_shares(
        different, (low, high), ax, same=False, color=DIFFERENT, label="Different speakers, at least this"
    )
    ax.axvline(0, color=GREY, linewidth=0.8)
    if mark is not None:
        ax.axvline(mark, color=INK, linewidth=1.8)
        label = {"facecolor": INK, "linewidth": 0, "pad": 2.5}
        side = "right" if mark > (low + high) / 2 else "left"
        note(ax, mark, 90, "This case", ha=side, weight="bold", color="white", bbox=label)
    ax.set(xlim=(low, high), ylim=(-2, 102), xlabel="log10 LR", ylabel="Pairs (%)")
    legend_above(ax)


def draw_shares(values: np.ndarray, ends: tuple[float, float], ax: Axes, *, same: bool, **look: Any) -> None:
    """One curve of a Tippett plot: solid and rising for one speaker, dashed and falling for two."""
    if len(values):
        ranks = np.linspace(0, len(values) - 1, min(len(values), _MOST_STEPS)).round().astype(int)
        below_pct = 100 * np.r_[0, ranks + 1, len(values)] / len(values)
        ax.step(
            np.r_[ends[0], np.sort(values)[ranks], ends[1]],
            below_pct if same else 100 - below_pct,
            where="post",
            linestyle="-" if same else DASHED,
            linewidth=1.5,
            **look,
        )
