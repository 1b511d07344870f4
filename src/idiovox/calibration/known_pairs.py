"""Scores a corpus's pairs of known truth with systems that have met neither speaker."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.calibrating import recipe_for
from idiovox.calibration.fitting import fit_system
from idiovox.calibration.population import left_out
from idiovox.calibration.profiled import MATCHED, Pairs, Sample, make_samples, pairs_among
from idiovox.engine.model import System
from idiovox.engine.scoring import log10_lrs, prepare
from idiovox.engine.shared_audio import first_shared
from idiovox.errors import InputError
from idiovox.recording import Entry, by_speaker
from idiovox.runs.parallel import Run
from idiovox.runs.profiles import profiles_of

MOST_RECORDINGS, MOST_OF_A_SPEAKER = 4000, 40
_LEAST_IN_A_FOLD = 6  # speakers to calibrate on; half of the corpus is left out each time


@dataclass(frozen=True, eq=False)
class KnownPairs:
    """Profiled recordings, one sample for each entry, and the pairs of them that are scored."""

    entries: list[Entry]
    samples: list[Sample]
    pairs: Pairs
    cautions: list[str]


def _spread(entries: Sequence[Entry]) -> list[Entry]:
    """Recordings from across each speaker's list, within the limits."""
    speakers = by_speaker(entries)
    most = int(np.clip(MOST_RECORDINGS // len(speakers), 4, MOST_OF_A_SPEAKER))
    kept = [
        entries[own[place * len(own) // min(most, len(own))]]
        for own in speakers.values()
        for place in range(min(most, len(own)))
    ]
    return kept[:MOST_RECORDINGS]


def known_pairs(entries: Sequence[Entry], system: System, *, by: str | None, run: Run | None) -> KnownPairs:
    """Different speakers agree in the `MATCHED` columns, but for ``by``."""
    chosen, used, samples, errors = _spread(entries), [], [], []
    results = profiles_of([entry.recording for entry in chosen], system, run)
    files: dict[object, int] = {}
    for entry, result in zip(chosen, results, strict=True):
        if isinstance(result, InputError):
            errors.append(result)
            continue
        columns = {name: entry.cell(name).casefold() for name in MATCHED if name != by}
        file = files.setdefault(entry.recording.path or entry, len(files))
        used.append(entry)
        samples.append(Sample(entry.speaker, entry.session, (file,), columns, result))
    if not samples:
        raise InputError(f"None of the corpus's recordings can be used. The first: {errors[0]}")
    parts = [pairs_among(samples, np.arange(len(samples)), narrow_sides) for narrow_sides in range(3)]
    first, second, same = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("first", "second", "same")
    )
    apart = np.ones(len(same), bool)
    for pair in np.flatnonzero(same):
        apart[pair] = not first_shared(
            samples[first[pair]].profile.prints, samples[second[pair]].profile.prints
        )
    cautions = (
        (len(chosen) < len(entries), f"{len(chosen):,} of the {len(entries):,} recordings were drawn."),
        (errors, f"{len(errors):,} recordings could not be used. The first: {next(iter(errors), '')}"),
        (not apart.all(), f"{np.sum(~apart):,} pairs hold the same audio twice and were left out."),
        (
            any(entry.session is None for entry in used),
            "Sessions are not given, so a speaker's recordings may be from one sitting, which flatters the figures.",
        ),
        (
            not any(entry.cell("sex") for entry in used),
            "There is no sex column, so men were also compared with women, which flatters the figures.",
        ),
    )
    pairs = Pairs(first[apart], second[apart], same[apart], np.ones(apart.sum()))
    return KnownPairs(used, samples, pairs, [text for holds, text in cautions if holds])


def scored_by(system: System, known: KnownPairs, chosen: np.ndarray) -> np.ndarray:
    """The log10 LRs of the pairs in a mask; NaN where the system lacks their bandwidths."""
    rows, places = np.unique(
        np.stack([known.pairs.first[chosen], known.pairs.second[chosen]]), return_inverse=True
    )
    table = np.stack([prepare(known.samples[row].profile, system) for row in rows])
    first, second = places.reshape(2, -1)
    return log10_lrs(table, first, table, second, system).bounded


def cross_validated(base: System, known: KnownPairs, *, run: Run | None) -> np.ndarray:
    """Each pair's log10 LR from a system that was calibrated on the other half of the speakers."""
    recipe, speakers = recipe_for(base.networks, base), {entry.speaker for entry in known.entries}
    takes, lrs = (
        make_samples(known.entries, recipe, paired=speakers, run=run),
        np.full(len(known.pairs.same), np.nan),
    )
    for out, chosen in left_out(known.samples, known.pairs):
        others = speakers - {sample.speaker for sample in itertools.compress(known.samples, out)}
        system = fit_system(
            [take for take in takes if take.speaker in others],
            recipe,
            paired=others,
            base=base,
            population=base.population,
            trained_on=base.trained_on,
            fitted_on=base.fitted_on,
            least_speakers=_LEAST_IN_A_FOLD,
        )
        lrs[chosen] = scored_by(system, known, chosen)
    return lrs
