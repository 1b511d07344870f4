"""Files on their way from the page into a case. They wait in the server's private folder."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from idiovox.errors import InputError


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.paths: dict[str, Path] = {}

    @contextmanager
    def adding(self, name: str) -> Iterator[str]:
        """Yield the key of a new upload, which is deleted if the block fails."""
        name = name.strip().strip('"').strip()  # as a case file's reader would
        if Path(name).name != name or not name.strip(".") or "\0" in name:
            raise InputError(f"{name!r} is not the name of a file.", "Rename it.")
        key = secrets.token_hex(16)
        self.paths[key] = self._folder / key / name
        try:
            self.paths[key].parent.mkdir(parents=True)
            yield key
        except BaseException:
            self._delete(key)
            raise

    @contextmanager
    def taking(self, key: str) -> Iterator[Path]:
        """Yield an upload, and then delete it."""
        if key not in self.paths:
            raise InputError("The server no longer has this file.", "Add it again.")
        try:
            yield self.paths[key]
        finally:
            self._delete(key)

    def _delete(self, key: str) -> None:
        shutil.rmtree(self.paths.pop(key).parent, ignore_errors=True)
