"""How well likelihood ratios hold on a corpus of known speakers."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from idiovox.calibration.fitting import LEAST_SPEAKERS, TooFewSpeakersError
from idiovox.calibration.known_pairs import cross_validated, known_pairs, scored_by
from idiovox.display import Displayed
from idiovox.engine.file import SystemLike, chosen, load_system
from idiovox.engine.model import System
from idiovox.engine.provenance import file_hashes, speakers_met
from idiovox.errors import InputError
from idiovox.io.tables.corpus import CorpusLike, as_corpus
from idiovox.names import listed
from idiovox.recording import Entry
from idiovox.runs.parallel import Run
from idiovox.stats.performance import Performance, performance
from idiovox.stats.uncertainty import performance_intervals

_FIGURES = tuple(field.name for field in dataclasses.fields(Performance))[2:]


@dataclass(frozen=True)
class Cell:
    """Pairs of one kind: one speaker or two, and one value of the ``by`` column or two."""

    same_speaker: bool
    same_value: bool
    pairs: int
    median_log10_lr: float | None
    misleading_pct: float | None


@dataclass(frozen=True)
class SpeakerView:
    """The pairs that one speaker is in. A median is None where there are none."""

    speaker: str
    same: int
    same_median_log10_lr: float | None
    different: int
    different_median_log10_lr: float | None
    misleading: int


@dataclass(frozen=True, eq=False)
class Validation(Displayed):
    """``log10_lrs`` and ``same`` have one element for each pair; ``pairs`` holds its two rows of ``entries``.

    Attributes:
        cross_validated: Whether systems were calibrated on the corpus, or ``system`` was tested as it is.
        intervals: 95% intervals from a bootstrap over speakers, by the name of each figure of ``overall``.
        groups: With ``by``, the figures within and across its values.
    """

    system: System
    cross_validated: bool
    entries: tuple[Entry, ...]
    pairs: np.ndarray
    log10_lrs: np.ndarray
    same: np.ndarray
    overall: Performance
    intervals: dict[str, tuple[float, float] | None]
    by: str | None
    cells: tuple[Cell, ...]
    groups: dict[str, Performance]
    speakers: tuple[SpeakerView, ...]
    cautions: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": "cross-validation" if self.cross_validated else "test",
            "population": self.system.population,
            "system": self.system.name,
            "system_sha256": self.system.sha256,
            **dataclasses.asdict(self.overall),
            "intervals": self.intervals,
            "by": self.by,
            "cells": [dataclasses.asdict(cell) for cell in self.cells],
            "groups": {name: dataclasses.asdict(found) for name, found in self.groups.items()},
            "speakers": [dataclasses.asdict(view) for view in self.speakers],
            "cautions": list(self.cautions),
        }

    def __repr__(self) -> str:
        return f"Validation({self.overall})"


def _unmet(entries: list[Entry], system: System) -> tuple[list[Entry], list[str]]:
    met = speakers_met(entries, file_hashes(entries), system.fitted_on)
    if not met:
        return entries, []
    kept = [entry for entry in entries if entry.speaker not in met]
    finding = (
        f"The system was fitted on {len(met):,} of the corpus's speakers or on their recordings "
        f"({listed(sorted(met))})"
    )
    if len({entry.speaker for entry in kept}) < 2:
        raise InputError(f"{finding}, so a test would flatter it. Use other speakers.")
    return kept, [f"{finding}. They were left out."]


def _median(values: np.ndarray) -> float | None:
    return float(np.median(values)) if len(values) else None


def _by_value(
    lrs: np.ndarray, same: np.ndarray, alike: np.ndarray, by: str
) -> tuple[tuple[Cell, ...], dict[str, Performance]]:
    wrong = np.where(same, lrs < 0, lrs > 0)
    masks = {
        (one, value): (same == one) & (alike == value) for one in (True, False) for value in (True, False)
    }
    cells = tuple(
        Cell(
            *kind,
            int(mask.sum()),
            _median(lrs[mask]),
            100 * float(wrong[mask].mean()) if mask.any() else None,
        )
        for kind, mask in masks.items()
    )
    groups = {
        f"same {by}": alike,
        f"different {by}": ~alike,
        f"hardest: one speaker across {by}, two within": same != alike,
    }
    return cells, {
        name: performance(lrs[m], same[m])
        for name, m in groups.items()
        if same[m].any() and not same[m].all()
    }


def _speaker_views(
    lrs: np.ndarray, same: np.ndarray, names: Sequence[str], sides: np.ndarray
) -> tuple[SpeakerView, ...]:
    wrong, views = np.where(same, lrs < 0, lrs > 0), []
    for number, name in enumerate(names):
        own = (sides[0] == number) | (sides[1] == number)
        one, two = lrs[own & same], lrs[own & ~same]
        views.append(SpeakerView(name, len(one), _median(one), len(two), _median(two), int(wrong[own].sum())))
    return tuple(views)


def validate(
    corpus: CorpusLike, *, system: SystemLike = None, by: str | None = None, run: Run | None = None
) -> Validation:
    """Error rates, Cllr and rates of misleading evidence on a corpus.

    Args:
        system: A system to test as it is; ``"default"`` names the one that ships. If neither this nor
            ``IDIOVOX_SYSTEM`` names one, `calibrate` itself is cross-validated: each pair is scored by a system
            calibrated on other speakers of the corpus.
        by: A column, such as ``language``, within and across whose values the figures are also given.
    """
    tested, entries, by = load_system(system), as_corpus(corpus), by and by.strip().lower()
    if by and (blank := next((entry for entry in entries if not entry.cell(by)), None)):
        raise InputError(f"{blank.recording} has no {by}. Give every row of the manifest a '{by}' cell.")
    entries, cautions = _unmet(entries, tested)
    known = known_pairs(entries, tested, by=by, run=run)
    same = known.pairs.same
    if same.all() or not same.any():
        lacking = (
            "speaker with usable recordings from two sessions"
            if not same.any()
            else "two speakers of one sex and language"
        )
        raise InputError(f"The corpus has no {lacking}. A validation needs pairs of both kinds.")
    lrs = None
    if chosen(system) is None:
        try:
            if len({entry.speaker for entry in known.entries}) >= LEAST_SPEAKERS:
                lrs = cross_validated(tested, known, run=run)
        except TooFewSpeakersError:
            pass
        if lrs is None:
            cautions.append(
                "The corpus is too small to cross-validate, so the default system was tested as it is."
            )
    crossed = lrs is not None
    lrs = scored_by(tested, known, np.ones(len(same), bool)) if lrs is None else lrs
    if not (covered := ~np.isnan(lrs)).all():
        cautions.append(
            f"{np.sum(~covered):,} pairs were left out: the system is not calibrated for their bandwidths."
        )
    pairs, lrs, same = (
        np.column_stack([known.pairs.first, known.pairs.second])[covered],
        lrs[covered],
        same[covered],
    )
    if same.all() or not same.any():
        raise InputError("The system is not calibrated for this corpus's bandwidths. Test another one.")
    names, numbers = np.unique([entry.speaker for entry in known.entries], return_inverse=True)
    intervals = performance_intervals(lrs, same, numbers[pairs].T)
    values = np.array([entry.cell(by).casefold() if by else "" for entry in known.entries])
    cells, groups = _by_value(lrs, same, np.equal(*values[pairs].T), by) if by else ((), {})
    return Validation(
        tested,
        crossed,
        tuple(known.entries),
        pairs,
        lrs,
        same,
        performance(lrs, same),
        {name: intervals[name] for name in _FIGURES},
        by,
        cells,
        groups,
        _speaker_views(lrs, same, names.tolist(), numbers[pairs].T),
        (*cautions, *known.cautions),
    )
