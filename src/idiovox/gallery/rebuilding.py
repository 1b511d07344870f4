"""Makes the profiles again from the stored speech when the system or idiovox has changed."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from sqlite3 import Connection

from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import profile_of
from idiovox.errors import InputError
from idiovox.gallery import rows
from idiovox.gallery.database import check_throughout, transaction
from idiovox.gallery.excerpt import Excerpt, examined_again
from idiovox.recording import Recording, StrPath
from idiovox.runs.parallel import Run, map_recordings

PROFILE_FORMAT = 3
"""Of the stored profiles and records. Those of another format are made again from the stored speech."""
_ATTEMPTS = 3


def stamp_of(system: System) -> str:
    """What a profile depends on, besides its speech."""
    return f"{PROFILE_FORMAT} {version('idiovox')} {system.sha256}"


@dataclass(frozen=True)
class _Stored:
    """Recordings that are counted at once, and read one at a time."""

    db: Connection
    ids: list[int]

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Excerpt | None]:
        return (rows.excerpt(self.db, recording) for recording in self.ids)


def _profiled(system: System, excerpt: Excerpt | None) -> Profile:
    if excerpt is None:
        raise InputError("It has been removed.")
    return profile_of(examined_again(excerpt, system, Recording(excerpt.origin.name)), system.cues)


def _stale(db: Connection, stamp: str) -> list[int]:
    return [row for (row,) in db.execute("SELECT id FROM recordings WHERE stamp IS NOT ?", [stamp])]


def rebuild(db: Connection, system: System, run: Run | None) -> None:
    """Each recording is saved as it is done, so an interrupted rebuilding resumes."""
    stamp = stamp_of(system)
    if not (stale := _stale(db, stamp)):
        return
    with transaction(db, write=False):
        check_throughout(db)
    work = functools.partial(_profiled, system)
    found = map_recordings(work, _Stored(db, stale), run=run, label="Rebuilding the profiles")
    for recording, result in zip(stale, found, strict=True):
        with transaction(db, write=True):
            rows.save_profile(db, recording, result, system, stamp)


@contextmanager
def current(db: Connection, gallery: StrPath, system: System, run: Run | None) -> Iterator[None]:
    """A reading transaction in which every profile is this system's."""
    for _ in range(_ATTEMPTS):
        with transaction(db, write=False):
            if not _stale(db, stamp_of(system)):
                yield
                return
        rebuild(db, system, run)
    raise InputError(f"{gallery} is being used with another system. Wait for that, or work on a copy.")
