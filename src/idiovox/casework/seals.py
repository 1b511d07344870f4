"""Whether the exhibits are still the files that the case was made from."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from idiovox.casework.model import Case, Exhibit
from idiovox.engine.file import SystemLike, load_system
from idiovox.errors import InputError
from idiovox.io.audio.reader import sha256


def fault(exhibit: Exhibit, digest_of: Callable[[Path], str] = sha256) -> str | None:
    """What is wrong with an exhibit's files, if anything."""
    for role, path in exhibit.files.items():
        try:
            digest = digest_of(path)
        except InputError as error:
            return f"its {role} file is missing or unreadable ({error.finding.rpartition('. ')[0]})."
        if role == "audio" and exhibit.sha256 not in ("", digest):
            return f"it has changed: the SHA-256 of {path} is {digest}, and the case has {exhibit.sha256}."
    return None


def checked_digests(case: Case) -> dict[str, dict[str, str]]:
    """The SHA-256 of each exhibit's files, by their roles. An InputError names all that are missing or changed."""
    digest_of = functools.cache(sha256)
    if faults := [f'Exhibit "{e.name}": {text}' for e in case.exhibits if (text := fault(e, digest_of))]:
        raise InputError(
            " ".join(faults),
            "Restore the original file or correct its path. If it was replaced on purpose, delete its sha256.",
        )
    return {e.name: {role: digest_of(path) for role, path in e.files.items()} for e in case.exhibits}


def sealed(case: Case, system: SystemLike = None) -> Case:
    """The case with the SHA-256 of every exhibit and of its system. One that it already has is never replaced."""
    digests = checked_digests(case)
    case = case.with_each(lambda exhibit: replace(exhibit, sha256=digests[exhibit.name]["audio"]))
    return replace(case, system_sha256=case.system_sha256 or load_system(system or case.system).sha256)
