"""The look of every figure. Each figure is styled by itself, so Matplotlib's settings stay the user's."""

import base64
import io
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiovox.io.atomic import replacing

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY, GRID = "#222222", "#767676", "#E4E4E4"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
SAME, DIFFERENT = BLUE, VERMILION
KNOWN, QUESTIONED = INK, GREEN  # apart from the two above, since a side is not a proposition
DASHED: Any = (0, (3, 1.5))
FONT = "DejaVu Sans"  # comes with Matplotlib and covers the IPA
FONT_PT = 9
SIZE_IN = (6.4, 3.6)

Figures = dict[str, tuple[Callable[..., Axes], tuple[float, float]]]
"""Under each file name: the function, whose docstring serves as a caption, and a size in inches."""

_SAVING = threading.Lock()  # Matplotlib reads the options below from its global settings alone
_SAVE_OPTIONS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "path", "svg.hashsalt": "idiovox"}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def new_figure(size_in: tuple[float, float] = SIZE_IN) -> Figure:
    """A figure that pyplot does not track: it needs no display and no closing."""
    return Figure(figsize=size_in, layout="constrained")


def styled(ax: Axes | None = None, size_in: tuple[float, float] = SIZE_IN) -> Axes:
    """The given axes, or new pyplot axes of that size, in the house style."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size_in, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=FONT_PT, labelfontfamily=FONT, length=3)
    for text in (ax.xaxis.label, ax.yaxis.label):
        text.set(fontsize=FONT_PT, fontfamily=FONT)
    ax.grid(color=GRID, linewidth=0.6)
    ax.set_axisbelow(True)
    return ax


def legend(ax: Axes, *entries: Any, **options: Any) -> None:
    """A legend in the house style; the arguments are those of `Axes.legend`."""
    ax.legend(*entries, frameon=False, prop={"family": FONT, "size": FONT_PT - 1}, **options)


def legend_above(ax: Axes, **options: Any) -> None:
    """A legend in one row over the axes, where it hides nothing."""
    legend(ax, loc="lower left", bbox_to_anchor=(0, 1), ncols=5, borderaxespad=0.2, **options)


def note(ax: Axes, x: float, y: float, text: str, **options: Any) -> None:
    """A label inside the axes, centred on the point unless the options of `Axes.text` say otherwise."""
    look: dict[str, Any] = {"family": FONT, "size": FONT_PT - 1, "color": INK, "ha": "center", "va": "center"}
    ax.text(x, y, text, **(look | options))


def plain(text: str) -> str:
    """Users' text as a label: never read as a formula, nor hidden for its leading underscore."""
    text = text.replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def figure_bytes(figure: Figure, kind: str = "svg") -> bytes:
    """The figure as ``svg``, ``pdf`` or ``png``. The same figure gives the same bytes."""
    stream = io.BytesIO()
    if engine := figure.get_layout_engine():  # left to savefig, the layout costs a second whole drawing
        engine.execute(figure)
        figure.set_layout_engine(None)
    with _SAVING, matplotlib.rc_context(_SAVE_OPTIONS):
        figure.savefig(stream, format=kind, dpi=200, metadata=_NO_DATE.get(kind))
    return stream.getvalue()


def write_figures(result: object, figures: Figures, folder: Path, kind: str) -> None:
    for name, (plot, size_in) in figures.items():
        figure = new_figure(size_in)
        plot(result, ax=figure.add_subplot())
        with replacing(folder / f"{name}.{kind}") as temporary:
            temporary.write_bytes(figure_bytes(figure, kind))


def figure_with_margins(
    size_in: tuple[float, float], *, left_in: float, top_in: float, bottom_in: float
) -> Figure:
    """For labels of known size. Measuring them, as `new_figure` does, takes a third of a figure's time."""
    figure = Figure(figsize=size_in, layout="none")  # type: ignore[arg-type]
    width_in, height_in = size_in
    figure.subplots_adjust(
        left_in / width_in, bottom_in / height_in, 1 - 0.2 / width_in, 1 - top_in / height_in, hspace=0.05
    )
    return figure


def figure_uri(result: object, plots: Sequence[Callable[..., object]], figure: Figure) -> str:
    """An SVG image's ``data:`` address. Each ``plot(result, ax=...)`` draws below the last, on one x axis."""
    column = figure.subplots(
        len(plots), sharex=True, squeeze=False, height_ratios=[1.6, *[1] * len(plots[1:])]
    )
    for plot, (ax,) in zip(plots, column, strict=True):
        plot(result, ax=ax)
        ax.label_outer()
    return "data:image/svg+xml;base64," + base64.b64encode(figure_bytes(figure)).decode()
