"""The files that the page was given. They live in a private temporary folder, under names nobody can guess."""

import os
import re
import secrets
import shutil
import tempfile
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.audio.reader import AudioReader
from idiovox.recording import Recording

PLAY_RATE_HZ = 16_000
PEAKS_PER_S = 200


class Uploads:
    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="idiovox-"))
        self._paths: dict[str, Path] = {}

    @contextmanager
    def adding(self, name: str) -> Iterator[str]:
        """Yield the key of a new upload, which is deleted if the block fails."""
        if Path(name).name != name or not name.strip(".") or "\0" in name:
            raise InputError(f"{name!r} is not the name of a file. Rename it.")
        key = secrets.token_hex(16)
        self._paths[key] = self._folder / key / "original" / name
        try:
            self._paths[key].parent.mkdir(parents=True)
            yield key
        except BaseException:
            self.delete(key)
            raise

    def path(self, key: str) -> Path:
        if key not in self._paths:
            raise InputError("The server no longer has this recording. Remove it and add it again.")
        return self._paths[key]

    def playable(self, key: str, channel: int) -> Path:
        """Where `decode` puts a channel."""
        return self.path(key).parents[1] / f"{channel}.wav"

    def decode(self, key: str, channel: int) -> np.ndarray:
        """Write a channel as 16-bit WAV, which any browser plays. Returns its peak levels, from 0 to 255."""
        peaks, step = [], PLAY_RATE_HZ // PEAKS_PER_S
        with replacing(self.playable(key, channel)) as temporary, wave.open(str(temporary), "wb") as file:
            file.setparams((1, 2, PLAY_RATE_HZ, 0, "NONE", ""))
            for block in AudioReader(Recording(self.path(key), channel=channel)).blocks(PLAY_RATE_HZ):
                file.writeframes((block.clip(-1, 1) * 32767).astype(np.int16).tobytes())
                peaks.append(np.maximum.reduceat(np.abs(block), np.arange(0, len(block), step)))
        levels = np.concatenate([np.zeros(0), *peaks])
        return (255 * levels / levels.max(initial=1e-9)).astype(np.uint8)

    def without_folders(self, message: str) -> str:
        folder, slash = re.escape(str(self._folder)), re.escape(os.sep)
        return re.sub(rf"{folder}{slash}\w+{slash}(original{slash})?", "", message)

    def delete(self, key: str) -> None:
        if self._paths.pop(key, None):
            shutil.rmtree(self._folder / key, ignore_errors=True)

    def delete_all(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
