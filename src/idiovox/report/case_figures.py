"""The figures of a comparison's likelihood ratio. Each draws on ``ax``, or on new axes, and returns them."""

import numpy as np
from matplotlib.axes import Axes

from idiovox.report.comparison_tables import signed, sum_terms
from idiovox.report.style import DIFFERENT, GREY, INK, SAME, note, styled
from idiovox.report.tippett import draw_tippett
from idiovox.verbs.comparing import Comparison

_DIRECTION = "log10 LR: above 0 for the same speaker, below 0 for different speakers"


def plot_case_tippett(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """The case's LR among those of the system's calibration pairs of the same bandwidths."""
    ax, pairing = styled(ax), comparison.system.pairings[comparison.pairing]
    draw_tippett(pairing.same_quantiles, pairing.different_quantiles, ax, mark=comparison.log10_lr)
    return ax


def plot_sum(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Each cue's term, starting where the one above ends, and the log10 LR that they add up to."""
    ax = styled(ax)
    terms, totals = sum_terms(comparison)
    names, values = zip(*terms, *totals, strict=True)
    starts = np.r_[0, np.cumsum(values[: len(terms) - 1]), np.zeros(len(totals))]
    ends, rows = starts + values, np.arange(len(names))
    colours = [SAME if value > 0 else DIFFERENT for _, value in terms] + [GREY] * (len(totals) - 1) + [INK]
    ax.barh(rows, values, left=starts, height=0.6, color=colours)
    ax.vlines(ends[: len(terms)], rows[: len(terms)], rows[: len(terms)] + 1, color=GREY, linewidth=0.6)
    for row, (value, right) in enumerate(zip(values, np.maximum(starts, ends), strict=True)):
        note(ax, right, row, f"  {signed(value)}", ha="left")
    ax.axvline(0, color=INK, linewidth=0.8)
    low, high = min(ends.min(), -0.5), max(ends.max(), 0.5)
    ax.set_yticks(rows, names)
    ax.set(xlim=(low - 0.03 * (high - low), high + 0.12 * (high - low)), xlabel=_DIRECTION)
    ax.invert_yaxis()
    ax.grid(False, axis="y")
    return ax


def plot_phone_terms(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Each phone's term over all cues. Terms that round to 0.00 are left out."""
    ax = styled(ax)
    terms = {ipa: value for ipa, value in comparison.by_phone.items() if abs(value) >= 0.005}
    colours = [SAME if value > 0 else DIFFERENT for value in terms.values()]
    ax.bar(range(len(terms)), list(terms.values()), width=0.7, color=colours)
    margin = 0.03 * np.ptp([0, *terms.values()])
    for place, (ipa, value) in enumerate(terms.items()):
        side = "bottom" if value > 0 else "top"
        note(ax, place, value + np.sign(value) * margin, ipa, va=side, size=8 if len(terms) < 40 else 7)
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.use_sticky_edges = False
    ax.margins(y=0.16)
    ax.set(xlim=(-1, max(len(terms), 12)), xticks=[], ylabel="log10 LR")
    ax.spines["bottom"].set_visible(False)
    return ax
