"""A corpus as profiled takes, and the pairs of them that a calibration learns from."""

import dataclasses
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.passages import takes, versions
from idiovox.cues.source import Networks, Source
from idiovox.dsp.channels import Channel
from idiovox.dsp.features import RATE_HZ
from idiovox.engine.model import Profile
from idiovox.engine.profiling import profile_of
from idiovox.engine.refusals import LEAST_SPEECH_S, refusal
from idiovox.errors import InputError
from idiovox.io.packing import pack
from idiovox.names import numbered
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Entry, Recording, by_speaker
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings

MATCHED = ("sex", "language", "corpus")
"""Different speakers are paired only if they agree in these columns, since others are too easily told apart."""

_MOST_PAIRS = 150_000
_UNKNOWN_SESSION = 0.3  # the worth of a speaker whose two takes may be from one sitting
_ONE_LINE = {0: 1 / 3, 2: 0.2}  # by narrow sides: the weight of pairs from the very same room or line
_AS_RECORDED = 3  # how much more a pair counts than a simulated one
_LOW_VOICE_HZ = 160


@dataclass(frozen=True, eq=False)
class Sample:
    """One `Version` of one take. ``files`` number its sources among its speaker's."""

    speaker: str
    session: str | None
    files: tuple[int, ...]
    columns: dict[str, str]
    profile: Profile
    line: int = 0
    whole: bool = True
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class Recipe:
    """How samples are made."""

    networks: Networks
    cues: tuple[str, ...]
    channels: tuple[Channel, ...]
    short_s: float | None


def _speaker_samples(recipe: Recipe, job: tuple[Sequence[Entry], bool]) -> list[Sample]:
    entries, paired = job
    found = []
    for take in takes(entries):
        columns = {name: take.entry.cell(name).casefold() for name in MATCHED}
        for version in versions(take, recipe.channels, short_s=recipe.short_s, paired=paired):
            speech = label_speech(
                analyse_sound(Recording(version.samples, RATE_HZ)), recipe.networks.labeller
            )
            if speech.speech_s >= LEAST_SPEECH_S and not refusal(speech):
                source = Source(speech, recipe.networks)
                if not columns["sex"]:
                    columns["sex"] = (
                        "m" if np.nanmedian([*source.f0_hz, _LOW_VOICE_HZ]) < _LOW_VOICE_HZ else "f"
                    )
                profile = dataclasses.replace(profile_of(source, recipe.cues), prints=())
                found.append(
                    Sample(take.entry.speaker, take.entry.session, take.files, columns, profile, *version[1:])
                )
    return found


def make_samples(
    entries: Sequence[Entry], recipe: Recipe, *, paired: set[str], run: Run | None
) -> list[Sample]:
    """Profile takes of every speaker. Those in ``paired`` also get short excerpts."""
    recipe_key = hashlib.sha256(pack(recipe)).hexdigest()

    def key(job: tuple[Sequence[Entry], bool]) -> str:
        return repr(
            [recipe_key, job[1], [(recording_key(e), e.speaker, e.session, e.columns) for e in job[0]]]
        )

    jobs = [([entries[row] for row in rows], name in paired) for name, rows in by_speaker(entries).items()]
    work = functools.partial(_speaker_samples, recipe)
    samples = []
    for found in map_recordings(work, jobs, run=run, label="Profiling speakers", key=key):
        if isinstance(found, InputError):
            raise found
        samples += found
    return samples


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of a list of samples. Each speaker, and each two speakers, weigh one trial at most in all."""

    first: np.ndarray
    second: np.ndarray
    same: np.ndarray
    weights: np.ndarray


def pairs_among(samples: Sequence[Sample], rows: np.ndarray, narrow_sides: int) -> Pairs:
    """The usable pairs among ``rows`` of which ``narrow_sides`` are narrowband.

    One speaker's samples are paired across sessions or, where those are unknown, across files. A sample on
    a shared line is paired only on that line.
    """
    _, speakers = numbered(sample.speaker for sample in samples)
    _, groups = numbered((sample.line, *sample.columns.values()) for sample in samples)
    narrow, lines = np.array([(sample.profile.narrow, sample.line) for sample in samples], int).T
    rng, found = np.random.default_rng(0), []
    for speaker in np.unique(speakers[rows]):
        own = rows[speakers[rows] == speaker]
        found += [(i, j) for i in own for j in own[own > i] if _apart(samples[i], samples[j])]
    share = min(1, 2 * _MOST_PAIRS / np.square(np.bincount(groups[rows])).sum())
    strangers = []
    for row in rows:
        others = rows[(groups[rows] == groups[row]) & (speakers[rows] > speakers[row])]
        others = others[(rng.random(len(others)) < share) | (lines[row] > 0)]
        strangers.append(np.column_stack([np.full(len(others), row), others]))
    pairs = np.vstack([np.array(found, int).reshape(-1, 2), *strangers])
    first, second = pairs[narrow[pairs].sum(axis=1) == narrow_sides].T
    same, shared = speakers[first] == speakers[second], lines[first] > 0
    couples = (speakers[first] * len(samples) + speakers[second]) * 2 + shared
    couple, simulated = np.unique(couples, return_inverse=True)[1], np.array([s.simulated for s in samples])
    worth = np.where(simulated[first] | simulated[second], 1, _AS_RECORDED)
    unknown = np.array([sample.session is None for sample in samples])
    weights = (
        np.where(same & unknown[first], _UNKNOWN_SESSION, 1) * worth / np.bincount(couple, worth)[couple]
    )
    for kind in (same, ~same) if narrow_sides in _ONE_LINE else ():
        on_one, on_two = weights[kind & shared].sum(), weights[kind & ~shared].sum()
        if on_one and on_two:
            part = _ONE_LINE[narrow_sides]
            weights[kind] *= np.where(shared[kind], part * on_two / on_one, 1 - part)
    return Pairs(first, second, same, weights)


def _apart(a: Sample, b: Sample) -> bool:
    if a.line != b.line:
        return False
    if a.session is not None and b.session is not None:
        return a.session != b.session
    return not set(a.files) & set(b.files)
