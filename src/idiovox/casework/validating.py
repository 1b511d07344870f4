"""Calibrates a system for a case's population and conditions, and measures it on speakers whom it has not met."""

import contextlib
import dataclasses
import functools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.calibrating import calibrate
from idiovox.calibration.fitting import LEAST_SPEAKERS, TooFewSpeakersError
from idiovox.calibration.validation import validate
from idiovox.casework.bench import Bench, OnStep
from idiovox.casework.conditions import Conditions, Match, match
from idiovox.casework.matching import matched, sittings, typical
from idiovox.casework.model import SIDES, Population
from idiovox.casework.validation import CaseValidation, Trials
from idiovox.cues.base import PAIRINGS
from idiovox.engine.model import System
from idiovox.engine.provenance import provenance, speakers_met
from idiovox.errors import InputError
from idiovox.io.tables.corpus import read_corpus
from idiovox.recording import Entry
from idiovox.runs.parallel import Run

_FOLDS = (2, 3, 5)  # the fewest that leave enough speakers to calibrate on
_MOST_TESTED = 50  # speakers of a fold
_MOST_CHANNELS = 4
_LONGEST_EXCERPT_S = 18
_SHORTFALL = 0.7


def calibrated_for(
    population: Population,
    base: System,
    known: dict[str, Conditions],
    questioned: dict[str, Conditions],
    bench: Bench,
    run: Run | None,
    on_step: OnStep,
) -> tuple[System, CaseValidation]:
    """The system that should give the case's LRs, and how it did in the conditions of the named exhibits."""
    entries = read_corpus(population.corpus)
    own, exhibits = provenance(entries), known | questioned
    rows = [(e.speaker, e.session, e.columns, e.recording.spans, e.recording.channel) for e in entries]
    key = (base.sha256, population, own.files.tobytes(), repr(rows))
    corpus, share = bench.kept(key, lambda: typical(entries, base))
    matches = {name: match(conditions, corpus) for name, conditions in exhibits.items()}
    sides = {
        side: tuple(matches[name] for name in names)
        for side, names in zip(SIDES, (known, questioned), strict=True)
    }
    words = population.description or f"the speakers of {population.corpus.stem}"
    experiment = _Experiment(entries, speakers_met(entries, own, base.fitted_on), sides, share, on_step)
    system, found = bench.kept((key, *sides.values()), lambda: experiment.run(base, words, run))
    cautions = (*found.cautions, *_shortfalls(exhibits, sides, corpus, found.reached))
    return system, dataclasses.replace(found, matches=matches, cautions=cautions)


@dataclass(frozen=True)
class _Experiment:
    entries: Sequence[Entry]
    met: set[str]
    sides: dict[str, tuple[Match, ...]]
    speech_share: float
    on_step: OnStep

    @functools.cached_property
    def speakers(self) -> dict[str, list[list[Entry]]]:
        """Those who can be tested, in an order that gives each fold speakers of every kind."""
        found = {name: own for name, own in sittings(self.entries).items() if name not in self.met}
        kinds = {
            name: (len(own) < 2, own[0][0].cell("sex"), own[0][0].cell("language"))
            for name, own in found.items()
        }
        return {name: found[name] for name in sorted(found, key=lambda name: (kinds[name], name))}

    def run(self, base: System, population: str, run: Run | None) -> tuple[System, CaseValidation]:
        if sum(len(own) > 1 for own in self.speakers.values()) < 2:
            raise InputError(
                "The population has fewer than two speakers who were recorded twice and whom the system has not "
                "been fitted on.",
                "Give a corpus of 20 such speakers or more, or remove [population].",
            )
        every = [one for side in self.sides.values() for one in side]
        with _with_cache(run or Run()) as cached:
            fit = functools.partial(
                calibrate,
                system=base,
                population=population,
                channels=[
                    found for found, _ in Counter(one.channel for one in every).most_common(_MOST_CHANNELS)
                ],
                duration_s=min(min(one.speech_s for one in every) / self.speech_share, _LONGEST_EXCERPT_S),
                run=cached,
            )
            if folds := self._folds(fit):
                return fit(self.entries), self._tested(folds, run)
        return base, self._tested([(list(self.speakers), base)], run)

    def _folds(self, fit: Callable[[Sequence[Entry]], System]) -> list[tuple[list[str], System]]:
        """Each fold's speakers, and a system calibrated without them; nothing if the corpus is too small."""
        names = list(self.speakers)
        for count in _FOLDS:
            folds = [names[start::count] for start in range(count)]
            if len(names) - len(folds[0]) >= LEAST_SPEAKERS:
                self.on_step("Calibrating on the population")
                with contextlib.suppress(TooFewSpeakersError):
                    return [(fold, fit([e for e in self.entries if e.speaker not in fold])) for fold in folds]
        return []

    def _tested(self, folds: Sequence[tuple[list[str], System]], run: Run | None) -> CaseValidation:
        self.on_step("Validating under the case's conditions")
        rows, cautions, reached = [], list(self._cautions(len(folds) > 1)), {}
        for names, system in folds:
            tested = _spread([self.speakers[name] for name in names])
            made = matched(tested, dict(self.sides), self.speech_share)
            reached = reached or {
                s: typical([e for e in made if e.cell("side") == s], system)[0] for s in SIDES
            }
            found = validate(made, system=system, run=run)
            cautions += found.cautions
            for pair, log10_lr in zip(found.pairs, found.log10_lrs, strict=True):
                one, other = (found.entries[row] for row in pair)
                if one.cell("side") != other.cell("side"):
                    pairing = PAIRINGS[sum(entry.cell("band") == "narrow" for entry in (one, other))]
                    rows.append((log10_lr, one.speaker, other.speaker, pairing))
        lrs, first, second, pairings = (np.array([row[column] for row in rows]) for column in range(4))
        if not (overall := Trials.of(lrs, first, second)):
            raise InputError(
                "Under the case's conditions the population gives no same-speaker pairs, or no others.",
                "Give a corpus of longer or clearer recordings, or remove [population].",
            )
        parts = {name: Trials.of(*(x[pairings == name] for x in (lrs, first, second))) for name in PAIRINGS}
        return CaseValidation(
            len(folds) if len(folds) > 1 else 0,
            len({*first, *second}),
            overall,
            {name: trials for name, trials in parts.items() if trials},
            {},
            reached,
            tuple(dict.fromkeys(cautions)),
        )

    def _cautions(self, calibrated: bool) -> Iterator[str]:
        if not calibrated:
            yield (
                "The population is too small both to calibrate and to validate on, so the system was tested and "
                "used as it is. That takes about 20 speakers who were each recorded twice."
            )
        if self.met:
            yield f"The system was fitted on {len(self.met):,} of the population's speakers, who were not tested."
        if any(entry.session is None for entry in self.entries):
            yield "The population's sessions are not given. Two files from one sitting flatter the validation."


def _spread(speakers: list[list[list[Entry]]]) -> list[list[list[Entry]]]:
    """As many as are tested: from across those who were recorded twice, then others."""
    twice = [own for own in speakers if len(own) > 1]
    places = np.unique(np.linspace(0, len(twice) - 1, min(len(twice), _MOST_TESTED)).round().astype(int))
    return [*(twice[place] for place in places), *(own for own in speakers if len(own) < 2)][:_MOST_TESTED]


@contextlib.contextmanager
def _with_cache(run: Run) -> Iterator[Run]:
    """The folds share their speakers' profiles, through a private folder that is deleted if the user named none."""
    with tempfile.TemporaryDirectory(prefix="idiovox-") as folder:
        yield dataclasses.replace(run, cache=run.cache or folder)


def _shortfalls(
    exhibits: dict[str, Conditions],
    sides: dict[str, tuple[Match, ...]],
    corpus: Conditions,
    reached: dict[str, Conditions],
) -> Iterator[str]:
    """Where the corpus could not be made like the exhibits."""
    for name, own in exhibits.items():
        if own.lacks_encoder:
            yield f"{name}: Its codec, {own.codec}, has no encoder here, so the validation could not match it."
        if corpus.narrow and not own.narrow:
            yield f"{name}: It is wideband, but the population is narrowband."
    for side, own_matches in sides.items():
        if reached[side].speech_s < _SHORTFALL * np.median([one.speech_s for one in own_matches]):
            yield f"The population's recordings are shorter than the {side} exhibits."
