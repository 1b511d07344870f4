"""Tells which of a corpus's speakers a system has already met, without storing a user's names or audio."""

import hashlib
import re
from collections.abc import Iterable, Sequence

import numpy as np

from idiovox.engine.model import Provenance
from idiovox.io.audio.reader import sha256
from idiovox.recording import Entry

_PUBLISHED_NAMES = {
    r"(\d+)-\d+-\d{4}": "ls{}",  # LibriSpeech
    r"(\d{4})_[a-z]{3}_[a-z]{3}_[a-z]{2}": "crema{}",
    r"([0-9a-f]{8})_nohash_\d+": "sc{}",  # Speech Commands
    r"0(\d{4})\d{4}": "so{}",  # speechocean762
    r"c?[ae]n\d+-([mf][a-z0-9]{3,4})-b": "{}",  # AN4
}
"""How the corpora that the shipped networks were trained on name their files, and the speaker's id that follows."""


def short(hexadecimal: Iterable[str]) -> np.ndarray:
    return np.array([int(digest[:15], 16) for digest in hexadecimal], np.int64)


def id_hashes(ids: Iterable[str]) -> np.ndarray:
    """Anybody can check a guess against these, so only the ids of public corpora are ever stored so."""
    return short(hashlib.sha256(one.encode(errors="replace")).hexdigest() for one in ids)


def file_hashes(entries: Sequence[Entry]) -> np.ndarray:
    """One for each entry, in their order."""
    files = {id(e) if (path := e.recording.path) is None else path: e.recording for e in entries}
    digests = {key: sha256(recording) for key, recording in files.items()}
    return short(digests[entry.recording.path or id(entry)] for entry in entries)


def _published_id(entry: Entry) -> str:
    stem = entry.recording.path.stem.lower() if entry.recording.path else ""
    for pattern, form in _PUBLISHED_NAMES.items():
        if found := re.fullmatch(pattern, stem):
            return form.format(found[1])
    return f"cv{entry.speaker[:8]}" if stem.startswith("common_voice_") else entry.speaker


def speakers_met(entries: Sequence[Entry], files: np.ndarray, earlier: Provenance) -> set[str]:
    """The speakers whose id, or any of whose files, ``earlier`` holds. ``files`` are the entries' hashes."""
    met = np.isin(files, earlier.files)
    for ids in ([entry.speaker for entry in entries], map(_published_id, entries)):
        met |= np.isin(id_hashes(ids), earlier.speakers)
    return {entry.speaker for entry, known in zip(entries, met, strict=True) if known}
