"""Makes the profiles again from the stored speech when the system or idiovox has changed."""

import functools
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from sqlite3 import Connection

from idiovox.engine.model import Profile, System
from idiovox.errors import InputError
from idiovox.gallery import rows
from idiovox.gallery.database import check_throughout, transaction
from idiovox.gallery.excerpt import Excerpt
from idiovox.recording import StrPath
from idiovox.runs.parallel import Run, map_recordings

PROFILE_FORMAT = 3
"""Of the stored profiles and records. Those of another format are made again from the stored speech."""
_ATTEMPTS = 3
_CARRIED_BYTES = 2**25  # a larger FLAC is not copied for a worker, but read in place by this process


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

    def __iter__(self) -> Iterator[tuple[Excerpt, io.BytesIO] | None]:
        return map(self._copy, self.ids)

    def _copy(self, recording: int) -> tuple[Excerpt, io.BytesIO] | None:
        with transaction(self.db, write=False), rows.speech(self.db, recording) as kept:
            return kept and (kept[0], io.BytesIO(kept[1].read()))


def _profiled_in_place(db: Connection, system: System, recording: int) -> Profile:
    with transaction(db, write=False), rows.speech(db, recording) as kept:
        return rows.profiled(system, kept)


def _stale(db: Connection, stamp: str) -> list[int]:
    return [row for (row,) in db.execute("SELECT id FROM recordings WHERE stamp IS NOT ?", [stamp])]


def rebuild(db: Connection, system: System, run: Run | None) -> None:
    """Each recording is saved as it is done, so an interrupted rebuilding resumes."""
    stamp = stamp_of(system)
    if not (stale := _stale(db, stamp)):
        return
    with transaction(db, write=False):
        check_throughout(db)
        sizes = dict(db.execute("SELECT recording, length(flac) FROM speech").fetchall())

    def save(recordings: list[int], work: Callable, items: Iterable, run: Run | None) -> None:
        found = map_recordings(work, items, run=run, label="Rebuilding the profiles")
        for recording, result in zip(recordings, found, strict=True):
            with transaction(db, write=True):
                rows.save_profile(db, recording, result, system, stamp)

    if short := [row for row in stale if sizes.get(row, 0) <= _CARRIED_BYTES]:
        save(short, functools.partial(rows.profiled, system), _Stored(db, short), run)
    if long := [row for row in stale if sizes.get(row, 0) > _CARRIED_BYTES]:
        here = Run(jobs=1, progress=bool(run and run.progress))
        save(long, functools.partial(_profiled_in_place, db, system), long, here)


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
