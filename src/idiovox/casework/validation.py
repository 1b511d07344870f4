"""How a system did under a case's conditions."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from idiovox.casework.conditions import Match
from idiovox.stats.bootstrap import bootstrap, interval
from idiovox.stats.performance import Performance, performance

_DRAWS = 200


class Quality(NamedTuple):
    speech_s: float
    bandwidth_hz: float
    snr_db: float


@dataclass(frozen=True, eq=False)
class Trials:
    """Pairs of known truth. ``cllr_interval`` is 95%, from a bootstrap over speakers."""

    log10_lrs: np.ndarray
    same: np.ndarray
    performance: Performance
    cllr_interval: tuple[float, float] | None

    @classmethod
    def of(cls, log10_lrs: np.ndarray, first: np.ndarray, second: np.ndarray) -> Self | None:
        """From each pair's LR and its two speakers; None unless there are pairs of both kinds."""
        if (same := first == second).all() or not same.any():
            return None
        draws = bootstrap(
            lambda weights: performance(log10_lrs, same, weights).cllr, first, second, draws=_DRAWS
        )
        return cls(log10_lrs, same, performance(log10_lrs, same), interval(draws))

    @property
    def reach(self) -> tuple[float, float]:
        """The strongest log10 LRs that pointed the right way: for different speakers, and for one."""
        lrs = self.log10_lrs
        return float(lrs[~self.same].min(initial=0)), float(lrs[self.same].max(initial=0))

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self.performance) | {
            "cllr_interval": self.cllr_interval,
            "reach": self.reach,
        }


@dataclass(frozen=True, eq=False)
class CaseValidation:
    """Each pair has one recording like a known exhibit and one like a questioned exhibit.

    Attributes:
        folds: Each of these parts of the corpus was scored by a system calibrated on the others. 0 if the corpus
            was too small for that, so that the system was tested, and used, as it is.
        pairings: The pairs of ``overall`` by their bandwidths: ``wide``, ``mixed`` or ``narrow``.
        matches: What was done to the corpus's speech for each exhibit.
        reached: By side, the median quality of the recordings that this gave.
    """

    folds: int
    speakers: int
    overall: Trials
    pairings: dict[str, Trials]
    matches: dict[str, Match]
    reached: dict[str, Quality]
    cautions: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": "cross-validation" if self.folds else "test",
            "folds": self.folds,
            "speakers": self.speakers,
            **self.overall.to_dict(),
            "pairings": {name: trials.to_dict() for name, trials in self.pairings.items()},
            "simulated": [
                {"exhibit": name, "speech_s": one.speech_s, "channel": str(one.channel)}
                for name, one in self.matches.items()
            ],
            "reached": {side: found._asdict() for side, found in self.reached.items()},
        }
