"""The two sides' voices, as a phonetician looks at them. Each draws on ``ax``, or on new axes, and returns them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from idiovox.cues.formants import FormantCue
from idiovox.cues.phones import PhonesCue, PhoneSpectra
from idiovox.report.comparison_tables import sides
from idiovox.report.ledger import signed
from idiovox.report.style import DASHED, GREY, GRID, KNOWN, QUESTIONED, legend_above, note, styled
from idiovox.verbs.comparison import Comparison

PHONES_IN_A_ROW = 5

_SIDES: tuple[dict[str, Any], ...] = (
    {"label": "Known", "color": KNOWN, "linewidth": 1.1},
    {"label": "Questioned", "color": QUESTIONED, "linewidth": 1.4, "linestyle": DASHED},
)
_SPREAD = "#D6D6D6"
_PANEL_WIDTH, _PANEL_HEIGHT = 0.92, 0.74  # of a cell; the rest is a gap and the heading
_LEAST_VOICED_FRAMES = 20


def plot_ltas(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Both long-term spectra over the band that they share, each in dB from its own mean."""
    ax, ltas = styled(ax), comparison.ltas
    for levels_db, look in zip((ltas.known_db, ltas.questioned_db), _SIDES, strict=True):
        ax.plot(ltas.frequencies_hz, levels_db, **look)
    ax.set(xlim=ltas.band_hz, xlabel="Frequency (Hz)", ylabel="Level (dB)")
    legend_above(ax)
    return ax


def plot_ltas_difference(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """The questioned long-term spectrum less the known one, under each band's share of SDDD²."""
    ax, ltas = styled(ax), comparison.ltas
    difference_db = ltas.questioned_db - ltas.known_db
    reach_db = 1.1 * max(np.abs(difference_db).max(), 1)
    ax.fill_between(ltas.frequencies_hz, difference_db, color=GREY, linewidth=0)
    ax.vlines([band.low_hz for band in ltas.bands[1:]], -reach_db, 1.4 * reach_db, color=GREY, linewidth=0.5)
    for band in ltas.bands:
        note(ax, (band.low_hz + band.high_hz) / 2, 1.2 * reach_db, f"{band.share:.0%}")
    ax.set(xlim=ltas.band_hz, ylim=(-reach_db, 1.4 * reach_db))
    ax.set(xlabel="Frequency (Hz)", ylabel="Difference (dB)")
    ax.grid(False, axis="x")
    return ax


def phone_spectra(comparison: Comparison, phones: Sequence[str] | None = None) -> list[PhoneSpectra]:
    """Those of these phones that both sides have, in their order; by default the named ones."""
    known, questioned = (side.profile.measurements["phones"] for side in sides(comparison).values())
    model = comparison.system.pairings[comparison.pairing].models["phones"]
    if phones is None:
        phones = [term.part for term in comparison.named_phones]
    shared = [term.part for term in comparison.phone_terms if term.known_tokens and term.questioned_tokens]
    wanted = [ipa for ipa in phones if ipa in shared]
    return PhonesCue().spectra((known, questioned), model, comparison.pairing, wanted)


def plot_phone_spectra(
    comparison: Comparison, *, phones: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """Each named phone's two spectra over the population's mean ± 1 SD. All panels have one scale.

    Args:
        phones: These, in IPA, in place of the named ones.
    """
    spectra = phone_spectra(comparison, phones)
    terms = {term.part: signed(term.log10_lr) for term in comparison.named_phones}
    rows = -(-len(spectra) // PHONES_IN_A_ROW)
    ax = styled(ax, (6.8, 0.6 + 0.9 * rows))
    if not spectra:
        return _empty(ax, "There is no phone to show.")
    hz = spectra[0].frequencies_hz
    curves_db = np.array(
        [
            (p.known_db, p.questioned_db, *(p.population_db + sign * p.population_sd_db for sign in (-1, 1)))
            for p in spectra
        ]
    )
    curves_db -= (curves_db.max((1, 2), keepdims=True) + curves_db.min((1, 2), keepdims=True)) / 2
    reach_db = max(float(curves_db.max()), 10)
    row, column = np.divmod(np.arange(len(spectra)), PHONES_IN_A_ROW)
    across = np.linspace(0, _PANEL_WIDTH, len(hz))  # the bands are evenly spaced in mels
    x, y = column[:, None, None] + across, curves_db * _PANEL_HEIGHT / (2 * reach_db) - row[:, None, None]
    points = np.stack(np.broadcast_arrays(x, y), axis=-1)

    ticks_hz = [tick for tick in (500, 1000, 2000, 4000) if hz[0] < tick < hz[-1]]
    ticks = np.interp(ticks_hz, hz, across)
    rules = np.arange(-(reach_db // 10), reach_db // 10 + 1) * 5 * _PANEL_HEIGHT / reach_db
    grid = [[(0, y), (_PANEL_WIDTH, y)] for y in rules]
    grid += [[(x, -_PANEL_HEIGHT / 2), (x, _PANEL_HEIGHT / 2)] for x in ticks]
    grids = np.array(grid) + np.column_stack([column, -row])[:, None, None]
    ax.plot(*_one_line(grids.reshape(-1, 2, 2)), color=GRID, linewidth=0.5, zorder=0)
    spreads = np.concatenate([points[:, 2], points[:, 3, ::-1]], axis=1)
    ax.add_collection(PolyCollection(list(spreads), facecolor=_SPREAD, linewidth=0))
    for side, look in enumerate(_SIDES):
        ax.plot(*_one_line(points[:, side]), **look | {"linewidth": 0.8 * look["linewidth"]})
    for phone, left, top in zip(spectra, column, _PANEL_HEIGHT / 2 + 0.03 - row, strict=True):
        note(ax, left, top, f"/{phone.ipa}/", ha="left", va="baseline", size=10)
        note(ax, left + _PANEL_WIDTH, top, terms.get(phone.ipa, ""), ha="right", va="baseline", color=GREY)

    labels = [f"{tick / 1000:g}" for tick in ticks_hz] * PHONES_IN_A_ROW
    ax.set_xticks(np.add.outer(np.arange(PHONES_IN_A_ROW), ticks).ravel(), labels)
    ax.set(xlim=(0, PHONES_IN_A_ROW - 1 + _PANEL_WIDTH), ylim=(0.6 - rows, 0.6), yticks=[])
    ax.set(xlabel="Frequency (kHz, mel scale); the horizontal lines are 10 dB apart")
    ax.spines[:].set_visible(False)
    ax.grid(False)
    keys = [*(Line2D([], [], **look) for look in _SIDES), Patch(color=_SPREAD, label="Population ± 1 SD")]
    legend_above(ax, handles=keys)
    return ax


def plot_vowels(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """The median F1 and F2 of each vowel that both sides have twice or more."""
    ax = styled(ax)
    known, questioned = (
        {v.ipa: (v.f2_hz, v.f1_hz) for v in FormantCue().vowels(side.profile.measurements["formants"])}
        for side in sides(comparison).values()
    )
    pairs = {ipa: (known[ipa], questioned[ipa]) for ipa in known if ipa in questioned}
    if not pairs:
        return _empty(ax, "No vowel is heard twice on both sides.")
    points_hz = np.array(list(pairs.values()))
    ax.add_collection(LineCollection(list(points_hz), color=GREY, linewidth=0.6))
    for side, (look, marker, fill) in enumerate(zip(_SIDES, "os", (KNOWN, "white"), strict=True)):
        ax.plot(*points_hz[:, side].T, marker, ms=4, mfc=fill, color=look["color"], label=look["label"])
    step_hz, taken_hz = 0.055 * (np.ptp(points_hz, axis=(0, 1)) + 100), list(points_hz.reshape(-1, 2))
    for ipa, point_hz in zip(pairs, points_hz[:, 0], strict=True):
        around_hz = point_hz + step_hz * np.array([(-1, 0), (1, 0), (0, 1), (0, -1)])
        room = np.linalg.norm((around_hz[:, None] - taken_hz) / step_hz, axis=-1).min(axis=1)
        taken_hz.append(around_hz[room.round(2).argmax()])
        note(ax, taken_hz[-1][0], taken_hz[-1][1], ipa, size=10)
    ax.margins(0.12)
    ax.set(xlim=ax.get_xlim()[::-1], ylim=ax.get_ylim()[::-1], xlabel="F2 (Hz)", ylabel="F1 (Hz)")
    legend_above(ax)
    return ax


def plot_f0(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """How each side's voiced time is spread over F0, in steps of a semitone."""
    ax, tracks_hz = styled(ax), [side.f0_hz for side in sides(comparison).values()]
    if min(map(len, tracks_hz)) < _LEAST_VOICED_FRAMES:
        return _empty(ax, "A side has too little voiced speech.")
    edges_hz = 2 ** np.arange(5, 10.5, 1 / 12)
    for f0_hz, look in zip(tracks_hz, _SIDES, strict=True):
        shares_pct = 100 * np.histogram(f0_hz, edges_hz)[0] / len(f0_hz)
        ax.plot(np.sqrt(edges_hz[1:] * edges_hz[:-1]), shares_pct, **look)
    ends_hz = np.array([np.percentile(f0_hz, (1, 99)) for f0_hz in tracks_hz])
    ax.set(xscale="log", xlabel="F0 (Hz)", ylabel="Voiced time (%)")
    ticks_hz = (50, 70, 100, 150, 200, 300, 400, 600)
    ax.set_xticks(ticks_hz, map(str, ticks_hz))
    ax.minorticks_off()
    ax.set(xlim=(ends_hz.min() / 1.2, ends_hz.max() * 1.2), ylim=(0, None))
    legend_above(ax)
    return ax


def _one_line(lines: np.ndarray) -> np.ndarray:
    """(2, n) x and y of (lines, points, 2), with breaks between the lines. One artist draws faster than many."""
    return np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T


def _empty(ax: Axes, reason: str) -> Axes:
    ax.set_axis_off()
    note(ax, 0.5, 0.5, reason, color=GREY)
    return ax
