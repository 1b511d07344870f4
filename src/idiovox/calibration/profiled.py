"""A corpus as profiled passages, checked as the recordings of a case are."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.calibration.passages import PER_SPEAKER, Passage, passages, versions
from idiovox.cues.base import Measurement
from idiovox.cues.segments import measure_segments
from idiovox.cues.source import Networks, Source
from idiovox.dsp.channels import Channel
from idiovox.dsp.features import RATE_HZ
from idiovox.engine.examining import Examination
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import profile_of
from idiovox.engine.refusals import LEAST_SPEECH_S, refusal
from idiovox.engine.shared_audio import first_shared
from idiovox.errors import InputError
from idiovox.io.packing import pack
from idiovox.names import numbered
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Entry, Recording, by_speaker
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings
from idiovox.stats.subspaces import unit_length

MATCHED = ("sex", "language", "corpus")
"""Different speakers are paired only if they agree in these columns, since others are too easily told apart."""

_LOW_VOICE_HZ = 160


@dataclass(frozen=True, eq=False)
class ProfiledPassage:
    """One `Version` of one passage. ``files`` number its sources among its speaker's."""

    speaker: str
    session: str | None
    files: tuple[int, ...]
    columns: dict[str, str]
    profile: Profile
    line: int = 0
    whole: bool = True
    simulated: bool = False
    segments: Measurement | None = None


@dataclass(frozen=True, eq=False)
class Recipe:
    """How passages are simulated and profiled."""

    networks: Networks
    cues: tuple[str, ...]
    channels: tuple[Channel, ...]
    short_s: float | None
    most_passages: int = PER_SPEAKER


@dataclass(frozen=True, eq=False)
class _Outcome:
    """A passage's versions, the first as recorded; or none, and the ``cause``."""

    name: str
    versions: list[ProfiledPassage]
    cause: str = ""


def _outcome(
    passage: Passage, entries: Sequence[Entry], recipe: Recipe, judge: System | None, *, paired: bool
) -> _Outcome:
    sources = [entries[file].recording for file in passage.files]
    name = f"{passage.entry.speaker} ({', '.join(source.name for source in sources)})"
    columns, found = (
        {column: passage.entry.cell(column).casefold() for column in MATCHED},
        list[ProfiledPassage](),
    )
    for version in versions(passage, recipe.channels, short_s=recipe.short_s, paired=paired):
        speech = label_speech(analyse_sound(Recording(version.samples, RATE_HZ)), recipe.networks.labeller)
        if (reason := refusal(speech)) or speech.speech_s < LEAST_SPEECH_S:
            if not found:
                return _Outcome(name, [], reason.cause if reason else "it holds too little speech.")
            continue
        source = Source(speech, recipe.networks)
        if judge and not found and not all(one.one_voice for one in sources):
            source = Examination(speech, recipe.networks, judge, "")
            if source.turns:
                return _Outcome(name, [], "it seems to hold more than one voice.")
        if not columns["sex"]:
            columns["sex"] = "m" if np.nanmedian([*source.f0_hz, _LOW_VOICE_HZ]) < _LOW_VOICE_HZ else "f"
        profile = profile_of(source, recipe.cues)
        profile = dataclasses.replace(profile, prints=()) if found else profile
        who = (passage.entry.speaker, passage.entry.session, passage.files, columns)
        described = version.whole and not version.line and (profile.narrow or not version.simulated)
        found.append(
            ProfiledPassage(*who, profile, *version[1:], measure_segments(source) if described else None)
        )
    return _Outcome(name, found)


def _outcomes(recipe: Recipe, judge: System | None, job: tuple[Sequence[Entry], bool]) -> list[_Outcome]:
    entries, paired = job
    return [
        _outcome(passage, entries, recipe, judge, paired=paired)
        for passage in passages(entries, recipe.most_passages)
    ]


def repeats(found: Sequence[ProfiledPassage]) -> list[tuple[int, int]]:
    """The pairs that hold the same audio. It is sought within each speaker, and in each one's nearest stranger."""
    _, speakers = numbered(one.speaker for one in found)
    cue = "traits" if "traits" in found[0].profile.measurements else "neural"
    voices = np.array(
        [m.counts @ m.values / m.counts.sum() for m in (x.profile.measurements[cue] for x in found)]
    )
    voices = unit_length(voices - voices.mean(axis=0))
    suspects = set[tuple[int, int]]()
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker).tolist()
        nearest = (voices[own] @ voices.T - 3 * (speakers == speaker)).argmax(axis=1).tolist()
        suspects |= {(min(pair), max(pair)) for pair in zip(own, nearest, strict=True) if pair[0] != pair[1]}
        suspects |= set(itertools.combinations(own, 2))
    return [
        (i, j) for i, j in sorted(suspects) if first_shared(found[i].profile.prints, found[j].profile.prints)
    ]


def profiled_passages(
    entries: Sequence[Entry], recipe: Recipe, *, paired: set[str], judge: System | None, run: Run | None
) -> tuple[list[ProfiledPassage], list[str]]:
    """Every speaker's passages in their versions, and a caution for each passage that was left out.

    Args:
        paired: The speakers who also get short excerpts and shared lines.
        judge: The system that looks for second voices; None if the corpus is known to have none.
    """
    recipe_key = hashlib.sha256(pack([recipe, judge and judge.sha256])).hexdigest()

    def key(job: tuple[Sequence[Entry], bool]) -> str:
        return repr(
            [recipe_key, job[1], [(recording_key(e), e.speaker, e.session, e.columns) for e in job[0]]]
        )

    jobs = [([entries[row] for row in rows], name in paired) for name, rows in by_speaker(entries).items()]
    work, outcomes = functools.partial(_outcomes, recipe, judge), []
    for found in map_recordings(work, jobs, run=run, label="Profiling speakers", key=key):
        if isinstance(found, InputError):
            raise found
        outcomes += found
    causes = {one: one.cause for one in outcomes if one.cause}
    usable = [one for one in outcomes if not one.cause]
    for rows in repeats([one.versions[0] for one in usable]) if usable else ():
        earlier, later = (usable[row] for row in rows)
        causes[later] = f"it holds the same audio as {earlier.name}."
        if earlier.versions[0].speaker != later.versions[0].speaker:  # either name may be the wrong one
            causes[earlier] = f"it holds the same audio as {later.name}."
    kept = [version for one in outcomes if one not in causes for version in one.versions]
    return kept, [f"{one.name} was left out: {cause}" for one, cause in causes.items()]
