"""A corpus: a manifest, or a folder laid out as ``speaker/[session/]audio``."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.tables.manifest import read_manifest
from idiovox.io.tables.sidecars import Sidecars
from idiovox.io.text import reading
from idiovox.recording import Entry, Recording, StrPath

CorpusLike = StrPath | Iterable[Entry]

AUDIO_SUFFIX = re.compile(
    r"\.(3gpp?|aac|ac3|aif[cf]?|amr|au|avi|awb|caf|flac|g722|gsm|m4[av]|mk[av]|mov|mp[234g]|mpeg|nist|og[ag]"
    r"|opus|rf64|sph|spx|w64|wave?|webm|wm[av]|wv)",
    re.IGNORECASE,
)
_MANIFESTS = ("manifest.csv", "manifest.tsv", "manifest.xlsx")


def read_corpus(path: StrPath) -> list[Entry]:
    """The recordings of a manifest (CSV, TSV, xlsx) or of a ``speaker/[session/]audio`` folder.

    No audio is opened. Phone labels and transcripts are found beside the audio, and all bad rows are
    reported in one `InputError`. A folder that holds a ``manifest.csv`` is read through it.
    """
    path = Path(path)
    with reading(path):
        if not path.is_dir():
            return read_manifest(path)
        locator = Locator(path)
        for name in _MANIFESTS:
            if manifest := locator.child(locator.folder, name):
                return read_manifest(manifest)
        return _read_folder(locator)


def as_corpus(corpus: CorpusLike) -> list[Entry]:
    """Entries from a path, or from entries."""
    if isinstance(corpus, str | os.PathLike):
        return read_corpus(corpus)
    entries = list(corpus)
    if not entries or not all(isinstance(entry, Entry) for entry in entries):
        raise InputError("A corpus is the path of a manifest or a folder, or one or more Entry objects.")
    return entries


def _read_folder(locator: Locator) -> list[Entry]:
    root, sidecars = locator.folder, Sidecars(locator)
    remedy = "Lay it out as speaker/audio or speaker/session/audio, or give a manifest."
    entries, problems = [], []
    for audio in audio_files(root, depth=6):
        relative = audio.relative_to(root)
        if len(relative.parts) not in (2, 3):
            raise InputError(f"{root}: the place of {relative} does not say who its speaker is. {remedy}")
        speaker, *session = (unicodedata.normalize("NFC", part) for part in relative.parts[:-1])
        try:
            recording, text = Recording(audio, labels=sidecars.labels(audio)), sidecars.text(audio)
        except InputError as error:
            problems.append(f"  {error}")
            continue
        columns = {"path": relative.as_posix(), "speaker": speaker, "session": "".join(session)}
        entries.append(Entry(recording, speaker, columns["session"] or None, text=text, columns=columns))
    if problems:
        raise InputError("\n".join([f"{root} has files beside the audio that cannot be read:", *problems]))
    if not entries:
        raise InputError(f"{root} holds no audio files. {remedy}")
    return entries


def audio_files(folder: Path, *, depth: int) -> Iterator[Path]:
    """In order of name. Links are followed; hidden files and what archivers leave behind are not."""
    for member in sorted(folder.iterdir(), key=lambda path: path.name):
        if member.name.startswith((".", "__MACOSX")):
            continue
        if not member.is_dir():
            if AUDIO_SUFFIX.fullmatch(member.suffix):
                yield member
        elif depth:
            yield from audio_files(member, depth=depth - 1)
