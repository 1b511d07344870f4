"""What `evaluate` finds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from idiovox.display import Displayed
from idiovox.stats.roc import Costs
from idiovox.stats.uncertainty import FIGURES, Intervals

SCALES = ("log10", "ln", "none")
RANK_FIGURES = ("eer_pct", "eer_hull_pct", "min_dcf", "cllr_min")
"""Those that hold for scores on any scale."""


@dataclass(frozen=True)
class Figures:
    """``same`` and ``different`` count trials. A figure that they cannot give is not among the ``values``."""

    same: int
    different: int
    values: dict[str, float]
    intervals: Intervals

    def to_dict(self) -> dict[str, Any]:
        values = {name: self.values.get(name) for name in (*RANK_FIGURES, *FIGURES)}
        intervals = {name: self.intervals.get(name) for name in FIGURES}
        return {"same": self.same, "different": self.different, **values, "intervals": intervals}


@dataclass(frozen=True, eq=False)
class EvaluatedSystem:
    """One column of scores.

    Attributes:
        system_sha256: Of the system that made them, if their file says.
        unscored: Trials that were left out for having no score.
        drawn: What the bootstrap drew: ``speakers`` or ``trials``.
        groups: The figures for each value of the ``by`` column.
        log10_lrs: The scored trials; on the scale ``none``, the scores as they came.
    """

    name: str
    column: str | None
    system_sha256: str | None
    scale: str
    unscored: int
    drawn: str
    overall: Figures
    groups: dict[str, Figures]
    log10_lrs: np.ndarray = field(repr=False)
    same: np.ndarray = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        about = {
            name: getattr(self, name) for name in ("column", "system_sha256", "scale", "unscored", "drawn")
        }
        groups = {value: figures.to_dict() for value, figures in self.groups.items()}
        return {"system": self.name, **about, **self.overall.to_dict(), "groups": groups}


@dataclass(frozen=True, eq=False)
class Evaluation(Displayed):
    """Systems side by side. ``eer_pct``, ``min_dcf``, ``cllr`` and ``cllr_min`` are those of the first."""

    systems: tuple[EvaluatedSystem, ...]
    costs: Costs
    by: str | None
    cautions: tuple[str, ...]

    @property
    def eer_pct(self) -> float:
        return self.systems[0].overall.values["eer_pct"]

    @property
    def min_dcf(self) -> float:
        return self.systems[0].overall.values["min_dcf"]

    @property
    def cllr(self) -> float | None:
        return self.systems[0].overall.values.get("cllr")

    @property
    def cllr_min(self) -> float:
        return self.systems[0].overall.values["cllr_min"]

    def to_dict(self) -> dict[str, Any]:
        systems = [system.to_dict() for system in self.systems]
        costs = dict(zip(("p_target", "cost_miss", "cost_false_alarm"), self.costs, strict=True))
        return {**costs, **systems[0], "by": self.by, "systems": systems, "cautions": list(self.cautions)}
