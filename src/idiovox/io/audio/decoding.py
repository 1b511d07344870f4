"""Every other format, through PyAV. Samples keep the times at which a player would sound them."""

import contextlib
import io
import re
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from idiovox.errors import InputError
from idiovox.io.audio.sound import Chunks, Ranges, Sound, cut_off_caution
from idiovox.io.audio.truncation import ends_inside_ogg_page, is_torn_mp3, promised_s
from idiovox.io.audio.wav import WavLayout

# Formats that lead to other files or hosts, and bare samples, whose rate FFmpeg would guess.
_REFUSED = r"concat|dash|hls|imf|image2|lavfi|rtp|rtsp|sap|sdp|vobsub|webm_dash.*|[suf]\d+([lb]e)?|alaw|mulaw"
_FORMATS = ",".join(sorted(name for name in av.formats_available if not re.fullmatch(_REFUSED, name)))
_SEEK_EXACTLY = {"aiff", "au", "flac", "w64", "wav"}
_SEEK_S = 20  # shorter gaps are decoded
_GAP_S = (0.1, 600)  # a smaller jump in the timestamps is rounding, and a larger one is a new clock
_FRAME_S = 0.02  # of a packet that does not say

Placed = Iterator[tuple[int, np.ndarray]]


class DecodedSound(Sound):
    """The main sound track of a media file."""

    def __init__(self, path: Path, wav: WavLayout | None) -> None:
        self._path, self._wav = path, wav
        with self._opened() as (container, stream):
            context, self._format = stream.codec_context, container.format.name.split(",")[0]
            self._promised_s = promised_s(container, stream, self._format)
            codec = context.codec.canonical_name
            length = round((self._promised_s or 0) * context.sample_rate)
            super().__init__(str(path), context.sample_rate, context.channels, codec, length)
            self._layout, self._tracks = context.layout, len(container.streams.audio)
        is_exact = codec == "flac" or codec.startswith("pcm_")
        self.lossy = not is_exact and not context.codec.lossless
        self._seeks = is_exact and self._format in _SEEK_EXACTLY
        if wav and wav.bytes_per_s:
            self.length = self.within_limit(wav.size * wav.rate_hz // wav.bytes_per_s)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.AudioStream]]:
        """FFmpeg gets an open file under a neutral name, and no means of opening anything else."""
        options = {"protocol_whitelist": "none", "format_whitelist": _FORMATS}
        if self._wav:
            options |= {
                "max_size": "65536",
                "ignore_length": str(int(self._wav.size != self._wav.declared_size)),
            }
        with _File(self._path) as file:
            file.name = "audio." + re.sub(r"[^a-z0-9]", "", self._path.suffix.lower())  # .gsm has no header
            try:
                with av.open(file, "r", container_options=options) as container:
                    stream = container.streams.best("audio")
                    if not container.streams.audio:
                        raise InputError(f"{self._path}: has no sound track. {_REMEDY}")
                    if not isinstance(stream, av.AudioStream) or not getattr(
                        stream.codec_context, "sample_rate", 0
                    ):
                        raise InputError(f"{self._path}: {_UNREADABLE}")
                    stream.codec_context.thread_count = 1
                    yield container, stream
            except av.FFmpegError as error:
                raise InputError(f"{self._path}: {_UNREADABLE}") from error

    def read(self, ranges: Ranges) -> Chunks:
        index = 0
        for position, chunk in self._placed(ranges):
            while index < len(ranges) and ranges[index][0] < position + len(chunk):
                start, stop = ranges[index]
                if stop > position:
                    yield chunk[max(start - position, 0) : stop - position]
                if stop > position + len(chunk):
                    break
                index += 1

    def _placed(self, ranges: Ranges) -> Placed:
        """(position, chunk) pairs that cover the ranges. The end is always read, to learn the length."""
        self._lost, self._ends_badly = 0, False
        margin = round(_SEEK_S * self.rate_hz)
        last = (
            self._last_second()
            if self._seeks and ranges[0][1] - ranges[0][0] < self.length - margin
            else None
        )
        wanted = (
            [(0, 2**62)] if last is None else [*(pair for pair in ranges if pair[0] < last), (last, 2**62)]
        )
        reached = 0
        with self._opened() as (container, stream):
            chunks = self._decoded(container, stream)
            for start, stop in wanted:
                if start > reached + margin:
                    chunks = self._decoded(container, stream, seek_to=start)
                while reached < stop and (placed := next(chunks, None)):
                    reached = self.within_limit(placed[0] + len(placed[1]))
                    yield placed
        self.length = reached
        if reached <= self._lost:
            raise InputError(f"{self._path}: {_UNREADABLE}")
        self.cautions = list(self._cautions())

    def _last_second(self) -> int | None:
        """Where the last second starts, if the file is as long as it says and seeking there works."""
        start = max(0, self.length - round(self.rate_hz))
        with contextlib.suppress(InputError), self._opened() as (container, stream):
            for position, chunk in self._decoded(container, stream, seek_to=start):
                if position <= start < position + len(chunk):
                    return start
        return None

    def _decoded(
        self, container: InputContainer, stream: av.AudioStream, seek_to: int | None = None
    ) -> Placed:
        """Frames gathered into chunks, with silence for what is missing."""
        rate_hz = round(self.rate_hz)
        tick = float(stream.time_base or 0) * rate_hz
        origin = (container.start_time or 0) / av.time_base * rate_hz
        if seek_to is not None:
            container.seek(int((seek_to + origin) / tick), stream=stream)
        position = 0  # of the first sample that is still in the batch
        batch = _Batch(self._layout, rate_hz)
        for frame, stamp, lost in self._frames(container, stream, tick):
            late = 0 if stamp is None else round(stamp * tick - origin) - position - round(batch.length)
            if seek_to is not None:
                position, seek_to = min(late, seek_to), None
                batch.add_silence(late - position)  # where damage made the seek land late
                self._lost += late - position
            elif _GAP_S[0] * rate_hz < late < _GAP_S[1] * rate_hz:
                batch.add_silence(late)
                self._lost += late
            elif abs(late) > _GAP_S[0] * rate_hz or not position + batch.length:
                origin += late
            if frame:
                batch.add(frame)
            else:
                batch.add_silence(lost)
                self._lost += lost
            if batch.length >= self.chunk_length:
                for chunk in batch.take():
                    yield position, chunk
                    position += len(chunk)
        for chunk in batch.take(last=True):
            yield position, chunk
            position += len(chunk)

    def _frames(
        self, container: InputContainer, stream: av.AudioStream, tick: float
    ) -> Iterator[tuple[av.AudioFrame | None, int | None, int]]:
        """(frame, timestamp, 0), or (None, timestamp, samples) for a packet that cannot be decoded."""
        last = None
        try:
            for packet in container.demux(stream):
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    self._ends_badly = True
                    if self._format != "flac":  # where only a file's torn end fails, or the timestamps tell
                        lost = min((packet.duration or 0) * tick, self.rate_hz) or _FRAME_S * self.rate_hz
                        yield None, packet.pts, round(lost)
                    continue
                for frame in frames:
                    self._ends_badly = False
                    # FFmpeg makes up a bare stream's timestamps from its first rate.
                    yield frame, frame.pts if frame.sample_rate == self.rate_hz else None, 0
                last = packet if packet.size else last
            self._ends_badly |= bool(last and self._format == "mp3" and is_torn_mp3(bytes(last)))
        except av.FFmpegError:
            self._ends_badly = True

    def _cautions(self) -> Iterator[str]:
        found_s, lost_s = self.length / self.rate_hz, self._lost / self.rate_hz
        if self._wav:
            yield from self._wav.cautions
        elif self._promised_s and found_s < self._promised_s - 0.25:
            yield cut_off_caution(found_s, self._promised_s)
        elif self._ends_badly or (self._format == "ogg" and ends_inside_ogg_page(self._path)):
            yield cut_off_caution(found_s)
        if lost_s > _GAP_S[0]:
            yield (
                f"{lost_s:.1f} s of the file are missing or damaged. "
                "They were read as silence, which keeps the times."
            )
        if self._tracks > 1:
            yield f"Of {self._tracks} sound tracks, only the main one was read. Export another to use it."


_REMEDY = "Check that it plays, and export it as WAV or FLAC."
_UNREADABLE = (
    f"cannot be decoded: it is damaged or cut off, or is no audio file (nor is a playlist). {_REMEDY}"
)


class _File(io.FileIO):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Fails as FFmpeg expects, when a damaged file points outside itself."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


class _Batch:
    """Joins small frames inside FFmpeg, and converts them together to one layout and rate."""

    def __init__(self, layout: av.AudioLayout, rate_hz: int) -> None:
        self.length = 0.0
        self._layout, self._rate_hz = layout, rate_hz
        self._chunks: list[np.ndarray] = []
        self._form: tuple[str, int, int] | None = None
        self._renew()

    def _renew(self) -> None:
        self._fifo, self._converter = av.AudioFifo(), av.AudioResampler("flt", self._layout, self._rate_hz)

    def add(self, frame: av.AudioFrame) -> None:
        form = frame.format.name, frame.layout.nb_channels, frame.sample_rate
        if self._form and form != self._form:  # as in files that were joined end to end
            self._convert(last=True)
            self._renew()
        self._form, frame.pts = form, None
        self._fifo.write(frame)
        self.length += frame.samples * self._rate_hz / frame.sample_rate

    def add_silence(self, length: int) -> None:
        self._convert(last=False)
        channels = self._layout.nb_channels
        for start in range(0, length, self._rate_hz):
            self._chunks.append(
                np.broadcast_to(np.float32(0), (min(self._rate_hz, length - start), channels))
            )
        self.length += length

    def take(self, *, last: bool = False) -> list[np.ndarray]:
        self._convert(last=last)
        chunks, self._chunks = self._chunks, []
        self.length -= sum(map(len, chunks))
        return chunks

    def _convert(self, *, last: bool) -> None:
        frames = self._converter.resample(frame) if (frame := self._fifo.read()) else []
        if last and self._form:
            frames += self._converter.resample(None)
        self._chunks += [frame.to_ndarray().reshape(frame.samples, -1) for frame in frames]
