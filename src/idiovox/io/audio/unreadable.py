"""What to say of a file that gives no sound. An intact exhibit in a rare format is not called damaged."""

import re
from pathlib import Path

from idiovox.errors import InputError

EXPORT = "Check that it plays, and export it as WAV or FLAC."

_KNOWN = {  # how the file starts: the format, and what converts it
    rb".?#!SILK_V3": ("a SILK voice message, as WeChat and QQ save them", "a SILK decoder, such as pilk"),
    rb"[\x00-\x09](dss|ds2|enc)": (
        "a DSS or DS2 dictation file",
        "the recorder's software, such as DSS Player",
    ),
    rb"MS_VOICE": ("a Sony MSV or DVF dictation file", "Sony's Sound Organizer"),
    rb"NIST_1A.*embedded-shorten": ("NIST SPHERE compressed with shorten", "sph2pipe -p -f wav"),
}
_ARCHIVE = re.compile(rb"PK\x03\x04|Rar!\x1a|7z\xbc\xaf|.{257}ustar", re.DOTALL)


class NotAudioError(InputError):
    """Nothing in the file says that it holds sound."""


def refuse_archive(head: bytes, name: str) -> None:
    """FFmpeg would find the MP3 frames in it, and play all its recordings as one."""
    if _ARCHIVE.match(head):
        raise NotAudioError(
            "is an archive or a document, not audio.", "Unpack it, and give the recordings.", subject=name
        )


def unreadable(path: Path, name: str, coding: str | None = None) -> InputError:
    """The refusal. ``coding`` is what the file's header declares, if it could be read."""
    with path.open("rb") as file:
        head = file.read(1024)
    for signature, (kind, tool) in _KNOWN.items():
        if re.match(signature, head, re.DOTALL):
            return InputError(
                f"is {kind}, which idiovox cannot decode.", f"Convert it to WAV with {tool}.", subject=name
            )
    if coding:
        return InputError(f"cannot be decoded as {coding}, which it declares.", EXPORT, subject=name)
    return NotAudioError(
        "cannot be decoded: it is no audio file that idiovox knows (nor is a playlist), or is damaged or cut off.",
        EXPORT,
        subject=name,
    )
