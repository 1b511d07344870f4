import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from idiovox.intervals import Phone
from idiovox.io.packing import pack, unpack


class Band(NamedTuple):
    low_hz: float
    high_hz: float


@dataclass(frozen=True)
class Nested:
    parts: Mapping[str, Phone | None]
    band: Band
    source: Literal["labels", "text"]
    graph: bytes = b"default"


NESTED = Nested(
    {"a": Phone(0.0, 1.0, "ʃ", "fricative"), "c": None},
    Band(1.0, 2.0),
    "text",
    b"\0",
)

plain = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(plain)
def test_plain_values_come_back_with_their_types(value):
    assert repr(unpack(pack(value), Any)) == repr(value)


@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.unicode_string_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_arrays_come_back_bit_for_bit(array):
    found = unpack(pack(array.T), np.ndarray)
    assert (found.dtype, found.shape, found.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())


def test_dataclasses_are_built_from_the_annotation_alone():
    assert repr(unpack(pack(NESTED), Nested)) == repr(NESTED)
    assert b"Phone" not in pack(NESTED) and b"idiovox" not in pack(NESTED)


def test_a_name_that_is_not_unicode_comes_back():
    assert unpack(pack(("caf\udce9.wav",)), tuple[str]) == ("caf\udce9.wav",)


def test_numpy_opens_the_bytes():
    assert np.load(io.BytesIO(pack({"a": np.eye(2)})))["0"].tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (NESTED, Phone),
        ("1", float),
        ((1, 2, 3), tuple[int, int]),
        (None, np.ndarray),
        ("a", Literal["b"]),
    ],
)
def test_another_type_is_refused(value, kind):
    with pytest.raises(ValueError):
        unpack(pack(value), kind)


def test_objects_are_never_packed():
    for value in (np.array([print]), print):
        with pytest.raises((TypeError, ValueError)):
            pack(value)


def test_any_damaged_byte_is_noticed_or_harmless():
    data = pack(NESTED)
    for place in range(len(data)):
        try:
            assert unpack(data[:place] + bytes([data[place] ^ 0x81]) + data[place + 1 :], Nested) == NESTED
        except ValueError:
            continue
