"""Frozen dataclasses of arrays, numbers and strings as bytes, without pickle.

The bytes are a NumPy ``.npz`` archive: ``value.json`` holds the structure, and each array is a member
that it names. The caller's type annotations alone decide which classes are built. The data never
names anything to import or call.
"""

import dataclasses
import functools
import io
import json
import math
import types
import typing
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, overload

import numpy as np

T = TypeVar("T")

_STRUCTURE = "value.json"
_SCALARS = (type(None), bool, int, float, str)


def pack(value: object) -> bytes:
    """The same value always gives the same bytes.

    Args:
        value: Any nesting of dataclasses, named tuples, mappings, tuples, lists, arrays (not of objects),
            bytes, strings, numbers and None.
    """
    members: dict[str, bytes] = {}

    def member(suffix: str, content: bytes) -> str:
        name = f"{len(members)}.{suffix}"
        members[name] = content
        return name

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, _SCALARS):
            return value
        if isinstance(value, np.ndarray):
            np.save(buffer := io.BytesIO(), np.asarray(value, order="C"), allow_pickle=False)
            return {"array": member("npy", buffer.getvalue())}
        if isinstance(value, bytes):
            return {"bytes": member("bin", value)}
        if dataclasses.is_dataclass(value):
            names = (field.name for field in dataclasses.fields(value) if field.init)
            return {"fields": {name: encode(getattr(value, name)) for name in names}}
        if isinstance(value, Mapping):
            return {"mapping": [[encode(key), encode(item)] for key, item in value.items()]}
        if isinstance(value, tuple):
            return [encode(item) for item in value]
        if isinstance(value, list):
            return {"list": [encode(item) for item in value]}
        raise TypeError(f"cannot pack a {type(value).__name__}")

    structure = json.dumps(encode(value), separators=(",", ":")).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in {_STRUCTURE: structure, **members}.items():
            info = zipfile.ZipInfo(name)  # a fixed date
            info.create_system = 0  # and the same header on every platform
            archive.writestr(info, content)
    return buffer.getvalue()


@overload
def unpack(data: bytes, kind: type[T]) -> T: ...
@overload
def unpack(data: bytes, kind: object) -> Any: ...
def unpack(data: bytes, kind: Any) -> Any:
    """The value that `pack` was given, which must be of the type ``kind``.

    ``kind`` is an annotation such as ``Profile`` or ``dict[str, Phone | None]``. Of a union, the first
    member that fits is taken. ``Any`` takes everything but dataclasses. A field that the data lacks takes
    its default.

    Raises:
        ValueError: The bytes are damaged or hold another type.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _decode(json.loads(_read(archive, _STRUCTURE)), kind, archive)
    except (zipfile.BadZipFile, LookupError, TypeError, EOFError, RuntimeError, AttributeError) as error:
        raise ValueError(f"damaged data ({error})") from error


def _decode(node: Any, kind: Any, archive: zipfile.ZipFile) -> Any:
    origin, arguments = _parts(kind)
    if origin in (typing.Union, types.UnionType):
        for option in arguments:
            try:
                return _decode(node, option, archive)
            except (ValueError, TypeError):
                continue
    elif origin is typing.Literal:
        if node in arguments:
            return node
    elif isinstance(node, _SCALARS):
        if isinstance(node, origin) or (origin is float and isinstance(node, int)):
            return node
    elif isinstance(node, list):
        if hasattr(origin, "_fields"):
            kinds = _field_kinds(origin).values()
            return origin(*(_decode(item, kind, archive) for item, kind in zip(node, kinds, strict=True)))
        if issubclass(tuple, origin):
            if origin is not tuple or not arguments or arguments[-1] is Ellipsis:
                arguments = (arguments or (Any,))[:1] * len(node)
            return tuple(_decode(item, kind, archive) for item, kind in zip(node, arguments, strict=True))
    else:
        [(tag, content)] = node.items()
        if tag == "array" and issubclass(np.ndarray, origin):
            return _array(_read(archive, content))
        if tag == "bytes" and issubclass(bytes, origin):
            return _read(archive, content)
        if tag == "list" and origin in (list, Sequence, object):
            return [_decode(item, arguments[0] if arguments else Any, archive) for item in content]
        if tag == "mapping" and issubclass(dict, origin):
            key_kind, item_kind = arguments or (Any, Any)
            return {
                _decode(key, key_kind, archive): _decode(item, item_kind, archive) for key, item in content
            }
        if tag == "fields" and dataclasses.is_dataclass(origin):
            fields = _field_kinds(typing.cast(Any, origin))
            if content.keys() <= fields.keys():
                values = {name: _decode(item, fields[name], archive) for name, item in content.items()}
                return typing.cast(type, origin)(**values)
    raise ValueError(f"expected {getattr(kind, '__name__', kind)}, found {str(node)[:60]}")


@functools.cache
def _parts(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    """An annotation's class and its arguments."""
    if kind is Any or isinstance(kind, TypeVar):
        return object, ()
    return typing.get_origin(kind) or kind or type(None), typing.get_args(kind)


@functools.cache
def _field_kinds(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:  # a small file stays small in memory
        raise ValueError(f"{name} is compressed")
    return archive.read(name)


def _array(data: bytes) -> np.ndarray:
    """Like `numpy.load`, but a damaged header cannot ask for more memory than the data fills."""
    np.lib.format.read_magic(buffer := io.BytesIO(data))
    shape, _, dtype = np.lib.format.read_array_header_1_0(buffer)
    return np.frombuffer(data, dtype, math.prod(shape), buffer.tell()).reshape(shape).copy()
