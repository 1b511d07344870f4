"""Adds recordings to a gallery, each in a transaction of its own."""

import dataclasses
import functools
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any, cast

from idiovox.display import Displayed
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import Profile, System
from idiovox.engine.shared_audio import refuse_repeats
from idiovox.errors import InputError, SharedAudioError
from idiovox.gallery import rows
from idiovox.gallery.database import opened, transaction
from idiovox.gallery.excerpt import Excerpt, Flac, encoded_from_source, examined_again, excerpt_of
from idiovox.gallery.rebuilding import rebuild, stamp_of
from idiovox.gallery.speakers import speaker_name
from idiovox.io.tables.corpus import CorpusLike, as_corpus
from idiovox.names import listed, lookalikes
from idiovox.recording import Entry, Recording, StrPath
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings
from idiovox.verbs.comparing import SideLike, side_recordings

MOST_RECORDINGS = 500
"""Of one speaker. Each is searched for audio that it shares with the others."""
_SHOWN_FAILURES = 20


@dataclass(frozen=True)
class Enrolment(Displayed):
    """How many recordings were added and how many were there already, and a message for each of the rest."""

    added: int
    already_there: int
    refused: tuple[str, ...]
    speakers: int
    cautions: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


@dataclass(frozen=True, eq=False)
class Taken:
    """``flac`` is None for long speech, which is encoded only when its turn comes to be stored."""

    excerpt: Excerpt
    flac: Flac | None
    profile: Profile
    cautions: tuple[str, ...]


def take(system: System, recording: Recording) -> Taken:
    """The profile is that of the stored speech, so that rebuilding gives the same one."""
    excerpt, samples, cautions = excerpt_of(recording)
    profile = examined_again(excerpt, samples, system, recording).profile()
    return Taken(excerpt, samples.encoded() if samples.brief else None, profile, cautions)


def _add(
    db: Connection,
    name: str,
    recording: Recording,
    taken: Taken,
    system: System,
    stamp: str,
    read: rows.Reading,
) -> bool:
    """False if the speaker has this recording already."""
    excerpt, flac = taken.excerpt, taken.flac or encoded_from_source(taken.excerpt, recording)
    if held := rows.holder(db, excerpt.origin, flac.samples_sha256):
        if held.speaker != name:
            raise InputError(
                f"{recording}: cannot be enrolled for {name!r}, because {held.speaker!r} has the same audio "
                f"({held.name}). Correct the name, or select each speaker's own part."
            )
        if held.exactly:
            return False
    own = rows.profiles(db, name, stamp, read)
    if len(own) >= MOST_RECORDINGS:
        raise InputError(
            f"{recording}: {name!r} has {MOST_RECORDINGS} recordings, the most that a gallery keeps of one "
            "speaker. Leave out the rest, or join them."
        )
    if held:
        raise SharedAudioError(
            f"it shares audio with {held.name}, which {name!r} already has, and would count twice.",
            "Leave it out, or select only its new part.",
            subject=recording,
        )
    refuse_repeats([one for profile in (*own, taken.profile) for one in profile.prints], checked=len(own))
    row = rows.insert(db, name, excerpt, flac, taken.cautions)
    del flac  # the speaker's recordings may now be measured again
    rows.save_profile(db, row, taken.profile, system, stamp, read)
    return True


def _standing(db: Connection, names: set[str]) -> tuple[int, list[str]]:
    """The number of speakers, and cautions about those just named."""
    problems = dict(db.execute("SELECT name, problem FROM speakers").fetchall())
    cautions = [
        f"{name} cannot be searched yet. {why}" for name, why in problems.items() if why and name in names
    ]
    cautions += [
        f"{' and '.join(map(repr, group))} are enrolled as different speakers. Check their spelling."
        for group in lookalikes(problems)
        if names.intersection(group)
    ]
    return len(problems), cautions


def enroll(
    gallery: StrPath,
    audio: CorpusLike | SideLike,
    *,
    speaker: str | None = None,
    system: SystemLike = None,
    run: Run | None = None,
) -> Enrolment:
    """Add recordings to a gallery, which is made if it does not exist. A bad one does not stop the others.

    Args:
        audio: A corpus; or, with ``speaker``, a path, ``(samples, rate_hz)``, a `Recording` or a list of them.

    Raises:
        InputError: The gallery cannot be used, or none of the recordings can.
    """
    if speaker is not None:
        audio = [Entry(recording, speaker) for recording in side_recordings(cast(SideLike, audio))]
    entries = as_corpus(cast(CorpusLike, audio))
    names, recordings = [speaker_name(entry.speaker) for entry in entries], [e.recording for e in entries]
    system = load_system(system)
    stamp, added, refused, cautions = stamp_of(system), Counter[bool](), [], []
    # Each recording needs its speaker's earlier profiles, which are unpacked once while that speaker lasts.
    reading = functools.lru_cache(1)(lambda name: functools.cache(rows.unpacked))
    with ExitStack() as stack:

        @functools.cache
        def database() -> Connection:
            db = stack.enter_context(opened(gallery, "create"))
            rebuild(db, system, run)
            return db

        if Path(gallery).exists():  # a wrong file is refused before the work, and a new one waits for speech
            database()
        results = map_recordings(
            functools.partial(take, system),
            recordings,
            run=run,
            label="Enrolling",
            key=lambda recording: recording_key(recording) + stamp,
        )
        stack.enter_context(closing(cast(Any, results)))
        for name, recording, taken in zip(names, recordings, results, strict=True):
            if isinstance(taken, InputError):
                refused.append(str(taken))
                continue
            db = database()
            try:
                with transaction(db, write=True):
                    added[_add(db, name, recording, taken, system, stamp, reading(name))] += 1
                cautions += [f"{recording}: {caution}" for caution in taken.cautions]
            except InputError as error:
                refused.append(str(error))
        if not added:
            raise InputError("Nothing was enrolled:\n  " + listed(refused, _SHOWN_FAILURES, between="\n  "))
        speakers, standing = _standing(database(), set(names))
    return Enrolment(added[True], added[False], tuple(refused), speakers, (*cautions, *standing))
