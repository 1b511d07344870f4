"""Tells which of a corpus's speakers a system has already met, without storing names or audio."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from idiovox.engine.model import Provenance
from idiovox.io.audio.reader import sha256
from idiovox.recording import Entry


def short(hexadecimal: Iterable[str]) -> np.ndarray:
    return np.array([int(digest[:15], 16) for digest in hexadecimal], np.int64)


def provenance(entries: Sequence[Entry]) -> Provenance:
    """A hash of each entry's speaker and of its file, in the entries' order."""
    files = {id(e) if (path := e.recording.path) is None else path: e.recording for e in entries}
    digests = {key: sha256(recording) for key, recording in files.items()}
    return Provenance(
        short(hashlib.sha256(entry.speaker.encode(errors="replace")).hexdigest() for entry in entries),
        short(digests[entry.recording.path or id(entry)] for entry in entries),
    )


def joined(*parts: Provenance) -> Provenance:
    return Provenance(
        *(
            np.unique(np.concatenate(hashes))
            for hashes in zip(*((p.speakers, p.files) for p in parts), strict=True)
        )
    )


def speakers_met(entries: Sequence[Entry], own: Provenance, earlier: Provenance) -> set[str]:
    """The speakers whose name, or any of whose files, ``earlier`` holds. ``own`` is the entries' provenance."""
    met = np.isin(own.speakers, earlier.speakers) | np.isin(own.files, earlier.files)
    return {entry.speaker for entry, known in zip(entries, met, strict=True) if known}
