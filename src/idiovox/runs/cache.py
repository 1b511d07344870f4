"""Results kept on disk, one file for each recording, so that an interrupted run resumes."""

import functools
import hashlib
import typing
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.audio.reader import sha256
from idiovox.io.packing import pack, unpack
from idiovox.recording import Entry, RecordingLike, StrPath, as_recording


def recording_key(item: RecordingLike | Entry) -> str:
    """A hash of what a result can depend on: the audio, its name, the selection, labels, turns and text.

    Folders are left out, so a corpus can move.
    """
    recording = item.recording if isinstance(item, Entry) else as_recording(item)
    parts: dict[str, Any] = vars(recording) | {"source": (sha256(recording), recording.name)}
    del parts["given_as"]
    if isinstance(recording.source, np.ndarray):
        parts["array"] = (recording.source.dtype.str, recording.source.shape)
    for field in ("labels", "turns"):
        if parts[field] is not None:
            parts[field] = (Path(parts[field]).read_bytes(), Path(parts[field]).suffix)
    parts["spans"] = [(float(start), float(end)) for start, end in recording.spans]
    if isinstance(item, Entry):
        parts["entry"] = (item.text, item.language)
    return hashlib.sha256(pack(parts)).hexdigest()


class ResultCache:
    """The results of one function. Only their owner can read them: they describe people's voices."""

    def __init__(self, folder: StrPath, function: Callable, label: str, key: Callable[[Any], str]) -> None:
        while isinstance(function, functools.partial):
            function = function.func
        self._kind = typing.get_type_hints(function).get("return", Any)
        self._job = (version("idiovox"), function.__module__, function.__qualname__, label)
        self._folder, self._key = Path(folder), key
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{folder}: cannot hold a cache ({error.strerror}). Name another folder."
            ) from error

    def place(self, item: object) -> Path | None:
        """Where the item's result belongs; None if its files cannot be read, which the work will report."""
        try:
            return self._folder / f"{hashlib.sha256(pack((self._job, self._key(item)))).hexdigest()}.npz"
        except InputError, OSError:
            return None

    def load(self, place: Path) -> Any:
        """Raises KeyError if there is no result, or only a damaged one."""
        try:
            return unpack(place.read_bytes(), self._kind)
        except (OSError, ValueError) as error:
            raise KeyError(place) from error

    def save(self, place: Path, result: object) -> None:
        with replacing(place, private=True, durable=False) as temporary:  # a damaged entry is made again
            temporary.write_bytes(pack(result))
