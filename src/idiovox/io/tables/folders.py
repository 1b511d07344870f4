"""The recordings in a folder. Their content says which files those are, and the rest are listed."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.audio.reader import holds_audio
from idiovox.names import folded, listed

# These count even if they cannot be decoded, so that the work reports why.
_AUDIO_SUFFIX = re.compile(
    r"\.(3gpp?|aac|ac3|aif[cf]?|amr|au|avi|awb|caf|flac|g722|gsm|m4[av]|mk[av]|mov|mp[234g]|mpeg|nist|og[ag]"
    r"|opus|rf64|sph|spx|w64|wave?|webm|wm[av]|wv)",
    re.IGNORECASE,
)
_ANNOTATION = re.compile(
    r"(.+?)(\.(normalized|original|trans))?\.(textgrid|eaf|phn|wrd|ctm|lab|txt|rttm|srt|vtt|json)"
)
_LITTER = (".", "__MACOSX", "Thumbs.db", "desktop.ini")
_SHOWN = 50


class PassedOverWarning(UserWarning):
    """A folder holds files that are neither recordings nor their annotations."""


def is_audio(path: Path) -> bool:
    return bool(_AUDIO_SUFFIX.fullmatch(path.suffix)) or holds_audio(path)


def audio_files(folder: Path, *, depth: int) -> list[Path]:
    """The recordings down to ``depth`` folders below, in order of name. Links are followed.

    One `PassedOverWarning` names all else, but for hidden files and annotations named after a recording.
    """
    members = list(_members(folder, depth))
    notes = {path: found for path in members if (found := _ANNOTATION.fullmatch(folded(path.name)))}
    audio = [path for path in members if path not in notes and not path.is_dir() and is_audio(path)]
    stems = {(path.parent, folded(name)) for path in audio for name in (path.stem, path.name)}
    used = {*audio, *(path for path, name in notes.items() if name[3] or (path.parent, name[1]) in stems)}
    if passed := [path.relative_to(folder).as_posix() for path in members if path not in used]:
        shown = listed(passed, _SHOWN)
        warnings.warn(f"Passed over in {folder}, as no recordings: {shown}.", PassedOverWarning, stacklevel=2)
    return audio


def _members(folder: Path, depth: int) -> Iterator[Path]:
    """Files, and the folders that lie too deep."""
    try:
        members = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(
            f"cannot be listed ({error.strerror}).", "Check its name and permissions.", subject=folder
        ) from None
    for member in members:
        if not member.name.startswith(_LITTER):
            yield from _members(member, depth - 1) if depth and member.is_dir() else [member]
