"""What working a case found."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from idiovox.casework.conditions import Conditions
from idiovox.casework.model import SIDES, Case
from idiovox.casework.validation import CaseValidation, Trials
from idiovox.display import Displayed
from idiovox.engine.explaining import pairing_of
from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.verbs.comparing import Comparison, Side, compare_sides
from idiovox.verbs.inspecting import Inspection

Names = tuple[str, ...]

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Finding:
    """Some known exhibits against some questioned ones. The figures are None if there is a ``refusal``."""

    known: Names
    questioned: Names
    log10_lr: float | None = None
    unbounded_log10_lr: float | None = None
    cautions: tuple[str, ...] = ()
    refusal: InputError | None = None

    @property
    def name(self) -> str:
        return f"{' + '.join(self.known)} against {' + '.join(self.questioned)}"

    @property
    def bounded(self) -> bool:
        """Whether the LR is held at the limit of what the calibration supports."""
        return self.log10_lr != self.unbounded_log10_lr

    def to_dict(self) -> dict[str, Any]:
        return {
            "known": list(self.known),
            "questioned": list(self.questioned),
            "log10_lr": self.log10_lr,
            "unbounded_log10_lr": self.unbounded_log10_lr,
            "cautions": list(self.cautions),
            "error": self.refusal and self.refusal.finding,
        }


@dataclass(frozen=True)
class Agreement:
    """Two exhibits that are said to be one person. ``vouched`` is whether the examiner vouches for both."""

    first: str
    second: str
    log10_lr: float | None
    unbounded_log10_lr: float | None
    agrees: bool
    vouched: bool

    @property
    def bars_pooling(self) -> bool:
        return not (self.agrees or self.vouched)


@dataclass(frozen=True, eq=False)
class CaseResult(Displayed):
    """Made by `work_case`. Exhibits are called by their names.

    Attributes:
        system: The one that gave the LRs; calibrated for this case if ``validation`` says so.
        pairs: Every known exhibit against every questioned one.
        pooled: Each known speaker against each questioned one, where either has several exhibits.
        conclusions: One finding for each two speakers; all of ``pairs`` if nothing may be pooled.
        sides: Each exhibit, and each pool, as it was compared.
        digests: The SHA-256 of each exhibit's files, by their roles.
        refusals: Why an exhibit gave no LR.
    """

    case: Case
    system: System
    pairs: tuple[Finding, ...]
    pooled: tuple[Finding, ...]
    conclusions: tuple[Finding, ...]
    consistency: tuple[Agreement, ...]
    sides: dict[Names, Side]
    inspections: dict[str, Inspection]
    digests: dict[str, dict[str, str]]
    conditions: dict[str, Conditions]
    refusals: dict[str, InputError]
    validation: CaseValidation | None
    cautions: tuple[str, ...]

    def comparison(self, finding: Finding) -> Comparison:
        """A finding with its reasons, as `compare` gives it."""
        if finding.refusal:
            raise finding.refusal
        return compare_sides(self.sides[finding.known], self.sides[finding.questioned], self.system)

    def pairing(self, finding: Finding) -> str:
        """``wide``, ``mixed`` or ``narrow``, for a finding that has an LR."""
        known, questioned = self.sides[finding.known], self.sides[finding.questioned]
        return pairing_of(known.profile, questioned.profile, self.system)[0]

    def trials(self, finding: Finding) -> Trials | None:
        """The validation's pairs that have a finding's bandwidths."""
        if not self.validation or finding.refusal:
            return None
        return self.validation.pairings.get(self.pairing(finding))

    def doubt(self, finding: Finding) -> str:
        """Why the case's validation does not support a finding's LR; empty if it does, or if there is none."""
        if not self.validation or finding.log10_lr is None:
            return ""
        if not (trials := self.trials(finding)):
            return "Do not rely on this LR: the validation has no pairs of these bandwidths."
        if trials.performance.cllr >= 1:
            return "Do not rely on this LR: under these conditions the system did no better than giving no answer."
        if not trials.reach[0] - _ROUNDING <= finding.log10_lr <= trials.reach[1] + _ROUNDING:
            return "Do not rely on the size of this LR: it is stronger than any that the validation gave rightly."
        return ""

    def to_dict(self) -> dict[str, Any]:
        case = self.case
        return {
            "title": case.title,
            "reference": case.reference,
            "propositions": dataclasses.asdict(case.propositions),
            "population": self.system.population,
            "system": self.system.name,
            "system_sha256": self.system.sha256,
            "pairs": [
                pair.to_dict() | {"known": pair.known[0], "questioned": pair.questioned[0]}
                for pair in self.pairs
            ],
            "pooled": [finding.to_dict() for finding in self.pooled],
            "consistency": [dataclasses.asdict(agreement) for agreement in self.consistency],
            "exhibits": [
                self._exhibit(side, exhibit.name) for side in SIDES for exhibit in getattr(case, side)
            ],
            "validation": self.validation and self.validation.to_dict(),
            "cautions": list(self.cautions),
        }

    def _exhibit(self, side: str, name: str) -> dict[str, Any]:
        if name in self.refusals:
            figures: dict[str, Any] = {"error": self.refusals[name].finding}
        else:
            figures = self.inspections[name].summary() | {"error": None}
        return figures | {"name": name, "side": side, "sha256": self.digests[name]["audio"]}

    def __repr__(self) -> str:
        return f"CaseResult({self.case.title!r}, {len(self.pairs)} pairs, {len(self.pooled)} pooled)"
