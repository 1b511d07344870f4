"""Signs that a media file is cut off."""

import re
from pathlib import Path

import av
from av.container import InputContainer

_STATE_LENGTH = {"aiff", "asf", "au", "avi", "caf", "flac", "matroska", "mov", "nistsphere", "w64", "wv"}
_MP3_KBPS = (
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
)


def promised_s(container: InputContainer, stream: av.AudioStream, name: str) -> float | None:
    """The length that the header states. FFmpeg's guesses from the bit rate can be far out."""
    has_mp3_header = name == "mp3" and stream.start_time
    if name not in _STATE_LENGTH and not has_mp3_header:
        return None
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    return container.duration / av.time_base if container.duration and len(container.streams) == 1 else None


def is_torn_mp3(frame: bytes) -> bool:
    """Whether a frame is shorter than its header says. The decoder passes over that in silence."""
    if len(frame) < 4 or frame[1] & 6 != 2:  # not layer III
        return False
    version, kbps_index, rate_index = frame[1] >> 3 & 3, frame[2] >> 4, frame[2] >> 2 & 3
    if version == 1 or kbps_index == 15 or rate_index == 3:
        return True
    rate_hz = (44100, 48000, 32000)[rate_index] // {3: 1, 2: 2, 0: 4}[version]
    return len(frame) < (144_000 if version == 3 else 72_000) * _MP3_KBPS[version == 3][kbps_index] // rate_hz


def ends_inside_ogg_page(path: Path) -> bool:
    """Ogg states no length, and many voice notes lack the last page's flag, but each page gives its size."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2**16))
        tail = file.read()
    page = tail[tail.rfind(b"OggS") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
