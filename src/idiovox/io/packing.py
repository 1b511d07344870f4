"""Dataclasses of arrays, numbers and strings as bytes, without pickle.

The bytes are a NumPy ``.npz`` archive: ``value.json`` holds the structure, and each array is a member
that it names. The caller's type annotations alone decide which classes are built. The data never
names anything to import or call.
"""

import io
import json
import math
import zipfile
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

_STRUCTURE = "value.json"


def pack(value: object) -> bytes:
    """The same value always gives the same bytes.

    Args:
        value: Any nesting of what msgspec knows, such as dataclasses, and of arrays (not of objects).
    """
    members: dict[str, bytes] = {}

    def member(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            members[name := f"{len(members)}.npy"] = array_bytes(value)
            return {"array": name}
        if isinstance(value, bytes):
            members[name := f"{len(members)}.bin"] = value
            return {"bytes": name}
        raise TypeError(f"cannot pack a {type(value).__name__}")

    plain = msgspec.to_builtins(value, str_keys=True, builtin_types=(bytes,), enc_hook=member)
    structure = json.dumps(plain, separators=(",", ":"), default=member).encode()
    return archived({_STRUCTURE: structure, **members})


def archived(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            info = zipfile.ZipInfo(name)  # a fixed date
            info.create_system = 0  # and the same header on every platform
            archive.writestr(info, content)
    return buffer.getvalue()


def members_of(data: bytes) -> dict[str, bytes]:
    """Raises ValueError if the archive is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(info.file_size for info in archive.infolist()) > len(data):
                raise ValueError("it is compressed")  # a small file stays small in memory
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, EOFError, RuntimeError, OSError) as error:
        raise ValueError(f"damaged data ({error})") from error


def plain_value(data: bytes, each_object: Callable[[dict], Any] = lambda node: node) -> Any:
    """The structure as lists and dictionaries, with its arrays and bytes in place."""
    members = members_of(data)

    def placed(node: dict) -> Any:
        match node:
            case {"array": str(name)} if name in members:
                return array_of(members[name])
            case {"bytes": str(name)} if name in members:
                return members[name]
        return each_object(node)

    return json.loads(members.get(_STRUCTURE, b""), object_hook=placed)


def unpack[T](data: bytes, kind: type[T]) -> T:
    """The value that `pack` was given, which must be of the type ``kind``, such as ``list[Profile]``.

    Raises:
        ValueError: The bytes are damaged or hold another type.
    """
    return converted(plain_value(data), kind)


def converted[T](plain: object, kind: type[T]) -> T:
    return msgspec.convert(plain, kind, str_keys=True, builtin_types=(bytes,))


def array_bytes(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), np.asarray(array, order="C"), allow_pickle=False)
    return buffer.getvalue()


def array_of(data: bytes) -> np.ndarray:
    """Like `numpy.load`, but a damaged header cannot ask for more memory than the data fills."""
    np.lib.format.read_magic(buffer := io.BytesIO(data))
    shape, _, dtype = np.lib.format.read_array_header_1_0(buffer)
    return np.frombuffer(data, dtype, math.prod(shape), buffer.tell()).reshape(shape).copy()
