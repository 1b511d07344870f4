"""What a phoneme study finds."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from idiovox.display import Displayed
from idiovox.engine.model import System
from idiovox.stats.identification import Decisions
from idiovox.stats.separation import Distribution
from idiovox.studies.tokens import Token

TOTAL = "total"
RUN_LENGTHS = (1, 2, 3, 5, 7, 10, 15, 20, 30)


class Method(NamedTuple):
    spectrum: str
    scale: str
    context: str
    matching: str


@dataclass(frozen=True)
class Row:
    """One group of tests (a phone, a class or `TOTAL`) under one method. ``intra.n`` counts the tests.

    Attributes:
        id_pct: Tests that are strictly nearest to their own speaker.
        chance_pct: What guessing would give among the speakers that each test met.
        beaten_pct: Rivals that lie farther than the own speaker; chance is 50% however many there are.
        n95, n_margin: Tokens needed at 95% and at the study's margin.
    """

    group: str
    method: Method
    intra: Distribution
    inter: Distribution
    sigma_m: float | None
    f_ratio: float | None
    id_pct: float
    chance_pct: float
    beaten_pct: float
    n95: int | None
    n_margin: int | None

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"group": fields.pop("group"), **fields.pop("method")._asdict(), **fields}


@dataclass(frozen=True)
class Point:
    """Identification from the mean of so many tokens, over so many separate runs."""

    tokens: int
    runs: int
    id_pct: float


@dataclass(frozen=True)
class Accumulation:
    """What several tokens give, with explicit matching, on the tests that met every speaker."""

    method: Method
    curve: tuple[Point, ...]
    decisions: Decisions

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return {**fields.pop("method")._asdict(), **fields}


class Outcomes(NamedTuple):
    """One value per test: its token's number, its distances in dB, and how many rivals it met."""

    token: np.ndarray
    intra: np.ndarray
    nearest_inter: np.ndarray
    mean_inter: np.ndarray
    rivals: np.ndarray


@dataclass(frozen=True)
class PhonemeStudy(Displayed):
    """The paper's results. ``sources`` counts the recordings by where their phones came from.

    ``system`` is the one whose labeller found phones; None if all came from the corpus's labels.
    """

    rows: tuple[Row, ...]
    accumulations: tuple[Accumulation, ...]
    distance: str
    margin_pct: float
    sources: Mapping[str, int]
    cautions: tuple[str, ...]
    tokens: tuple[Token, ...] = field(repr=False, compare=False)
    outcomes: Mapping[Method, Outcomes] = field(repr=False, compare=False)
    system: System | None = None

    @property
    def speakers(self) -> int:
        return len({token.speaker for token in self.tokens})

    @property
    def headline(self) -> Method:
        """The method of Tables 2 and 3: the last spectrum, with the first of the other choices."""
        methods = list(self.outcomes)
        return methods[0]._replace(spectrum=methods[-1].spectrum)

    def select(self, **choices: str) -> dict[str, Row]:
        """The rows of one method by group: that of `headline`, with any fields of `Method` changed."""
        method = self.headline._replace(**choices)
        return {row.group: row for row in self.rows if row.method == method}

    def to_dict(self) -> dict[str, Any]:
        return {
            "speakers": self.speakers,
            "tokens": len(self.tokens),
            "sources": dict(self.sources),
            "system": self.system and self.system.name,
            "distance": self.distance,
            "margin_pct": self.margin_pct,
            "rows": [row.to_dict() for row in self.rows],
            "accumulation": [accumulation.to_dict() for accumulation in self.accumulations],
            "cautions": self.cautions,
        }
