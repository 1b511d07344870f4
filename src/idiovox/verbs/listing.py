"""The recordings that a verb is given, whether or not their speakers are known."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePath

import numpy as np

from idiovox.errors import InputError
from idiovox.io.tables.corpus import read_corpus
from idiovox.io.tables.folders import audio_files, is_audio
from idiovox.io.text import reading
from idiovox.names import folded, listed
from idiovox.recording import Entry, Recording, RecordingLike, as_recording

RecordingsLike = RecordingLike | Entry | Iterable[RecordingLike | Entry]
"""A corpus, a folder of audio, one recording, or a list of recordings or of entries."""

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_DEPTH = 16


def as_entries(audio: RecordingsLike, *, by_layout: bool = True) -> list[Entry]:
    """An entry for each recording. Its speaker is "" where nothing says who that is.

    Args:
        by_layout: Whether a folder that has a manifest, or only subfolders, is a corpus.
    """
    if isinstance(audio, str | os.PathLike):
        path = Path(audio)
        with reading(path):
            if path.is_dir():
                return _of_folder(path, by_layout)
        if path.suffix.lower() in TABLE_SUFFIXES or not path.exists():
            return read_corpus(path)
    pair = isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[0], np.ndarray)
    items: list = (
        [audio] if pair or not isinstance(audio, Iterable) or isinstance(audio, str) else list(audio)
    )
    if not items or isinstance(audio, np.ndarray) or any(isinstance(item, np.ndarray) for item in items):
        raise InputError("There is no recording.", "Give paths, or (samples, rate_hz) for each array.")
    return [item if isinstance(item, Entry) else _unnamed(item, row) for row, item in enumerate(items, 1)]


def _unnamed(audio: RecordingLike, row: int) -> Entry:
    recording = as_recording(audio)
    return Entry(recording, "", columns={"path": str(recording.path or f"array {row}")})


def _of_folder(folder: Path, by_layout: bool) -> list[Entry]:
    top = [file for file in folder.iterdir() if file.is_file() and not file.name.startswith(".")]
    if by_layout and (any(folded(file.stem) == "manifest" for file in top) or not any(map(is_audio, top))):
        return read_corpus(folder)
    names = {file: file.relative_to(folder).as_posix() for file in audio_files(folder, depth=_DEPTH)}
    if not names:
        raise InputError(f"{folder} holds no audio files.", "Give the folder that has the recordings.")
    return [Entry(Recording(file, given_as=name), "", columns={"path": name}) for file, name in names.items()]


def entry_path(entry: Entry) -> str:
    """The path as the manifest has it."""
    return entry.columns.get("path") or str(entry.recording)


def entry_name(entry: Entry) -> str:
    """`entry_path`, with the channel and the times if only a part is used."""
    recording = entry.recording
    parts = [f"channel {recording.channel}"] if recording.channel else []
    parts += [f"{start:.10g}-{end:.10g} s" for start, end in recording.spans]
    return entry_path(entry) + (f" ({listed(parts)})" if parts else "")


def without_shared_folder(paths: Sequence[str]) -> list[str]:
    parts = [PurePath(path).parts for path in paths]
    folders = zip(*(own[:-1] for own in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return ["/".join(own[shared:]) for own in parts]


def selected(entries: Iterable[Entry], *, channel: int | None, one_voice: bool) -> list[Recording]:
    """The entries' recordings, with a channel for those that name none."""
    recordings = (entry.recording for entry in entries)
    return [replace(r, channel=r.channel or channel, one_voice=r.one_voice or one_voice) for r in recordings]
