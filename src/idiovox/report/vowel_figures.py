"""Vowel plots of measurements."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from idiovox.errors import InputError
from idiovox.report.style import PALETTE, Figures, note, styled
from idiovox.studies.measurements import Measurements
from idiovox.studies.speaker_figures import normalised

_LEAST_TOKENS = 3
_MOST_DOTS = 1500
_MOST_SPEAKERS = 12


def plot_vowel_space(
    measurements: Measurements, *, speaker: str | None = None, ax: Axes | None = None
) -> Axes:
    """The vowels of all speakers, by Lobanov's normalisation: the tokens, and each vowel's median and 1 SD.

    Args:
        speaker: Draw this one alone, in Hz. A lone speaker is always drawn so.
    """
    tokens, names = measurements.tokens, list(measurements.speakers["speaker"])
    if speaker is not None and speaker not in names:
        raise InputError(f"There is no speaker {speaker!r}.", "Give one of the table's.")
    speaker = names[0] if len(names) == 1 else speaker
    rows = np.flatnonzero((tokens["class"] == "vowel") & (speaker is None or tokens["speaker"] == speaker))
    points, ipa = np.column_stack([tokens["f2_hz"][rows], tokens["f1_hz"][rows]]), tokens["ipa"][rows]
    if speaker is None:
        numbers = np.unique(tokens["speaker"][rows].astype(str), return_inverse=True)[1]
        for own in (numbers == number for number in np.unique(numbers)):
            scaled = normalised(points[own, None, ::-1], ipa[own], np.ones(own.sum(), bool))
            points[own] = np.column_stack([scaled["f2_lobanov"][0], scaled["f1_lobanov"][0]])
    found = ~np.isnan(points).any(axis=1)
    ax, unit = styled(ax), "Lobanov's z" if speaker is None else "Hz"
    _draw(points[found], ipa[found], ax)
    ax.set(xlabel=f"F2 ({unit})", ylabel=f"F1 ({unit})")
    return ax


def _draw(points: np.ndarray, ipa: np.ndarray, ax: Axes) -> None:
    if not len(points):
        note(ax, 0.5, 0.5, "There are too few vowels.")
        return
    for number, vowel in enumerate(sorted(set(ipa))):
        own, colour = points[ipa == vowel], PALETTE[number % len(PALETTE)]
        ax.plot(
            *own[:: len(points) // _MOST_DOTS + 1].T, ".", color=colour, markersize=2.5, alpha=0.35, mew=0
        )
        x, y = np.median(own, axis=0)
        if len(own) >= _LEAST_TOKENS:
            variances, axes = np.linalg.eigh(np.cov(own.T))
            width, height = 2 * np.sqrt(variances.clip(0))
            angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
            ax.add_patch(
                Ellipse((x, y), width, height, angle=angle, fill=False, color=colour, lw=0.6, alpha=0.6)
            )
        note(ax, x, y, vowel, size=12, color=colour, weight="bold", clip_on=True)
    ends = np.percentile(points, (0.5, 99.5), axis=0)
    low, high = ends + np.outer((-1, 1), 0.08 * np.ptp(ends, axis=0) + 0.05 * np.abs(ends).max(axis=0))
    ax.set(xlim=(high[0], low[0]), ylim=(high[1], low[1]))


def vowel_figures(measurements: Measurements) -> Figures:
    """All the speakers together, and the first few one by one."""
    names = measurements.speakers["speaker"]
    figures: Figures = {"vowels": (plot_vowel_space, (8, 5))} if len(names) > 1 else {}
    for number, name in enumerate(names[:_MOST_SPEAKERS], 1):
        plot = partial(plot_vowel_space, speaker=name)
        plot.__doc__ = f"The vowels of {name}: the tokens, and each vowel's median and 1 SD."
        figures[f"vowels-{number}"] = (plot, (3.8, 3.3) if len(names) > 1 else (8, 5))
    return figures
