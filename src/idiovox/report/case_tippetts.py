"""A case's LRs among those of pairs of known truth."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from idiovox.casework.results import CaseResult, Finding
from idiovox.report.style import INK, styled
from idiovox.report.system_tables import PAIRING_NAMES
from idiovox.report.tippett import draw_tippett

SIZE_IN = (8, 2.7)


@dataclass(frozen=True, eq=False)
class Tippett:
    """The log10 LRs of pairs of known truth, and the case's own."""

    same: np.ndarray
    different: np.ndarray
    marks: list[float]
    caption: str

    def plot(self, *, ax: Axes) -> None:
        draw_tippett(
            self.same, self.different, styled(ax), mark=max(self.marks) if len(self.marks) == 1 else None
        )
        ax.vlines(self.marks, -2, 102, color=INK, linewidth=1.2)
        low, high = ax.get_xlim()
        ax.set_xlim(min(low, min(self.marks) - 0.1), max(high, max(self.marks) + 0.1))


def tippetts(result: CaseResult) -> Iterator[Tippett]:
    """One for each combination of bandwidths that the conclusions have."""
    marks: dict[str, list[Finding]] = {}
    for finding in result.conclusions:
        if finding.log10_lr is not None:
            marks.setdefault(result.pairing(finding), []).append(finding)
    for name, own in marks.items():
        if trials := result.trials(own[0]):
            same, different = trials.log10_lrs[trials.same], trials.log10_lrs[~trials.same]
            found, kind = trials.performance, "pairs under the case's conditions"
        else:
            pairing = result.system.pairings[name]
            same, different = pairing.same_quantiles, pairing.different_quantiles
            found, kind = pairing.performance, "pairs of the system's own calibration"
        caption = (
            f"Tippett plot of {found.same:,} same-speaker and {found.different:,} different-speaker {kind} "
            f"({PAIRING_NAMES[name]}). The LR points the wrong way for {found.same_misleading_pct:.1f}% and "
            f"{found.different_misleading_pct:.1f}% of them, and Cllr is {found.cllr:.2f}. "
            + (f"Black marks {own[0].name}." if len(own) == 1 else "Black marks this case's LRs.")
        )
        yield Tippett(same, different, [finding.log10_lr or 0 for finding in own], caption)
