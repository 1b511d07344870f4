"""What a language study finds."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from idiovox.display import Displayed
from idiovox.stats.roc import relative_power
from idiovox.studies.bands import Band
from idiovox.studies.conditions import Condition, Lead


@dataclass(frozen=True, eq=False)
class Spectra:
    """The recordings of a study, in the corpus's order; ``levels_db`` has shape (recordings, lines)."""

    names: tuple[str, ...]
    speakers: tuple[str, ...]
    languages: tuple[str, ...]
    lines_hz: np.ndarray
    levels_db: np.ndarray


@dataclass(frozen=True)
class RelativePower:
    """The ROC area across two languages over the mean of the areas within each."""

    languages: tuple[str, str]
    index: str
    ratio: float


@dataclass(frozen=True)
class LanguageStudy(Displayed):
    """The paper's results. ``conditions`` holds SDDD and R, and ``classical`` the Euclidean distance."""

    conditions: tuple[Condition, ...]
    classical: tuple[Condition, ...]
    sddd_leads: tuple[Lead, ...]
    bands: tuple[Band, ...]
    spectra: Spectra = field(repr=False, compare=False)
    cautions: tuple[str, ...]
    by: str = "language"
    speech_only: bool = False
    pitch_corrected: bool = False

    @property
    def band_hz(self) -> tuple[float, float]:
        return float(self.spectra.lines_hz[0]), float(self.spectra.lines_hz[-1])

    @property
    def ranking(self) -> tuple[Condition, ...]:
        """SDDD's and R's conditions by falling ROC area."""
        return tuple(sorted(self.conditions, key=lambda condition: -condition.auc))

    @property
    def relative_powers(self) -> tuple[RelativePower, ...]:
        areas = {(*c.languages, c.index): c.auc for c in self.conditions + self.classical}
        return tuple(
            RelativePower((a, b), index, relative_power(area, [areas[a, a, index], areas[b, b, index]]))
            for (a, b, index), area in areas.items()
            if a != b and areas.get((a, a, index)) and areas.get((b, b, index))
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": self.by,
            "recordings": len(self.spectra.names),
            "speakers": len(set(self.spectra.speakers)),
            "band_hz": self.band_hz,
            "speech_only": self.speech_only,
            "pitch_corrected": self.pitch_corrected,
            "conditions": [condition.to_dict() for condition in self.conditions],
            "classical": [condition.to_dict() for condition in self.classical],
            "ranking": [{"languages": c.languages, "index": c.index, "auc": c.auc} for c in self.ranking],
            "relative_power": [asdict(power) for power in self.relative_powers],
            "sddd_lead": [asdict(lead) for lead in self.sddd_leads],
            "bands": [asdict(band) for band in self.bands],
            "cautions": self.cautions,
        }
