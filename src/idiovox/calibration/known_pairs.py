"""Scores a corpus's pairs of known truth with systems that have met neither speaker."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.calibrating import recipe_for
from idiovox.calibration.fitting import fit_system
from idiovox.calibration.pairs import Pairs, pairs_among
from idiovox.calibration.population import speakers_left_out
from idiovox.calibration.profiled import MATCHED, ProfiledPassage, profiled_passages, repeats
from idiovox.engine.model import System
from idiovox.engine.scoring import log10_lrs, prepare
from idiovox.errors import InputError
from idiovox.names import listed
from idiovox.recording import Entry, by_speaker
from idiovox.runs.parallel import Run
from idiovox.runs.profiles import profiles_of

MOST_RECORDINGS, MOST_OF_A_SPEAKER = 4000, 40
_MOST_PAIRS = 150_000
_LISTED = 20
_LEAST_IN_A_FOLD = 6  # speakers to calibrate on; half of the corpus is left out each time


@dataclass(frozen=True, eq=False)
class KnownPairs:
    """Profiled recordings, one passage for each entry, and the pairs of them that are scored."""

    entries: list[Entry]
    passages: list[ProfiledPassage]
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
    chosen, used, passages, errors = _spread(entries), [], [], []
    results = profiles_of([entry.recording for entry in chosen], system, run)
    files: dict[object, int] = {}
    for entry, result in zip(chosen, results, strict=True):
        if isinstance(result, InputError):
            errors.append(result)
            continue
        columns = {name: entry.cell(name).casefold() for name in MATCHED if name != by}
        file = files.setdefault(entry.recording.path or entry, len(files))
        used.append(entry)
        passages.append(ProfiledPassage(entry.speaker, entry.session, (file,), columns, result))
    if not passages:
        raise InputError(f"None of the corpus's recordings can be used. The first: {errors[0]}")
    twice = repeats(passages)
    # Of one speaker's copies the first stays. Under two names, either may be the wrong one.
    dropped = {row for i, j in twice for row in ((j,) if used[i].speaker == used[j].speaker else (i, j))}
    if not len(kept := np.setdiff1d(np.arange(len(passages)), list(dropped))):
        raise InputError("Each of the corpus's recordings holds the same audio as another speaker's.")
    parts = [pairs_among(passages, kept, narrow_sides, most=_MOST_PAIRS) for narrow_sides in range(3)]
    first, second, same = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("first", "second", "same")
    )
    cautions = (
        (len(chosen) < len(entries), f"{len(chosen):,} of the {len(entries):,} recordings were drawn."),
        (
            errors,
            f"{len(errors):,} recordings were left out: "
            + listed([e.finding for e in errors], _LISTED, between=" "),
        ),
        (
            twice,
            f"{len(dropped):,} recordings were left out for holding the same audio as another: "
            + listed(
                [f"{used[i].recording} and {used[j].recording}" for i, j in twice], _LISTED, between="; "
            ),
        ),
        (
            any(entry.session is None for entry in used),
            "Sessions are not given, so a speaker's recordings may be from one sitting, which flatters the figures.",
        ),
        (
            not any(entry.cell("sex") for entry in used),
            "There is no sex column, so men were also compared with women, which flatters the figures.",
        ),
    )
    return KnownPairs(used, passages, Pairs(first, second, same), [text for holds, text in cautions if holds])


def scored_by(system: System, known: KnownPairs, chosen: np.ndarray) -> np.ndarray:
    """The log10 LRs of the pairs in a mask; NaN where the system lacks their bandwidths."""
    rows, places = np.unique(
        np.stack([known.pairs.first[chosen], known.pairs.second[chosen]]), return_inverse=True
    )
    table = np.stack([prepare(known.passages[row].profile, system) for row in rows])
    first, second = places.reshape(2, -1)
    return log10_lrs(table, first, table, second, system).bounded


def cross_validated(base: System, known: KnownPairs, *, run: Run | None) -> np.ndarray:
    """Each pair's log10 LR from a system that was calibrated on the other half of the speakers."""
    recipe, speakers = recipe_for(base.networks, base), {entry.speaker for entry in known.entries}
    simulated, _ = profiled_passages(known.entries, recipe, paired=speakers, judge=None, run=run)
    lrs = np.full(len(known.pairs.same), np.nan)
    for out, chosen in speakers_left_out(known.passages, known.pairs):
        others = speakers - {one.speaker for one in itertools.compress(known.passages, out)}
        system = fit_system(
            [one for one in simulated if one.speaker in others],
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
