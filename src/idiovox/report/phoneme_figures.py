"""The figures of a phoneme study. Each draws on ``ax``, or on new axes, and returns them."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from idiovox.report.phoneme_tables import SUMMARY_GROUPS, choices, described, headline_accumulations
from idiovox.report.style import GREY, PALETTE, Figures, legend_above, styled
from idiovox.studies.phoneme_results import RUN_LENGTHS, PhonemeStudy

_MARKERS = "os^D"
_PHONES_DRAWN = 30
_FEWEST = 5  # tests or runs; a percentage of fewer is not worth a point


def plot_representations(study: PhonemeStudy, *, ax: Axes | None = None) -> Axes:
    """σ_m of each phone class with each kind of spectrum."""
    return _bars(study, "spectrum", described(study, "scale", "context"), styled(ax))


def plot_contexts(study: PhonemeStudy, *, ax: Axes | None = None) -> Axes:
    """σ_m of each phone class with each way of taking the context into account."""
    return _bars(study, "context", described(study, "spectrum", "scale"), styled(ax))


def plot_phones(study: PhonemeStudy, *, ax: Axes | None = None) -> Axes:
    """Identification from one token for the most tested phones, with the number of tests under each."""
    ax, rows = styled(ax), study.select()
    phones = [group for group in rows if group not in SUMMARY_GROUPS]
    phones = [ipa for ipa in phones if rows[ipa].intra.n >= _FEWEST] or phones
    frequent = sorted(phones, key=lambda ipa: -rows[ipa].intra.n)[:_PHONES_DRAWN]
    phones = [ipa for ipa in phones if ipa in frequent]
    x = np.arange(len(phones))
    found = {m: [study.select(matching=m)[ipa].id_pct for ipa in phones] for m in choices(study, "matching")}
    ax.vlines(
        x, np.min([*found.values()], axis=0), np.max([*found.values()], axis=0), color=GREY, linewidth=0.8
    )
    for (matching, values), colour, marker, fill in zip(
        found.items(), PALETTE, _MARKERS, ("full", "none"), strict=False
    ):
        ax.plot(
            x, values, marker, color=colour, fillstyle=fill, markersize=5.5, label=matching, clip_on=False
        )
    ax.plot(x, [rows[ipa].chance_pct for ipa in phones], "_", color=GREY, markersize=8, label="chance")
    ax.set_xticks(x, phones)
    counts = ax.secondary_xaxis(-0.08)
    counts.set_xticks(x, [str(rows[ipa].intra.n) for ipa in phones], color=GREY, fontsize=6)
    counts.tick_params(length=0)
    counts.spines["bottom"].set_visible(False)
    ax.set(ylim=(0, 100), xlim=(-0.6, len(phones) - 0.4), ylabel="Identified from one token (%)")
    ax.grid(False, axis="x")
    legend_above(ax)
    return ax


def plot_accumulation(study: PhonemeStudy, *, ax: Axes | None = None) -> Axes:
    """Identification among all the speakers against the number of tokens, in each context mode."""
    ax = styled(ax)
    curves = {found.method.context: found.curve for found in headline_accumulations(study)}
    for context, colour, marker in zip(choices(study, "context"), PALETTE, _MARKERS, strict=False):
        if points := [(p.tokens, p.id_pct) for p in curves.get(context, ()) if p.runs >= _FEWEST]:
            ax.plot(
                *np.transpose(points), marker=marker, color=colour, markersize=4, label=context, clip_on=False
            )
    ax.axhline(100 / study.speakers, color=GREY, linestyle=":", linewidth=1, label="chance")
    ax.set(
        xscale="log",
        xlim=(0.9, 1.1 * RUN_LENGTHS[-1]),
        ylim=(0, 100),
        xlabel="Tokens",
        ylabel="Identified (%)",
    )
    ax.set_xticks(RUN_LENGTHS, map(str, RUN_LENGTHS))
    ax.minorticks_off()
    legend_above(ax)
    return ax


def _bars(study: PhonemeStudy, field: str, method: str, ax: Axes) -> Axes:
    series = {name: study.select(**{field: name}) for name in choices(study, field)}
    groups = [group for group in SUMMARY_GROUPS if any(group in rows for rows in series.values())]
    width = 0.8 / len(series)
    for place, ((name, rows), colour) in enumerate(zip(series.items(), cycle(PALETTE))):
        heights = np.array([rows[group].sigma_m if group in rows else None for group in groups], float)
        ax.bar(
            np.arange(len(groups)) - 0.4 + (place + 0.5) * width,
            heights,
            0.92 * width,
            color=colour,
            label=name,
        )
    ax.set_xticks(range(len(groups)), groups)
    ax.set_ylabel(rf"$\sigma_m$ (dB; {method})")
    ax.grid(False, axis="x")
    legend_above(ax)
    return ax


PHONEME_FIGURES: Figures = {
    "representations": (plot_representations, (6.4, 3.2)),
    "contexts": (plot_contexts, (6.4, 3.2)),
    "phones": (plot_phones, (7.0, 3.4)),
    "accumulation": (plot_accumulation, (5.2, 3.4)),
}
