"""The heat map of a grouping."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle

from idiovox.report.style import DIFFERENT, FONT_PT, GRID, INK, SAME, Figures, plain, styled
from idiovox.verbs.grouping import Grouping

_MOST_NAMED = 40
_MOST_CELLS = 1000  # along a side; finer than a page can show
_NAME_LENGTH = 28


def plot_groups(grouping: Grouping, *, ax: Axes | None = None) -> Axes:
    """The log10 LR of every pair of recordings, with each group in a frame. Groups are leads, and not evidence."""
    ax, order = styled(ax, (8, 6.5)), grouping.order
    shown, count = order[:: len(order) // _MOST_CELLS + 1], len(order)
    lrs = grouping.log10_lrs[np.ix_(shown, shown)]
    colours = LinearSegmentedColormap.from_list("lr", [DIFFERENT, "white", SAME]).with_extremes(bad=GRID)
    most = max(1, np.nan_to_num(np.abs(lrs)).max())
    image = ax.imshow(
        lrs, cmap=colours, vmin=-most, vmax=most, interpolation="none", extent=(0, count, count, 0)
    )
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.7)
    bar.set_label("log10 LR", size=FONT_PT)
    bar.ax.tick_params(labelsize=FONT_PT)
    sizes = np.array([len(own.members) for own in grouping.groups])
    starts = sizes.cumsum() - sizes
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        ax.add_patch(Rectangle((start, start), size, size, fill=False, color=INK, linewidth=0.9))
    wide = np.flatnonzero(sizes >= count / _MOST_NAMED)
    ticks = starts[wide] + sizes[wide] / 2, [str(number + 1) for number in wide]
    ax.set_xticks(*ticks)
    if count <= _MOST_NAMED:
        names = [plain(grouping.recordings[row].name[-_NAME_LENGTH:]) for row in order]
        ticks = np.arange(count) + 0.5, names
    ax.set_yticks(*ticks)
    ax.set(xlabel="Group")
    ax.grid(False)
    return ax


GROUP_FIGURES: Figures = {"heat-map": (plot_groups, (8, 6.5))}
