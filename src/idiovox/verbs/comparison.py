"""What a comparison gives: the likelihood ratio, its reasons, and the two sides as they were measured."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from idiovox.cues.base import Description, Measurement
from idiovox.cues.ltas import LtasComparison
from idiovox.cues.segments import PhoneFigure
from idiovox.display import Displayed
from idiovox.engine import verbal
from idiovox.engine.explaining import Contribution, Pieces, phone_totals
from idiovox.engine.model import Profile, System
from idiovox.engine.resampling import Term
from idiovox.intervals import Phone
from idiovox.phones.inventory import UNITS, nearest_unit
from idiovox.verbs.inspecting import Inspection


@dataclass(frozen=True, eq=False)
class Side:
    """One speaker's recordings, and their pooled profile.

    Attributes:
        f0_hz: The F0 of every voiced 10 ms.
        pieces: What the intervals are drawn from.
        segments: What the phones' figures are read from.
        vouched: The recordings disagree, and were pooled on the user's word.
    """

    recordings: tuple[Inspection, ...]
    profile: Profile
    f0_hz: np.ndarray
    pieces: Pieces
    segments: Measurement
    vouched: bool = False

    def tokens(self, ipa: str) -> list[list[Phone]]:
        """For each recording, the tokens that count as this phone, to listen to."""
        return [[p for p in found.phones if nearest_unit(p.ipa) == ipa] for found in self.recordings]

    @property
    def token_counts(self) -> Counter[str]:
        return Counter(nearest_unit(p.ipa) or p.ipa for found in self.recordings for p in found.phones)


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    """``unbounded_log10_lr`` is ``offset`` plus the contributions; ``log10_lr`` is that within the bounds.

    The contributions add up to what the classes and `unsplit` do. The classes add up to what the phones do,
    which is `named_phones` and the `remainder`.

    Attributes:
        offset: What the calibration adds for the pair's conditions.
        phone_terms: From most for to most against the same speaker.
        phone_figures: Each phone's formants, duration and spectral centre. They have no weight.
        pairing: ``wide``, ``mixed`` or ``narrow``: which of the system's calibrations applies.
        descriptions: Figures of every cue, also of those without weight.
    """

    log10_lr: float
    unbounded_log10_lr: float
    offset: float
    contributions: tuple[Contribution, ...]
    class_terms: tuple[Term, ...]
    phone_terms: tuple[Term, ...]
    phone_figures: tuple[PhoneFigure, ...]
    ltas: LtasComparison
    cautions: tuple[str, ...]
    descriptions: tuple[Description, ...]
    pairing: str
    known: Side
    questioned: Side
    system: System

    @property
    def bounded(self) -> bool:
        """Whether the LR is held at one of its bounds."""
        return abs(self.unbounded_log10_lr) > abs(self.log10_lr)

    @property
    def sentence(self) -> str:
        return verbal.sentence(self.log10_lr, bounded=self.bounded)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.system.pairings[self.pairing].bounds

    @property
    def by_cue(self) -> dict[str, float]:
        return {cue: sum(c.log10_lr for c in self.contributions if c.cue == cue) for cue in self.system.cues}

    @property
    def by_class(self) -> dict[str, float]:
        return {term.part: term.log10_lr for term in self.class_terms}

    @property
    def by_phone(self) -> dict[str, float]:
        return phone_totals(self.contributions)

    @property
    def named_phones(self) -> tuple[Term, ...]:
        """The phones whose interval excludes 0, led by the strongest in the direction of the LR."""
        named = tuple(term for term in self.phone_terms if term.named)
        return named if self.log10_lr >= 0 else named[::-1]

    @property
    def remainder(self) -> float:
        """The log10 LR of all the phones that are not named."""
        return sum((term.log10_lr for term in self.phone_terms if not term.named), 0.0)

    @property
    def unsplit(self) -> dict[str, float]:
        """For each cue that has any, the log10 LR that belongs to no phone."""
        others = [term for term in self.contributions if term.part not in UNITS]
        return {term.cue: sum(c.log10_lr for c in others if c.cue == term.cue) for term in others}

    def to_dict(self) -> dict[str, Any]:
        ltas = self.ltas
        return {
            "log10_lr": self.log10_lr,
            "unbounded_log10_lr": self.unbounded_log10_lr,
            "bounds": list(self.bounds),
            "bounded": self.bounded,
            "sentence": self.sentence,
            "scale": verbal.SCALE,
            "population": self.system.population,
            "system": self.system.name,
            "system_sha256": self.system.sha256,
            "pairing": self.pairing,
            "offset": self.offset,
            "cues": self.by_cue,
            "by_class": [term.to_dict() for term in self.class_terms],
            "by_phone": [term.to_dict() for term in self.phone_terms],
            "remainder": self.remainder,
            "unsplit": self.unsplit,
            "contributions": [dataclasses.asdict(term) for term in self.contributions],
            "ltas": {
                "sddd_db": ltas.sddd_db,
                "r": ltas.r,
                "band_hz": list(ltas.band_hz),
                "bands": [dataclasses.asdict(band) for band in ltas.bands],
            },
            "phone_figures": [dataclasses.asdict(figure) for figure in self.phone_figures],
            "descriptions": [dataclasses.asdict(figure) for figure in self.descriptions],
            "known": [found.summary() for found in self.known.recordings],
            "questioned": [found.summary() for found in self.questioned.recordings],
            "cautions": list(self.cautions),
        }

    def __repr__(self) -> str:
        return f"Comparison(log10_lr={self.log10_lr:.2f}: {self.sentence})"
