"""Whether the exhibits are still the files that the case was made from."""

from dataclasses import replace

from idiovox.casework.model import SIDES, Case, Exhibit
from idiovox.engine.file import SystemLike, load_system
from idiovox.errors import InputError
from idiovox.io.audio.reader import sha256


def fault(exhibit: Exhibit) -> str | None:
    """What is wrong with an exhibit's files, if anything."""
    for role, path in exhibit.files.items():
        try:
            digest = sha256(path)
        except InputError as error:
            return f"its {role} file is missing or unreadable ({error.finding.rpartition('. ')[0]})."
        if role == "audio" and exhibit.sha256 not in ("", digest):
            return f"it has changed: the SHA-256 of {path} is {digest}, and the case has {exhibit.sha256}."
    return None


def faults(case: Case) -> dict[str, str]:
    """By the names of the exhibits that are missing or changed."""
    return {exhibit.name: found for exhibit in case.exhibits if (found := fault(exhibit))}


def refuse_faults(case: Case) -> None:
    if found := faults(case):
        raise InputError(
            " ".join(f'Exhibit "{name}": {text}' for name, text in found.items()),
            "Restore the original file or correct its path. If it was replaced on purpose, delete its sha256.",
        )


def sealed(case: Case, system: SystemLike = None) -> Case:
    """The case with the SHA-256 of every exhibit and of its system. One that it already has is never replaced."""
    refuse_faults(case)
    known, questioned = (
        tuple(
            replace(exhibit, sha256=exhibit.sha256 or sha256(exhibit.path)) for exhibit in getattr(case, side)
        )
        for side in SIDES
    )
    digest = case.system_sha256 or load_system(system or case.system).sha256
    return replace(case, known=known, questioned=questioned, system_sha256=digest)
