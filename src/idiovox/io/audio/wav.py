"""WAV files: where their audio really ends, and plain samples read at the speed of the disk."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from idiovox.io.audio.sound import Chunks, Ranges, Sound, cut_off_caution, to_float

_PLAIN = {(1, 1): "u8", (1, 2): "s16le", (1, 3): "s24le", (1, 4): "s32le", (3, 4): "f32le", (3, 8): "f64le"}
_EXTENSIBLE = 0xFFFE
_MAX_CHUNKS = 1000
_SLACK = 2**16  # programs that write to a pipe put a size this near to 2 or 4 GiB


@dataclass(frozen=True)
class WavLayout:
    """A WAV header. Offsets and sizes are in bytes; ``size`` is what the file really holds."""

    order: str  # of bytes, as struct writes it
    tag: int
    channels: int
    rate_hz: int
    bytes_per_s: int
    block: int
    bits: int
    offset: int
    size: int
    declared_size: int | None
    start: bytes  # of the audio

    @property
    def plain(self) -> str | None:
        """The sample format, if it needs no decoder."""
        width, rest = divmod(self.block, self.channels or 1)
        fills = (self.bits + 7) // 8 in (0, width) or (self.bits, width) == (24, 4)
        return _PLAIN.get((self.tag, width)) if fills and not rest and self.order == "<" else None

    @property
    def coding(self) -> str:
        return f"{'big-endian ' * (self.order == '>')}WAV with the format tag 0x{self.tag:04X}"

    @property
    def cautions(self) -> list[str]:
        if not self.declared_size or not self.bytes_per_s or abs(self.declared_size - self.size) < 2:
            return []
        found_s, declared_s = self.size / self.bytes_per_s, self.declared_size / self.bytes_per_s
        if found_s < declared_s:
            return [cut_off_caution(found_s, declared_s)]
        return [
            f"The header says {declared_s:.1f} s, but the file holds {found_s:.1f} s. All of it was read."
        ]


def wav_layout(path: Path) -> WavLayout | None:
    """None if this is not a WAV file with a whole header."""
    end = path.stat().st_size
    with path.open("rb") as file:
        if not (start := re.fullmatch(rb"(RIF[FX]|RF64|BW64)....WAVE", file.read(12), re.DOTALL)):
            return None
        order = ">" if start[1] == b"RIFX" else "<"
        heads: dict[bytes, bytes] = {}
        for _ in range(_MAX_CHUNKS):
            name, size = _chunk_header(file, order)
            offset = file.tell()
            if name in (b"data", b""):
                break
            heads[name] = file.read(min(size, 40))
            file.seek(offset + size + size % 2)
        form = heads.get(b"fmt ", b"")
        if name != b"data" or len(form) < 16:
            return None
        tag, channels, rate_hz, bytes_per_s, block, bits = struct.unpack_from(order + "HHIIHH", form)
        if tag == _EXTENSIBLE:
            tag = int.from_bytes(form[24:26], "little")
        if b"ds64" in heads:
            size = int.from_bytes(heads[b"ds64"][8:16], "little")
        first = file.read(2)
        is_right = offset + size <= end and any(
            _ends_audio(file, offset + size + pad, end, order) for pad in {0, size % 2}
        )
    is_unknown = not is_right and min(abs(size - 2**31), abs(size - 2**32)) < _SLACK
    real_size = size if is_right else end - offset
    return WavLayout(
        order,
        tag,
        channels,
        rate_hz,
        bytes_per_s,
        block,
        bits,
        offset,
        real_size,
        None if is_unknown else size,
        first,
    )


def _chunk_header(file: BinaryIO, order: str) -> tuple[bytes, int]:
    header = file.read(8)
    return struct.unpack(order + "4sI", header) if len(header) == 8 else (b"", 0)


def _ends_audio(file: BinaryIO, position: int, end: int, order: str) -> bool:
    """Whether the file's end, another chunk or a tag lies at this position, and not more samples."""
    file.seek(position)
    name, size = _chunk_header(file, order)
    if not name or name.startswith((b"ID3", b"TAG", b"LIST", b"APET")):
        return True
    return bool(re.fullmatch(rb"[\w ]{4}", name)) and position + 8 + size <= end


class WavSound(Sound):
    """A WAV file of plain integers or floats."""

    def __init__(self, path: Path, name: str, layout: WavLayout) -> None:
        length = layout.size // layout.block
        super().__init__(name, layout.rate_hz, layout.channels, f"pcm_{layout.plain}", length)
        self._path, self._layout = path, layout
        self.cautions = layout.cautions

    def read(self, ranges: Ranges) -> Chunks:
        layout = self._layout
        width = layout.block // self.channels
        kind = "f" if layout.tag == 3 else "u" if width == 1 else "i"
        with self._path.open("rb") as file:
            for start, stop in self.pieces(ranges):
                file.seek(layout.offset + start * layout.block)
                data = file.read((stop - start) * layout.block)
                if width == 3:  # read as overlapping 32-bit words, then drop the neighbour's byte
                    samples = np.ndarray(len(data) // 3, "<i4", b"\0" + data, strides=(3,)) >> 8
                else:
                    samples = np.frombuffer(data, f"<{kind}{width}")
                yield to_float(samples, 8 * width).reshape(-1, self.channels)
