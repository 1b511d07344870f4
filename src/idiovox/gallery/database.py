"""The gallery's SQLite file: its format, its transactions, and what its failures mean to the user."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from idiovox.errors import InputError, ResourceError
from idiovox.recording import StrPath

APPLICATION_ID, VERSION = int.from_bytes(b"IdVx"), 1
WAIT_S = 120
"""For another program's transaction to end."""

# What a search reads is in small rows or in `records`. Only `profiles` and `records` can be made again.
_SCHEMA = (
    "CREATE TABLE speakers (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, problem TEXT)",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY AUTOINCREMENT, speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        name TEXT NOT NULL, sha256 TEXT NOT NULL, channel INTEGER NOT NULL, spans TEXT NOT NULL,
        samples_sha256 TEXT NOT NULL UNIQUE, cautions TEXT NOT NULL, stamp TEXT, speech_s REAL, problem TEXT)""",
    "CREATE INDEX recordings_by_speaker ON recordings (speaker)",
    "CREATE INDEX recordings_by_source ON recordings (sha256)",
    """CREATE TABLE speech (
        recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        full_scale REAL NOT NULL, phones TEXT NOT NULL, crc INTEGER NOT NULL, flac BLOB NOT NULL)""",
    """CREATE TABLE profiles (
        recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, packed BLOB NOT NULL)""",
    """CREATE TABLE records (
        speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE, against_narrow INTEGER NOT NULL,
        crc INTEGER NOT NULL, record BLOB NOT NULL, PRIMARY KEY (speaker, against_narrow))""",
    "CREATE TABLE unfinished (task TEXT PRIMARY KEY)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
_SETTINGS = (
    "page_size = 8192",
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = EXTRA",
    "trusted_schema = OFF",
)
_KEPT = "What it held before is safe."
_FAILURES = {
    sqlite3.SQLITE_BUSY: "is kept busy by another program. Try again when that has finished.",
    sqlite3.SQLITE_FULL: f"cannot be written: the disk is full. {_KEPT} Free some space and try again.",
    sqlite3.SQLITE_IOERR: f"is on a disk that is full or failing. {_KEPT} Check the disk and try again.",
    sqlite3.SQLITE_READONLY: "is read-only, and this needs to change it. Work on a copy that you can write.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions, and those of its folder.",
    sqlite3.SQLITE_NOTADB: "is not a gallery. Name one that idiovox enroll made, or a new file to enroll in.",
}
_DAMAGED = "is damaged. Restore a copy of it, or enroll the speakers in a new gallery."

Purpose = Literal["read", "change", "create"]


class DamageError(sqlite3.DatabaseError):
    """What SQLite itself does not notice."""


@contextmanager
def opened(gallery: StrPath, purpose: Purpose) -> Iterator[sqlite3.Connection]:
    """A checked connection. Every failure of the file within the block becomes an error for the user.

    An empty file, which is what an interrupted creation leaves, is a gallery without speakers.
    """
    path = Path(gallery).resolve()
    if purpose == "create":
        _create(path)
    if not path.is_file():
        raise InputError(f"{gallery}: there is no such gallery file. Make one with idiovox enroll.")
    try:
        with closing(_connect(f"{path.as_uri()}?mode=rw")) as db:
            with transaction(db, write=purpose == "create"):
                marks = [db.execute(f"PRAGMA {m}").fetchone()[0] for m in ("application_id", "user_version")]
                if not (blank := not path.stat().st_size):
                    _check_format(gallery, *marks)
                    if purpose != "read":
                        check_throughout(db)
                elif purpose == "create":
                    path.chmod(0o600)
                    _lay_out(db)
            if blank and purpose != "create":
                with closing(_connect(":memory:")) as empty:
                    _lay_out(empty)
                    yield empty
                return
            if purpose != "read":
                finish_erasing(db, gallery)
            yield db
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        kind = ResourceError if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) else InputError
        raise kind(f"{gallery} {_FAILURES.get(code, _DAMAGED)}") from error


def _create(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        raise InputError(f"{path} cannot be made: {error.strerror}. Choose another place.") from error


def _connect(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=WAIT_S, isolation_level=None)
    try:
        for setting in _SETTINGS:
            db.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _lay_out(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)


def _check_format(gallery: StrPath, kind: int, version: int) -> None:
    if kind != APPLICATION_ID:
        raise InputError(f"{gallery} {_FAILURES[sqlite3.SQLITE_NOTADB]}")
    if version > VERSION:
        raise InputError(f"{gallery} was made by a newer idiovox (format {version}). Upgrade idiovox.")
    if version < 1:
        raise DamageError


def check_throughout(db: sqlite3.Connection) -> None:
    """Comes before any writing, which would spread the damage."""
    if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise DamageError


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool) -> Iterator[None]:
    """The block sees one state of the gallery, and its changes are on the disk at its end or not at all."""
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


def verified(content: bytes, crc: int) -> bytes:
    if not isinstance(content, bytes) or zlib.crc32(content) != crc:
        raise DamageError
    return content


def finish_erasing(db: sqlite3.Connection, gallery: StrPath) -> None:
    """Rewrite the file after a removal: deleted rows are zeroed, but pages keep copies of rows that moved."""
    if removals := db.execute("SELECT task FROM unfinished").fetchall():
        try:
            db.execute("VACUUM")
        except sqlite3.OperationalError as error:
            raise ResourceError(
                f"{gallery} may still hold traces of removed speakers, because it could not be rewritten "
                f"({error}). Free twice its size and repeat the command; any change to it finishes the erasing."
            ) from error
        db.executemany("DELETE FROM unfinished WHERE task = ?", removals)
