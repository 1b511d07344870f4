"""Listing, renaming and removing a gallery's speakers."""

import dataclasses
import itertools
import unicodedata
import uuid
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

from idiovox.errors import InputError
from idiovox.gallery import rows
from idiovox.gallery.database import finish_erasing, opened, transaction
from idiovox.gallery.excerpt import Origin
from idiovox.names import lookalikes
from idiovox.recording import StrPath

MOST_NAME_LENGTH = 200


@dataclass(frozen=True)
class EnrolledSpeaker:
    """``speech_s`` leaves out pauses, as the last system to be used found them."""

    speaker: str
    speech_s: float
    recordings: tuple[Origin, ...]

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def speaker_name(typed: str) -> str:
    """One form for every way of typing a name."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not 0 < len(name) <= MOST_NAME_LENGTH or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InputError(
            f"{typed[:60]!r} cannot be a speaker's name. Give 1 to {MOST_NAME_LENGTH} printable characters."
        )
    return name


def list_speakers(gallery: StrPath) -> list[EnrolledSpeaker]:
    """The speakers in order of name, each with the sources of their speech."""
    speakers = []
    with opened(gallery, "read") as db:
        for name, own in itertools.groupby(rows.origins(db), key=lambda row: row[0]):
            _, origins, amounts_s = zip(*own, strict=True)
            speakers.append(EnrolledSpeaker(name, round(sum(filter(None, amounts_s)), 2), origins))
    return speakers


def rename_speaker(gallery: StrPath, old: str, new: str) -> None:
    """Two speakers are never merged: a name that is taken is refused."""
    old, new = speaker_name(old), speaker_name(new)
    with opened(gallery, "change") as db, transaction(db, write=True):
        _require(db, gallery, old)
        if new != old and _has(db, new):
            raise InputError(f"{gallery} already has a speaker named {new!r}. Choose another name.")
        others = [name for (name,) in db.execute("SELECT name FROM speakers WHERE name != ?", [old])]
        if alike := [group[1] for group in lookalikes([new, *others]) if group[0] == new]:
            raise InputError(
                f"{gallery} has a speaker named {alike[0]!r}, and {new!r} differs only in case or spacing.",
                "Choose a clearly different name.",
            )
        db.execute("UPDATE speakers SET name = ? WHERE name = ?", [new, old])


def remove_speakers(gallery: StrPath, *speakers: str) -> None:
    """Erase speakers' names, speech and profiles from the file. If one is unknown, nobody is removed.

    A cache that they were enrolled with still holds their speech and profiles: delete its folder.
    """
    names = dict.fromkeys(map(speaker_name, speakers))
    with opened(gallery, "change") as db:
        with transaction(db, write=True):
            for name in names:
                _require(db, gallery, name)
                db.execute("DELETE FROM speakers WHERE name = ?", [name])
            db.execute("INSERT INTO unfinished VALUES (?)", [f"erasing {uuid.uuid4()}"])
        finish_erasing(db, gallery)


def _has(db: Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM speakers WHERE name = ?", [name]).fetchall())


def _require(db: Connection, gallery: StrPath, name: str) -> None:
    if not _has(db, name):
        raise InputError(
            f"{gallery} has no speaker named {name!r}. See who is there with idiovox gallery list."
        )
