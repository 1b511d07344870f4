"""Finding the files that a table names, whichever system it was typed on."""

import os
from pathlib import Path, PureWindowsPath

from idiovox.names import folded


class Locator:
    """Finds files relative to a folder. Each folder is listed once at most."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, cell: str) -> Path:
        """The file that the cell names; if there is none, where it should have been.

        Backslashes, letter case and the Unicode form of accents may differ from the disk's. A Windows
        path from another machine is followed from the part that has this folder's name.
        """
        typed = cell.strip().strip('"').replace("\0", "")
        path = self.folder / os.path.expanduser(typed)  # noqa: PTH111 - leaves an unknown ~user alone
        if os.path.exists(path):  # noqa: PTH110 - False, not an error, for a name that is too long
            return path
        windows = PureWindowsPath(typed)
        path = self.folder / windows.as_posix()
        if windows.drive:
            folders = [folded(part) for part in windows.parts[:-1]]
            if folded(self.folder.name) not in folders:
                return Path(typed)
            path = self.folder.joinpath(*windows.parts[folders.index(folded(self.folder.name)) + 1 :])
        base = self.folder if path.is_relative_to(self.folder) else Path(path.anchor)
        found = base
        for part in path.relative_to(base).parts:
            child = found / part if part == ".." else self.child(found, part)
            if child is None:
                return path
            found = child
        return found

    def child(self, folder: Path, name: str) -> Path | None:
        """The folder's member of that name, or else the only one that differs in case or accents' form."""
        if folder not in self._listings:
            listing = self._listings.setdefault(folder, {})
            try:
                for member in folder.iterdir():
                    listing.setdefault(folded(member.name), []).append(member.name)
            except OSError:
                return None
        names = self._listings[folder].get(folded(name), [])
        return folder / name if name in names else folder / names[0] if len(names) == 1 else None
