"""Calibrates a system for a case's population and conditions, and measures it on speakers whom it has not met."""

import contextlib
import dataclasses
import functools
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.calibrating import calibrate
from idiovox.calibration.fitting import LEAST_SPEAKERS, TooFewSpeakersError
from idiovox.casework.bench import Bench, OnStep
from idiovox.casework.conditions import Conditions, Match, match
from idiovox.casework.matching import sittings, typical
from idiovox.casework.model import SIDES, Population
from idiovox.casework.trying import Sitting, tried
from idiovox.casework.validation import CaseValidation, Quality, Trials
from idiovox.cues.base import PAIRINGS
from idiovox.engine.model import System
from idiovox.engine.provenance import file_hashes, short, speakers_met
from idiovox.errors import InputError
from idiovox.io.tables.corpus import read_corpus
from idiovox.names import listed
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
    digests: Collection[str],
    bench: Bench,
    run: Run | None,
    on_step: OnStep,
) -> tuple[System, CaseValidation]:
    """The system that should give the case's LRs, and how it did in the conditions of the named exhibits.

    Args:
        digests: The exhibits' SHA-256s. A speaker who has such a file is a party to the case, and is left out.
    """
    entries = read_corpus(population.corpus)
    own, exhibits = file_hashes(entries), known | questioned
    parties = sorted({e.speaker for e in itertools.compress(entries, np.isin(own, short(digests)))})
    if not any(kept := [entry.speaker not in parties for entry in entries]):
        raise InputError("Each of the population's speakers has an exhibit's file.", "Give other speakers.")
    entries, own = list(itertools.compress(entries, kept)), own[kept]
    rows = [(e.speaker, e.session, e.columns, e.recording.spans, e.recording.channel) for e in entries]
    key = (base.sha256, population, own.tobytes(), repr(rows))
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
    if parties:
        cautions += (f"Left out of the population, for having an exhibit's file: {listed(parties)}.",)
    return system, dataclasses.replace(found, matches=matches, cautions=cautions)


@dataclass(frozen=True)
class _Experiment:
    entries: Sequence[Entry]
    met: set[str]
    sides: dict[str, tuple[Match, ...]]
    speech_share: float
    on_step: OnStep
    left_out: set[str] = dataclasses.field(default_factory=set)

    @functools.cached_property
    def speakers(self) -> dict[str, list[Sitting]]:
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
                on_caution=self.left_out.add,
            )
            if folds := self._folds(fit):
                system, validation = fit(self.entries), self._tested(folds, run)
                return _held_within(system, validation), validation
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
        found = [
            tried(
                _spread([self.speakers[name] for name in names]), self.sides, self.speech_share, system, run
            )
            for names, system in folds
        ]
        rows = [trial for fold in found for trial in fold.trials]
        lrs, first, second, pairings = (np.array([row[column] for row in rows]) for column in range(4))
        if not (overall := Trials.of(lrs, first, second)):
            raise InputError(
                "Under the case's conditions the population gives no same-speaker pairs, or no others.",
                "Give a corpus of longer or clearer recordings, or remove [population].",
            )
        parts = {name: Trials.of(*(x[pairings == name] for x in (lrs, first, second))) for name in PAIRINGS}
        takes = {side: [take for fold in found for take in fold.takes[side]] for side in SIDES}
        cautions, every = list(self._cautions(len(folds) > 1)), [*itertools.chain(*takes.values())]
        if lost := every.count(None):
            cautions.append(f"{lost:,} of the validation's {len(every):,} recordings could give no LR.")
        if refused := sum(fold.refused for fold in found):
            cautions.append(
                f"{refused:,} of the validation's pairs were refused, as for holding the same audio."
            )
        return CaseValidation(
            len(folds) if len(folds) > 1 else 0,
            len({*first, *second}),
            overall,
            {name: trials for name, trials in parts.items() if trials},
            {},
            {
                side: Quality(*np.median([take.quality for take in own if take], axis=0).tolist())
                for side, own in takes.items()
            },
            tuple(cautions),
        )

    def _cautions(self, calibrated: bool) -> Iterator[str]:
        if not calibrated:
            yield (
                "The population is too small both to calibrate and to validate on, so the system was tested and "
                "used as it is. That takes about 20 speakers who were each recorded twice."
            )
        if self.left_out:  # a report that is handed over does not name the population's people
            yield (
                f"{len(self.left_out):,} of the population's passages were not calibrated on, for a second voice, "
                "shared audio or too little speech. idiovox calibrate lists them."
            )
        if self.met:
            yield f"The system was fitted on {len(self.met):,} of the population's speakers, who were not tested."
        if any(entry.session is None for entry in self.entries):
            yield "The population's sessions are not given. Two files from one sitting flatter the validation."
        if not any(entry.cell("sex") for entry in self.entries):
            yield "The population has no sex column. If it holds both men and women, that flatters the validation."


def _held_within(system: System, validation: CaseValidation) -> System:
    """The whole corpus supports wider bounds than a part of it, but no LR beyond the parts' has been tested."""
    pairings = dict(system.pairings)
    for name in pairings.keys() & validation.pairings.keys():
        own = pairings[name]
        low, high = np.clip(own.bounds, *validation.pairings[name].reach).tolist()
        pairings[name] = dataclasses.replace(
            own,
            bounds=(low, high),
            same_quantiles=own.same_quantiles.clip(low, high),
            different_quantiles=own.different_quantiles.clip(low, high),
        )
    return dataclasses.replace(system, pairings=pairings)


def _spread(speakers: list[list[Sitting]]) -> list[Sitting]:
    """Those of as many speakers as are tested: from across those who were recorded twice, then others."""
    twice = [own for own in speakers if len(own) > 1]
    places = np.unique(np.linspace(0, len(twice) - 1, min(len(twice), _MOST_TESTED)).round().astype(int))
    chosen = [*(twice[place] for place in places), *(own for own in speakers if len(own) < 2)]
    return [sitting for own in chosen[:_MOST_TESTED] for sitting in own]


@contextlib.contextmanager
def _with_cache(run: Run) -> Iterator[Run]:
    """The folds share their speakers' profiles, through a private folder that is deleted if the user named none."""
    with tempfile.TemporaryDirectory(prefix="idiovox-") as folder:
        yield dataclasses.replace(run, cache=run.cache or folder)


def _shortfalls(
    exhibits: dict[str, Conditions],
    sides: dict[str, tuple[Match, ...]],
    corpus: Conditions,
    reached: dict[str, Quality],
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
