"""The system file: one self-contained archive with a format version and no pickle."""

import dataclasses
import functools
import hashlib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np

from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.packing import pack, unpack
from idiovox.recording import StrPath

FORMAT, VERSION = "idiovox system", 1
MOST_BYTES = 1 << 30

SystemLike = System | StrPath | None


@dataclass(frozen=True)
class _Envelope:
    """Never changes, so that any release can read any file's version."""

    format: str
    version: int
    content: bytes


def with_precision(system: System, dtype: type) -> System:
    """The system with its cues' models in another float type. Files hold 16 bits; sums need 32."""
    pairings = {
        name: dataclasses.replace(
            pairing,
            models={
                cue: {key: x.astype(dtype) for key, x in model.items()}
                for cue, model in pairing.models.items()
            },
        )
        for name, pairing in system.pairings.items()
    }
    return dataclasses.replace(system, pairings=pairings)


def system_bytes(system: System) -> bytes:
    return pack(_Envelope(FORMAT, VERSION, pack(with_precision(system, np.float16))))


def save_system(system: System, path: StrPath) -> None:
    """Write a system file atomically."""
    with replacing(path) as temporary:
        temporary.write_bytes(system_bytes(system))


def system_from_bytes(data: bytes, name: str) -> System:
    try:
        envelope = unpack(data, _Envelope)
        if envelope.format != FORMAT:
            raise ValueError(envelope.format)
        if envelope.version > VERSION:
            raise InputError(
                f"{name} was made by a newer idiovox (format {envelope.version}). Upgrade idiovox."
            )
        system = with_precision(unpack(envelope.content, System), np.float32)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{name} is not a system file, or is damaged. Make one with idiovox calibrate."
        ) from error
    neural = system.networks.neural
    if (neural and hashlib.sha256(neural).hexdigest()) != system.neural_sha256:
        raise InputError(
            f"{name} holds another neural model than the one it was calibrated with. Calibrate again."
        )
    return system


@functools.cache
def _default() -> System:
    return system_from_bytes(
        (resources.files("idiovox") / "data" / "default.idiovox").read_bytes(), "The default system"
    )


def load_system(system: SystemLike = None) -> System:
    """The system in a file, or the one that ships for None or ``"default"``. A System is passed through."""
    if isinstance(system, System):
        return system
    if system is None or str(system) == "default":
        return _default()
    path = Path(system)
    if not path.is_file():
        raise InputError(f"{path}: there is no such system file. Make one with idiovox calibrate.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(
            f"{path} is over 1 GB, too large for a system file. Make one with idiovox calibrate."
        )
    return system_from_bytes(path.read_bytes(), str(path))
