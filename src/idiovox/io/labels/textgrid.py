"""Praat TextGrids: long, short, chronological and binary.

The text forms are one stream of numbers and quoted strings; all else in them is comment.
A point tier is returned with no intervals, so that tiers keep Praat's numbers.
"""

import io
import re
import struct
from itertools import islice

from idiovox.intervals import Interval
from idiovox.io.labels.tiers import FileTier, FormatError, number

BINARY_SIGNATURE = b"ooBinaryFile"
_TOKEN = re.compile(r'[^"!\[0-9.+-]*+(?:("[^"]*+(?:""[^"]*+)*+"?|[0-9.+-][^\s"!]*+)|!.*|\[[^\]\n]*+|\Z)')
_WIDTHS = {"IntervalTier": 3, "TextTier": 2}  # tokens for each item
_CUT_OFF = "the file is cut off"


def with_byte_order_mark(data: bytes) -> bytes:
    """Praat also reads a TextGrid in UTF-16 that has no such mark, knowing it by its first words."""
    for encoding in ("utf-16-be", "utf-16-le"):
        if data.startswith(("File type".encode(encoding), '"Praat'.encode(encoding))):
            return "\ufeff".encode(encoding) + data
    return data


def parse_text(text: str) -> list[FileTier]:
    tokens = list(filter(None, _TOKEN.findall(text)))
    try:
        if "chronological" in tokens[0]:
            return _chronological(tokens)
        _check_class(_string(tokens[1]))
        return _tier_by_tier(tokens)
    except IndexError:
        raise FormatError(_CUT_OFF) from None


def _tier_by_tier(tokens: list[str]) -> list[FileTier]:
    tiers: list[FileTier] = []
    at = 5
    while at < len(tokens):
        width, name = _width(_string(tokens[at])), _string(tokens[at + 1])
        start, end, declared = map(number, (tokens[at + 2], tokens[at + 3], tokens[at + 4]))
        first = at = at + 5
        while at < len(tokens) and tokens[at][0] != '"':  # the items that are there, whatever was declared
            at += width
        count = (min(at, len(tokens)) - first) // width
        counts = f"tier {name!r} declares {declared:g} intervals and has {count}"
        if at > len(tokens) or (at == len(tokens) and count < declared):
            raise FormatError(f"{counts}, so {_CUT_OFF}")
        intervals = _intervals(tokens[first:at], name) if width == 3 else ()
        tiers.append(_tier(name, intervals, start, end, () if count == declared else (counts,)))
    if len(tokens) > 4 and len(tiers) < number(tokens[4]):
        raise FormatError(f"it declares {tokens[4]} tiers and has {len(tiers)}, so {_CUT_OFF}")
    return tiers


def _intervals(tokens: list[str], name: str) -> tuple[Interval, ...]:
    try:
        times = {token: number(token) for token in {*tokens[0::3], *tokens[1::3]}}
        labels = {token: _string(token) for token in set(tokens[2::3])}
    except FormatError:
        for at in range(0, len(tokens), 3):  # again in order, to name the first fault
            try:
                number(tokens[at]), number(tokens[at + 1]), _string(tokens[at + 2])
            except FormatError as error:
                raise FormatError(f"in interval {at // 3 + 1} of tier {name!r}, {error}") from None
    starts, ends = (map(times.__getitem__, tokens[at::3]) for at in (0, 1))
    return tuple(map(Interval, starts, ends, map(labels.__getitem__, tokens[2::3]), strict=True))


def _chronological(tokens: list[str]) -> list[FileTier]:
    n_tiers = int(number(tokens[3]))
    if not 0 <= n_tiers <= len(tokens) // 4 - 1:
        raise FormatError(_CUT_OFF)
    heads = [tokens[at : at + 4] for at in range(4, 4 + 4 * n_tiers, 4)]
    widths = {str(position): _width(_string(head[0])) for position, head in enumerate(heads, 1)}
    items: dict[str, list[str]] = {key: [] for key in widths}
    stream = islice(tokens, 4 + 4 * n_tiers, None)
    for key in stream:
        if key not in widths:
            raise FormatError(f"{key[:40]!r} stands where a tier's number should")
        items[key] += islice(stream, widths[key])
    tiers = []
    for key, (_, name, start, end) in zip(widths, heads, strict=True):
        if len(items[key]) % widths[key]:
            raise FormatError(_CUT_OFF)
        intervals = _intervals(items[key], _string(name)) if widths[key] == 3 else ()
        short = intervals and intervals[-1].end < number(end) - 0.001  # this form has no counts to check
        cautions = (f"tier {name} stops early, so the file may be cut off",) if short else ()
        tiers.append(_tier(_string(name), intervals, number(start), number(end), cautions))
    return tiers


def parse_binary(data: bytes) -> list[FileTier]:
    stream = io.BytesIO(data[len(BINARY_SIGNATURE) :])

    def take(form: str) -> tuple:
        return struct.unpack(">" + form, stream.read(struct.calcsize(">" + form)))

    def string(length_form: str) -> str:
        (length,) = take(length_form)
        if length != 0xFFFF:
            return take(f"{length}s")[0].decode("latin-1")
        units = b""
        for _ in range(take("H")[0]):  # the count is of characters, and a surrogate pair is one
            units += take("2s")[0]
            if 0xD8 <= units[-2] < 0xDC:
                units += take("2s")[0]
        return units.decode("utf-16-be", "replace")

    def times(count: int) -> list[float]:
        return [number(repr(time)) for time in take(f"{count}d")]

    tiers = []
    try:
        _check_class(string("B"))
        *_, has_tiers = take("dd?")
        for _ in range(take("I")[0] if has_tiers else 0):
            width, name, (start, end) = _width(string("B")), string("H"), times(2)
            items = [(times(width - 1), string("H")) for _ in range(take("I")[0])]
            intervals = tuple(Interval(span[0], span[1], label) for span, label in items if width == 3)
            tiers.append(_tier(name, intervals, start, end, ()))
    except struct.error:
        raise FormatError(_CUT_OFF) from None
    return tiers


def _tier(
    name: str, intervals: tuple[Interval, ...], start: float, end: float, cautions: tuple[str, ...]
) -> FileTier:
    if intervals and intervals[-1].end > end + 1e-4:
        cautions += (f"tier {name!r} runs to {intervals[-1].end:g} s, past its declared end at {end:g} s",)
    speaker = name.rpartition(" - ")[0]  # as the Montreal Forced Aligner names tiers
    return FileTier(name, intervals, speaker or None, end if start == 0 else None, cautions)


def _string(token: str) -> str:
    if token[0] != '"':
        raise FormatError(f"{token[:40]!r} stands where a quoted text should")
    if token.count('"') % 2:
        raise FormatError("a quote is never closed")
    return token[1:-1].replace('""', '"')


def _width(kind: str) -> int:
    if kind not in _WIDTHS:
        raise FormatError(
            f"{kind[:40]!r} stands where a tier should begin; a quote in a label must be doubled"
        )
    return _WIDTHS[kind]


def _check_class(kind: str) -> None:
    if kind.split()[:1] != ["TextGrid"]:
        raise FormatError(f"it is a Praat {kind[:40]!r} file and not a TextGrid")
