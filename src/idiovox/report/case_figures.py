"""The figures of a comparison's likelihood ratio. Each draws on ``ax``, or on new axes, and returns them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from idiovox.report.ledger import Line, ledger
from idiovox.report.style import DIFFERENT, GREY, INK, SAME, note, styled
from idiovox.report.tippett import draw_tippett
from idiovox.verbs.comparison import Comparison

_DIRECTION = "log10 LR: above 0 for the same speaker, below 0 for different speakers"


def plot_case_tippett(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """The case's LR among those of the system's calibration pairs of the same bandwidths."""
    ax, pairing = styled(ax), comparison.system.pairings[comparison.pairing]
    draw_tippett(pairing.same_quantiles, pairing.different_quantiles, ax, mark=comparison.log10_lr)
    return ax


def plot_sum(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Each cue's term, starting where the one above ends, and the log10 LR that they add up to."""
    ax = styled(ax)
    lines = ledger(comparison)
    terms, totals = [*lines.cues, lines.offset], lines.totals
    names, shown, values, _ = zip(*terms, *totals, strict=True)
    starts = np.r_[0, np.cumsum(values[: len(terms) - 1]), np.zeros(len(totals))]
    ends, rows = starts + values, np.arange(len(names))
    colours = [_colour(line) for line in terms] + [GREY] * (len(totals) - 1) + [INK]
    ax.barh(rows, values, left=starts, height=0.6, color=colours)
    ax.vlines(ends[: len(terms)], rows[: len(terms)], rows[: len(terms)] + 1, color=GREY, linewidth=0.6)
    for row, (text, right) in enumerate(zip(shown, np.maximum(starts, ends), strict=True)):
        note(ax, right, row, f"  {text}", ha="left")
    ax.axvline(0, color=INK, linewidth=0.8)
    low, high = min(ends.min(), -0.5), max(ends.max(), 0.5)
    ax.set_yticks(rows, names)
    ax.set(xlim=(low - 0.03 * (high - low), high + 0.12 * (high - low)), xlabel=_DIRECTION)
    ax.invert_yaxis()
    ax.grid(False, axis="y")
    return ax


def plot_class_terms(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Each class's term over all cues, with its interval. A bar is hollow if the interval includes 0."""
    return _draw_terms(ledger(comparison).classes, ax)


def plot_phone_terms(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Each named phone's term over all cues, with its interval; then all the other phones as one hollow bar."""
    return _draw_terms(ledger(comparison).phones, ax)


def _draw_terms(lines: Sequence[Line], ax: Axes | None) -> Axes:
    ax, rows = styled(ax, (6.4, 0.8 + 0.25 * len(lines))), np.arange(len(lines))
    found = [bool(line.term and line.term.named) for line in lines]
    colours = [_colour(line) if named else "white" for line, named in zip(lines, found, strict=True)]
    edges = [colour if named else GREY for colour, named in zip(colours, found, strict=True)]
    ax.barh(
        rows, [line.log10_lr for line in lines], height=0.6, color=colours, edgecolor=edges, linewidth=0.8
    )
    ends = np.array([(x.term.low, x.term.high) if x.term else (x.log10_lr,) * 2 for x in lines])
    ends = ends.reshape(-1, 2)
    ax.hlines(rows, *ends.T, color=INK, linewidth=1)
    ax.axvline(0, color=INK, linewidth=0.8)
    low, high = ends.min(initial=-0.1), ends.max(initial=0.1)
    ax.set_yticks(rows, [f"{line.name}   {line.shown}" for line in lines])
    ax.set(xlim=(low - 0.03 * (high - low), high + 0.03 * (high - low)), xlabel=_DIRECTION)
    ax.set(ylim=(len(lines) - 0.4, -0.6))
    ax.grid(False, axis="y")
    return ax


def _colour(line: Line) -> str:
    return SAME if line.log10_lr > 0 else DIFFERENT
