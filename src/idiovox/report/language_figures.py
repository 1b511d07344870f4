"""The figures of a language study. Each draws on ``ax``, or on new axes, and returns them."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from idiovox.report.style import (
    BLUE,
    DASHED,
    GREY,
    INK,
    PALETTE,
    VERMILION,
    Figures,
    legend,
    legend_above,
    plain,
    styled,
)
from idiovox.studies.language_results import LanguageStudy

_DASHES = {"sddd": "-", "r": DASHED}
_LEGEND_ENTRIES = 14  # more would hide the curves


def plot_roc(study: LanguageStudy, *, ax: Axes | None = None) -> Axes:
    """ROC curves of SDDD and R in each comparison condition."""
    ax = styled(ax)
    conditions = dict.fromkeys(condition.languages for condition in study.conditions)
    colours = dict(zip(conditions, cycle(PALETTE)))
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    for c in study.conditions:
        ax.plot(*c.curve, color=colours[c.languages], linestyle=_DASHES[c.index], linewidth=1.2)
    ax.set(xlim=(-0.01, 1), ylim=(0, 1.01), xlabel="False-alarm rate", ylabel="Correct-recognition rate")
    ax.set_aspect("equal")
    keys = [
        Line2D([], [], color=GREY, linestyle=dash, label=index.upper()) for index, dash in _DASHES.items()
    ]
    if len(colours) <= _LEGEND_ENTRIES:
        keys += [
            Line2D([], [], color=colour, label=plain("/".join(pair))) for pair, colour in colours.items()
        ]
    legend(ax, handles=keys, loc="lower right")
    return ax


def plot_distributions(study: LanguageStudy, *, ax: Axes | None = None) -> Axes:
    """Mean, standard deviation (thick) and extremes (thin) of the index in each condition."""
    ax = styled(ax)
    conditions = [c for c in study.conditions if c.index == "sddd"]
    for kind, shift, colour, marker in (("intra", -0.16, BLUE, "o"), ("inter", 0.16, VERMILION, "s")):
        found = [getattr(condition, kind) for condition in conditions]
        mean, sd, low, high = np.array([(d.mean, d.sd or 0, d.min, d.max) for d in found]).T
        y = np.arange(len(found)) + shift
        ax.hlines(y, low, high, color=colour, linewidth=0.8)
        ax.hlines(y, mean - sd, mean + sd, color=colour, linewidth=3)
        ax.plot(mean, y, marker, color=colour, markerfacecolor="white", markersize=5, label=f"{kind}-speaker")
    ax.set_yticks(range(len(conditions)), [plain("/".join(c.languages)) for c in conditions])
    ax.set(ylim=(len(conditions) - 0.5, -0.5), xlabel="SDDD (dB)")
    ax.grid(False, axis="y")
    legend_above(ax)
    return ax


def plot_bands(study: LanguageStudy, *, ax: Axes | None = None) -> Axes:
    """Each frequency band's mean part of SDDD² when the speaker changes, the language, or neither."""
    ax = styled(ax)
    edges_hz = [study.bands[0].low_hz, *(band.high_hz for band in study.bands)]
    for field, label, colour, dash in (
        ("speaker_db2", "other speaker", VERMILION, "-"),
        ("language_db2", plain(f"other {study.by}"), BLUE, DASHED),
        ("repeat_db2", "repetition", INK, ":"),
    ):
        values = [getattr(band, field) for band in study.bands]
        if values[0] is not None:
            ax.stairs(
                values, edges_hz, baseline=None, color=colour, linestyle=dash, linewidth=1.4, label=label
            )
    ax.set(xlim=(0, edges_hz[-1]), xlabel="Frequency (Hz)", ylabel="Part of SDDD² (dB²)")
    ax.set_ylim(bottom=0)
    legend_above(ax)
    return ax


def plot_mean_spectra(study: LanguageStudy, *, ax: Axes | None = None) -> Axes:
    """The mean LTAS of each language, after each recording's level is taken off."""
    ax, data = styled(ax), study.spectra
    centred, languages = data.levels_db - data.levels_db.mean(axis=1, keepdims=True), np.array(data.languages)
    for name, colour in zip(dict.fromkeys(data.languages), cycle(PALETTE)):
        ax.plot(
            data.lines_hz,
            centred[languages == name].mean(axis=0),
            color=colour,
            linewidth=1,
            label=plain(name),
        )
    ax.set(xlim=(0, data.lines_hz[-1]), xlabel="Frequency (Hz)", ylabel="Level (dB re mean)")
    if len(ax.lines) <= _LEGEND_ENTRIES:
        legend(ax, loc="upper right")
    return ax


LANGUAGE_FIGURES: Figures = {
    "roc": (plot_roc, (4.2, 4.2)),
    "distributions": (plot_distributions, (5.2, 3.6)),
    "bands": (plot_bands, (6.4, 3.2)),
    "spectra": (plot_mean_spectra, (6.4, 3.2)),
}
