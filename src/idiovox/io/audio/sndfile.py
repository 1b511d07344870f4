"""The codings that FFmpeg turns into noise or cannot open, through libsndfile."""

import io
import re
import struct
from pathlib import Path

from idiovox.io.audio.sound import Chunks, LenientFile, Ranges, Sound, selected
from idiovox.io.audio.unreadable import unreadable
from idiovox.io.audio.wav import WavLayout

_G721, _NMS_ADPCM = 0x40, 0x38  # FFmpeg reads the first in the other bit order, and takes the second for AMR
_SIGNATURES = re.compile(rb"\.snd|dns\.|caff|FORM|riff|ALawSoundFile|\xf0\x7e")
_MISREAD = re.compile(r"AU \w+ LITTLE|\w+ G72.*|CAF ALAC.*|AIFF GSM.*|W64 MS_ADPCM.*|WVE.*|SDS.*")


def sndfile_sound(path: Path, name: str, wav: WavLayout | None) -> Sound | None:
    """The file's sound if its header declares one of those codings."""
    with path.open("rb") as file:
        if not (
            wav.order == ">" or wav.tag in (_G721, _NMS_ADPCM) if wav else _SIGNATURES.match(file.read(16))
        ):
            return None
    import soundfile

    try:
        sound = _SndfileSound(path, name, wav)
    except soundfile.SoundFileError:
        if wav and (wav.order == ">" or wav.tag == _G721):
            raise unreadable(path, name, wav.coding) from None
        return None
    return sound if wav or _MISREAD.fullmatch(sound.declared) else None


class _SndfileSound(Sound):
    def __init__(self, path: Path, name: str, wav: WavLayout | None) -> None:
        import soundfile

        self._path, self._wav = path, wav
        with self._bytes() as file, soundfile.SoundFile(file) as sound:
            self.declared = f"{sound.format} {sound.subtype} {sound.endian}"
            super().__init__(name, sound.samplerate, sound.channels, sound.subtype.lower(), sound.frames)
        self.lossy = not self.codec.startswith(("pcm", "float", "double", "alac", "ulaw", "alaw"))
        self.cautions = wav.cautions if wav else []

    def _bytes(self) -> io.IOBase:
        """libsndfile believes a WAV file's size fields, so wrong ones are put right in a copy."""
        if not (wav := self._wav) or wav.size == wav.declared_size:
            return LenientFile(self._path)
        data = bytearray(self._path.read_bytes())
        for place, size in ((4, len(data) - 8), (wav.offset - 4, wav.size)):
            struct.pack_into(wav.order + "I", data, place, min(size, 2**32 - 1))
        return io.BytesIO(data)

    def read(self, ranges: Ranges) -> Chunks:
        import soundfile

        try:
            with self._bytes() as file, soundfile.SoundFile(file) as sound:  # most of these cannot seek
                pieces = self.pieces([(0, ranges[-1][1])])
                placed = ((a, sound.read(b - a, "float32", always_2d=True)) for a, b in pieces)
                yield from selected(placed, ranges)
        except soundfile.SoundFileError as error:
            raise unreadable(self._path, self.name, self.codec) from error
