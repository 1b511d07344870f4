"""A corpus: a manifest, or a folder laid out as ``speaker/[session/]audio``."""

import os
import unicodedata
import warnings
from collections.abc import Iterable
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.tables.folders import audio_files
from idiovox.io.tables.manifest import read_manifest
from idiovox.io.tables.sidecars import Sidecars
from idiovox.io.text import reading
from idiovox.names import listed, lookalikes
from idiovox.recording import Entry, Recording, StrPath

CorpusLike = StrPath | Iterable[Entry]

_MANIFESTS = ("manifest.csv", "manifest.tsv", "manifest.xlsx")


def read_corpus(path: StrPath) -> list[Entry]:
    """The recordings of a manifest (CSV, TSV, xlsx) or of a ``speaker/[session/]audio`` folder.

    No audio is decoded. Phone labels and transcripts are found beside the audio, and all bad rows are
    reported in one `InputError`. A folder that holds a ``manifest.csv`` is read through it.
    """
    path = Path(path)
    with reading(path):
        locator = Locator(path)
        tables = (locator.child(locator.folder, name) for name in _MANIFESTS)
        manifest = next(filter(None, tables), None) if path.is_dir() else path
        entries = read_manifest(manifest) if manifest else _read_folder(locator, path)
    if doubt := _lookalikes(entries):
        remedy = "Spell one person's name one way, and give different people clearly different names."
        raise InputError(doubt, remedy, subject=path)
    return entries


def _lookalikes(entries: list[Entry]) -> str:
    """One person under two names would be compared with themselves as with a stranger."""
    groups = [" and ".join(map(repr, group)) for group in lookalikes(entry.speaker for entry in entries)]
    shown = listed(groups, 20, between="; ")
    return f"Speakers' names differ only in case or spacing: {shown}." if groups else ""


def as_corpus(corpus: CorpusLike) -> list[Entry]:
    """Entries from a path, or from entries."""
    if isinstance(corpus, str | os.PathLike):
        return read_corpus(corpus)
    entries = list(corpus)
    if not entries or not all(isinstance(entry, Entry) for entry in entries):
        raise InputError("A corpus is the path of a manifest or a folder, or one or more Entry objects.")
    if doubt := _lookalikes(entries):  # a program's own ids may well differ so
        warnings.warn(f"{doubt} They count as different people.", stacklevel=3)
    return entries


def _read_folder(locator: Locator, root: Path) -> list[Entry]:
    sidecars = Sidecars(locator)
    remedy = "Lay it out as speaker/audio or speaker/session/audio, or give a manifest."
    entries, problems = [], []
    for audio in audio_files(root, depth=6):
        relative = audio.relative_to(root)
        if len(relative.parts) not in (2, 3):
            raise InputError(f"{root}: the place of {relative} does not say who its speaker is. {remedy}")
        speaker, *session = (unicodedata.normalize("NFC", part) for part in relative.parts[:-1])
        try:
            file = locator.folder / relative
            recording = Recording(file, labels=sidecars.labels(file), given_as=relative.as_posix())
            text, files = sidecars.text(file)
        except InputError as error:
            problems.append(f"  {error}")
            continue
        columns = {"path": relative.as_posix(), "speaker": speaker, "session": "".join(session)}
        entries.append(Entry(recording, speaker, columns["session"] or None, None, text, columns, files))
    if problems:
        raise InputError("\n".join([f"{root} has files beside the audio that cannot be read:", *problems]))
    if not entries:
        raise InputError(f"{root} holds no audio files. {remedy}")
    return entries
