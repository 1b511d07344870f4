"""The one rule on overwriting. Whatever writes a file for the user claims its place first."""

import csv
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from idiovox.errors import InputError
from idiovox.recording import Entry, Recording, StrPath

Own = Callable[[Path], bool]
"""Whether a file is plainly the writer's own earlier output. What people edit, such as a TextGrid, has no such test."""

_HEAD_BYTES = 4096


def claim(
    path: StrPath | None, *, inputs: Iterable[object] = (), force: bool = False, own: Own | None = None
) -> None:
    """Refuse, before the work starts, to write where something would be lost or nothing can be written.

    Args:
        path: None stands for an output that was not asked for.
        inputs: What the work reads, which is never replaced: paths, `Recording` and `Entry` objects, and
            lists of these. Anything else is passed over. It is consumed only if a file is at ``path``.
        force: Replace any other file.
        own: Recognises the files that may be replaced without ``force``.
    """
    if path is None:
        return
    path = Path(path)
    if path.is_dir():
        raise InputError("This is a folder.", "Give the name of a file to write.", subject=path)
    if path.exists() and not path.is_file():
        return  # a device or a pipe
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"{path} cannot be written.", "Choose a folder that you may write to.")
    if not path.exists():
        return
    if any(os.path.exists(file) and path.samefile(file) for file in input_files(inputs)):  # noqa: PTH110 - any name
        raise InputError(f"{path} is one of the inputs, and would be lost.", "Name another file to write.")
    if not (force or path.stat().st_size == 0 or (own and os.access(path, os.R_OK | os.W_OK) and own(path))):
        raise InputError(
            f"{path} already exists, and would be lost.", "Name another file, or replace it with {force}."
        )


def claim_folder(
    folder: StrPath | None,
    names: Iterable[str],
    *,
    last: str,
    own: Own,
    inputs: Iterable[object] = (),
    force: bool = False,
) -> None:
    """`claim` the files of one result in a folder. Other files there are never touched.

    Args:
        last: The file that is written after all ``names``, and that ``own`` recognises. The others count
            as earlier output too, unless they have changed since it was written.
    """
    if folder is None:
        return
    summary, inputs = Path(folder) / last, list(inputs)
    claim(summary, inputs=inputs, force=force, own=own)

    def unchanged(path: Path) -> bool:
        return summary.is_file() and own(summary) and path.stat().st_mtime_ns <= summary.stat().st_mtime_ns

    for name in names:
        claim(Path(folder) / name, inputs=inputs, force=force, own=unchanged)


def own_text(*marks: str) -> Own:
    """A file that has all of these near its start."""

    def own(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\r\n", b"\n")
        return all(mark.encode() in head for mark in marks)

    return own


def own_report(title: str) -> Own:
    """An HTML report whose title starts so."""
    return own_text("<!doctype html>", "content=\"default-src 'none';", f"<title>{title}")


def own_csv(header: Sequence[str]) -> Own:
    """A table with exactly this header, to which no column and no note has been added."""

    def own(path: Path) -> bool:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(file, strict=True)
            try:
                return next(rows, None) == list(header) and set(map(len, rows)) <= {len(header)}
            except csv.Error, UnicodeDecodeError:
                return False

    return own


def own_archive(*members: str) -> Own:
    """A zip or ``.npz`` archive that has these members."""

    def own(path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as archive:
                return set(members) <= set(archive.namelist())
        except zipfile.BadZipFile:
            return False

    return own


def input_files(inputs: Iterable[object]) -> Iterator[StrPath]:
    """The files that `claim`'s ``inputs`` stand for."""
    for item in inputs:
        if isinstance(item, str | os.PathLike):
            yield item
        elif isinstance(item, Entry):
            yield from input_files([item.recording, item.files])
        elif isinstance(item, Recording):
            yield from input_files([item.path, item.labels, item.turns])
        elif isinstance(item, list | tuple):
            yield from input_files(item)
