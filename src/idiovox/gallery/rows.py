"""Speech, profiles and records as rows. The caller holds the transaction."""

import json
import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sqlite3 import Blob, Connection
from typing import Any, NamedTuple

import numpy as np

from idiovox.dsp.quality import NARROW_HZ
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import pool, profile_of
from idiovox.engine.scoring import prepare
from idiovox.errors import InputError
from idiovox.gallery.database import DamageError, verified
from idiovox.gallery.excerpt import Excerpt, Flac, FlacFile, Origin, examined_again, samples_in
from idiovox.io.packing import pack, unpack
from idiovox.recording import Recording

type Reading = Callable[[bytes], Profile]

_CHUNK = 200  # records; about 5 MB
_ORIGIN = "recordings.name, sha256, channel, spans"


def _listed(text: str) -> Any:
    """A JSON list, or None, with its lists as tuples."""
    try:
        items = json.loads(text)
        return items if items is None else tuple(tuple(x) if isinstance(x, list) else x for x in items)
    except (ValueError, TypeError) as error:
        raise DamageError from error


def _origin(name: str, sha256: str, channel: int, spans: str) -> Origin:
    return Origin(name, sha256, channel, _listed(spans))


def insert(db: Connection, speaker: str, excerpt: Excerpt, flac: Flac, cautions: tuple[str, ...]) -> int:
    """Keep a recording's speech, and its speaker if new. Returns the recording's id."""
    origin = excerpt.origin
    db.execute("INSERT OR IGNORE INTO speakers (name) VALUES (?)", [speaker])
    source = (origin.name, origin.sha256, origin.channel, json.dumps(origin.spans))
    recording = db.execute(
        "INSERT INTO recordings (speaker, name, sha256, channel, spans, samples_sha256, cautions) "
        "SELECT id, ?, ?, ?, ?, ?, ? FROM speakers WHERE name = ?",
        [*source, flac.samples_sha256, json.dumps(cautions), speaker],
    ).lastrowid
    assert recording
    db.execute(
        "INSERT INTO speech VALUES (?, ?, ?, ?, zeroblob(?))",  # SQLite would copy a bound value twice
        [
            recording,
            excerpt.full_scale,
            json.dumps(excerpt.phones),
            zlib.crc32(flac.content),
            len(flac.content),
        ],
    )
    with db.blobopen("speech", "flac", recording) as blob:
        blob.write(flac.content)
    return recording


@contextmanager
def speech(db: Connection, recording: int) -> Iterator[tuple[Excerpt, Blob] | None]:
    """A recording's excerpt and its checked FLAC, which is read in place. None if it has been removed."""
    found = db.execute(
        f"SELECT {_ORIGIN}, full_scale, phones, crc FROM recordings LEFT JOIN speech ON recording = id "
        "WHERE id = ?",
        [recording],
    ).fetchall()
    if not found:
        yield None
        return
    [(*origin, full_scale, phones, stored_crc)] = found
    with db.blobopen("speech", "flac", recording, readonly=True) as flac:
        crc = 0
        while part := flac.read(2**20):
            crc = zlib.crc32(part, crc)
        if crc != stored_crc:
            raise DamageError
        flac.seek(0)
        yield Excerpt(_origin(*origin), full_scale, _listed(phones)), flac


def profiled(system: System, kept: tuple[Excerpt, FlacFile] | None, *, most_hz: float = math.inf) -> Profile:
    """The profile of what `speech` gave."""
    if kept is None:
        raise InputError("It has been removed.")
    excerpt, flac = kept
    samples, called = samples_in(flac, excerpt), Recording(excerpt.origin.name)
    return profile_of(examined_again(excerpt, samples, system, called, most_hz=most_hz), system.cues)


class Holder(NamedTuple):
    """An enrolled recording that holds given audio: ``exactly`` that, or mostly."""

    speaker: str
    name: str
    exactly: bool


def holder(db: Connection, origin: Origin, samples_sha256: str | None = None) -> Holder | None:
    """Found by the samples' hash, or as a part of the same file."""
    found = db.execute(
        f"SELECT speakers.name, samples_sha256 IS ? AS same, {_ORIGIN} "
        "FROM recordings JOIN speakers ON speaker = speakers.id "
        "WHERE samples_sha256 = ? OR sha256 = ? ORDER BY same DESC",
        [samples_sha256, samples_sha256, origin.sha256],
    ).fetchall()
    for speaker, same, *columns in found:
        other = _origin(*columns)
        if same or origin.repeats(other):
            return Holder(speaker, other.name, bool(same) or other.spans == origin.spans)
    return None


def unpacked(packed: bytes) -> Profile:
    return unpack(packed, Profile)


def profiles(db: Connection, speaker: str, stamp: str, read: Reading = unpacked) -> list[Profile]:
    """The profile of each of a speaker's usable recordings that has this stamp."""
    found = db.execute(
        "SELECT packed FROM speakers JOIN recordings ON speaker = speakers.id "
        "JOIN profiles ON recording = recordings.id WHERE speakers.name = ? AND stamp = ? "
        "ORDER BY samples_sha256",  # sums then round alike, whatever the order of enrolment
        [speaker, stamp],
    )
    try:
        return [read(packed) for (packed,) in found]
    except ValueError as error:
        raise DamageError from error


def cautions(db: Connection, speaker: str) -> list[str]:
    """What was in doubt when the speaker's recordings were enrolled."""
    found = db.execute(
        "SELECT recordings.name, cautions FROM speakers JOIN recordings ON speaker = speakers.id "
        "WHERE speakers.name = ? ORDER BY recordings.id",
        [speaker],
    )
    return [f"{name}: {caution}" for name, listed in found for caution in _listed(listed)]


def origins(db: Connection) -> Iterator[tuple[str, Origin, float | None]]:
    """Every recording's speaker, origin and seconds of speech, in order of speaker."""
    for speaker, speech_s, *origin in db.execute(
        f"SELECT speakers.name, speech_s, {_ORIGIN} FROM speakers JOIN recordings ON speaker = speakers.id "
        "ORDER BY speakers.name, recordings.id"
    ):
        yield speaker, _origin(*origin), speech_s


def save_profile(
    db: Connection,
    recording: int,
    found: Profile | InputError,
    system: System,
    stamp: str,
    read: Reading = unpacked,
) -> None:
    """Keep a recording's profile, or why it has none.

    A speaker's records are made as soon as all their recordings have one stamp. So if every recording has
    a stamp, every record is that stamp's.
    """
    owner = db.execute(
        "SELECT speaker, speakers.name FROM recordings JOIN speakers ON speaker = speakers.id "
        "WHERE recordings.id = ?",
        [recording],
    ).fetchall()
    if not owner:
        return
    [(speaker, name)] = owner
    db.execute("DELETE FROM profiles WHERE recording = ?", [recording])
    if isinstance(found, Profile):
        _keep_profile(db, recording, found)
    outcome = (found.speech_s, None) if isinstance(found, Profile) else (None, str(found))
    db.execute(
        "UPDATE recordings SET stamp = ?, speech_s = ?, problem = ? WHERE id = ?",
        [stamp, *outcome, recording],
    )
    db.execute("DELETE FROM records WHERE speaker = ?", [speaker])
    if db.execute(
        "SELECT 1 FROM recordings WHERE speaker = ? AND stamp IS NOT ?", [speaker, stamp]
    ).fetchall():
        return
    try:
        problem, both = None, prepare(pool(_in_one_band(db, name, system, stamp, read)), system)
    except InputError as error:
        problem, both = str(error), np.zeros(0)
    db.execute("UPDATE speakers SET problem = ? WHERE id = ?", [problem, speaker])
    db.executemany(
        "INSERT INTO records VALUES (?, ?, ?, ?)",
        [(speaker, band, zlib.crc32(blob), blob) for band, blob in enumerate(map(np.void.tobytes, both))],
    )


def _keep_profile(db: Connection, recording: int, profile: Profile) -> None:
    """Under the recording's name without folders. Its cautions are in `recordings`."""
    [(name,)] = db.execute("SELECT name FROM recordings WHERE id = ?", [recording])
    db.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?)", [recording, pack(profile.called(name, ()))])


def _in_one_band(db: Connection, speaker: str, system: System, stamp: str, read: Reading) -> list[Profile]:
    """A speaker's profiles. If any is narrowband, the others are measured again in its band, and kept so."""
    own = profiles(db, speaker, stamp, read)
    if len({profile.narrow for profile in own}) < 2:
        return own
    for recording, packed in db.execute(
        "SELECT recording, packed FROM speakers JOIN recordings ON speaker = speakers.id "
        "JOIN profiles ON recording = recordings.id WHERE speakers.name = ?",
        [speaker],
    ).fetchall():
        if not read(packed).narrow:
            with speech(db, recording) as kept:
                _keep_profile(db, recording, profiled(system, kept, most_hz=NARROW_HZ))
    return profiles(db, speaker, stamp, read)


def records(db: Connection, dtype: np.dtype, *, narrow: bool) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Chunks of the names of the speakers who can be searched, with their records against one band."""
    found = db.execute(
        "SELECT name, record, crc FROM speakers LEFT JOIN records ON speaker = id AND against_narrow = ? "
        "WHERE problem IS NULL ORDER BY id",
        [narrow],
    )
    while chunk := found.fetchmany(_CHUNK):
        names, blobs, crcs = zip(*chunk, strict=True)
        content = b"".join(map(verified, blobs, crcs, strict=True))
        if len(content) != len(names) * dtype.itemsize:
            raise DamageError
        yield names, np.frombuffer(content, dtype)
