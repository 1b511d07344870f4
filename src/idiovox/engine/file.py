"""The system file: one self-contained archive with a format version and no pickle."""

import functools
import hashlib
import os
from importlib import resources
from pathlib import Path

import msgspec

from idiovox.engine import format_1
from idiovox.engine.model import System, SystemFile
from idiovox.engine.schema import StoredSystem, stored_system, system_of
from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim, own_archive
from idiovox.io.packing import pack, unpack
from idiovox.recording import StrPath

FORMAT, VERSION = "idiovox system", 2
MOST_BYTES = 1 << 30
VARIABLE = "IDIOVOX_SYSTEM"
DEFAULT = "default"
OWN = own_archive("value.json", "0.bin")
"""Recognises a system file."""

SystemLike = System | StrPath | None


class _Envelope(msgspec.Struct):
    """Never changes, so that any release can read any file's version."""

    format: str
    version: int
    content: bytes


def enveloped(content: bytes, version: int = VERSION) -> bytes:
    return pack({"fields": _Envelope(FORMAT, version, content)})


def system_bytes(system: System) -> bytes:
    return enveloped(pack(stored_system(system)))


def save_system(system: System, path: StrPath, *, force: bool = False) -> None:
    """Write a system file that only its owner can read. Without ``force``, only a system file is replaced."""
    claim(path, force=force, own=OWN)
    with replacing(path, private=True) as temporary:
        temporary.write_bytes(system_bytes(system))


def system_from_bytes(data: bytes, name: str) -> System:
    reported = None
    try:
        envelope = unpack(data, dict[str, _Envelope])["fields"]
        if envelope.format != FORMAT:
            raise ValueError(envelope.format)
        if envelope.version > VERSION:
            raise InputError(
                f"{name} was made by a newer idiovox (format {envelope.version}).", "Upgrade idiovox."
            )
        if envelope.version == 1:
            stored, reported = format_1.migrated(envelope.content), format_1.reported_sha256(envelope.content)
        else:
            stored = unpack(envelope.content, StoredSystem)
        system = system_of(stored)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{name} is not a system file, or is damaged.", "Make one with idiovox calibrate."
        ) from error
    neural = system.networks.neural
    if (neural and hashlib.sha256(neural).hexdigest()) != system.neural_sha256:
        raise InputError(
            f"{name} holds another neural model than the one it was calibrated with.", "Calibrate again."
        )
    file = SystemFile(Path(name).name, hashlib.sha256(data).hexdigest(), envelope.version, reported)
    object.__setattr__(system, "file", file)
    return system


@functools.cache
def _default() -> System:
    return system_from_bytes((resources.files("idiovox") / "data" / "default.idiovox").read_bytes(), DEFAULT)


def is_system(path: Path) -> bool:
    """Whether a path that could be a recording names a system."""
    return path.suffix.lower() == ".idiovox" or OWN(path) if path.is_file() else str(path) == DEFAULT


def chosen(system: SystemLike) -> SystemLike:
    """The system that was asked for, in the call or else by the environment; None if neither names one."""
    return system if system is not None else os.environ.get(VARIABLE) or None


def load_system(system: SystemLike = None) -> System:
    """The system in a file, or the one that ships for ``"default"``. A System is passed through.

    None stands for the file that ``IDIOVOX_SYSTEM`` names, or else for the one that ships.
    """
    named = chosen(system)
    if isinstance(named, System):
        return named
    if named is None or str(named) == DEFAULT:
        return _default()
    path = Path(named).expanduser()
    if not path.is_file():
        remedy = "Make one with idiovox calibrate." if system is not None else f"Correct or unset {VARIABLE}."
        raise InputError("there is no such system file.", remedy, subject=path)
    if path.stat().st_size > MOST_BYTES:
        raise InputError(
            f"{path} is over 1 GB, too large for a system file.", "Make one with idiovox calibrate."
        )
    return system_from_bytes(path.read_bytes(), str(path))
