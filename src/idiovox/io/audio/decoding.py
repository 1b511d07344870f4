"""Every other format, through PyAV. Samples keep the times at which a player would sound them."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer

from idiovox.errors import InputError
from idiovox.io.audio.frames import Batch
from idiovox.io.audio.parts import Form, Parts
from idiovox.io.audio.sound import (
    MAX_DURATION_S,
    Chunks,
    LenientFile,
    Placed,
    Ranges,
    Sound,
    cut_off_caution,
    selected,
)
from idiovox.io.audio.truncation import ends_inside_ogg_page, is_torn_mp3, promised_s
from idiovox.io.audio.unreadable import EXPORT, NotAudioError, unreadable
from idiovox.io.audio.wav import WavLayout
from idiovox.io.times import clock

# Formats that lead to other files or hosts, and bare samples, whose rate FFmpeg would guess.
_REFUSED = r"concat|dash|hls|imf|image2|lavfi|rtp|rtsp|sap|sdp|vobsub|webm_dash.*|[suf]\d+([lb]e)?|alaw|mulaw"
_FORMATS = ",".join(sorted(name for name in av.formats_available if not re.fullmatch(_REFUSED, name)))
_SEEK_EXACTLY = {"aiff", "au", "flac", "w64", "wav"}
_SEEK_S = 20  # shorter gaps are decoded
_GAP_S = 0.1  # a smaller jump in the timestamps is rounding
_FRAME_S = 0.02  # of a packet that does not say
_AAC = 0xFF
_ANY_PACKET_SIZE = {0x02, 0x06, 0x07, 0x11, 0x31}  # WAV's ADPCM, G.711 and GSM; others need a block a packet


class DecodedSound(Sound):
    """The main sound track of a media file."""

    def __init__(self, path: Path, name: str, wav: WavLayout | None, form: Form | None = None) -> None:
        self._path, self.name, self._wav = path, name, wav
        with self._opened() as (container, stream):
            context, self._format = stream.codec_context, container.format.name.split(",")[0]
            self._promised_s = promised_s(container, stream, self._format)
            codec = context.codec.canonical_name
            self._form = form or Form(context.sample_rate, context.channels)
            super().__init__(name, *self._form, codec, round((self._promised_s or 0) * self._form.rate_hz))
            self._layout = av.AudioLayout(f"{form.channels}c") if form else context.layout
            self._tracks = len(container.streams.audio)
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
            options["ignore_length"] = str(int(self._wav.size != self._wav.declared_size))
            if self._wav.tag in _ANY_PACKET_SIZE:
                options["max_size"] = "65536"
        coding = self._wav.coding if self._wav else None
        with LenientFile(self._path) as file:
            if self._wav and self._wav.tag == _AAC and not self._wav.start.startswith(b"\xff"):
                raise unreadable(self._path, self.name, "aac without frame headers")
            file.name = "audio." + re.sub(r"[^a-z0-9]", "", self._path.suffix.lower())  # .gsm has no header
            try:
                with av.open(file, "r", container_options=options) as container:
                    stream = container.streams.best("audio")
                    if not container.streams.audio:
                        raise NotAudioError("has no sound track.", EXPORT, subject=self.name)
                    if not isinstance(stream, av.AudioStream) or not getattr(
                        stream.codec_context, "sample_rate", 0
                    ):
                        if not container.streams.audio[0].codec_context:
                            coding = coding or f"a coding inside {container.format.long_name}"
                        raise unreadable(self._path, self.name, coding)
                    stream.codec_context.thread_count = 1
                    yield container, stream
            except av.FFmpegError as error:
                raise unreadable(self._path, self.name, coding) from error

    def read(self, ranges: Ranges) -> Chunks:
        return selected(self._placed(ranges), ranges)

    def _placed(self, ranges: Ranges) -> Placed:
        """(position, chunk) pairs that cover the ranges. The end is always read, to learn the length."""
        self._lost, self._skipped, self._ends_badly = 0, 0, False
        self._new_clocks: list[int] = []
        self._parts = Parts(self._form)
        margin = round(_SEEK_S * self.rate_hz)
        last = (
            self._last_second()
            if self._seeks and ranges[0][1] - ranges[0][0] < self.length - margin
            else None
        )
        wanted = (
            [(0, 2**62)] if last is None else [*(pair for pair in ranges if pair[0] < last), (last, 2**62)]
        )
        reached, self._parts = 0, Parts(self._form)
        with self._opened() as (container, stream):
            chunks = self._decoded(container, stream)
            for start, stop in wanted:
                if start > reached + margin:
                    chunks = self._decoded(container, stream, seek_to=start)
                while reached < stop and (placed := next(chunks, None)):
                    reached = self.within_limit(placed[0] + len(placed[1]))
                    self._parts.check(ranges, reached, self.name)
                    yield placed
        self.length = reached
        if not self._parts.starts:
            raise unreadable(self._path, self.name, self.codec)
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
        lead = max(0, round((stream.start_time or 0) * tick - origin))  # a video's sound may start late
        if seek_to is not None:
            container.seek(int((seek_to + origin) / tick), stream=stream)
        position = 0  # of the first sample that is still in the batch
        batch = Batch(self._layout, rate_hz)
        for frame, stamp, lost in self._frames(container, stream, tick):
            here = position + round(batch.length)
            late = 0 if stamp is None else round(stamp * tick - origin) - here
            if seek_to is not None:
                position, seek_to = min(late, seek_to), None
                batch.add_silence(late - position)  # where damage made the seek land late
                self._lost += late - position
            elif _GAP_S * rate_hz < late < MAX_DURATION_S * rate_hz - here:
                batch.add_silence(late)
                self._skipped += late if here else max(0, late - lead)
            elif abs(late) > _GAP_S * rate_hz or not here:
                origin += late
                self._new_clocks += [here] * (late > 0 and here > 0)
            if frame:
                form = frame.sample_rate, frame.layout.nb_channels
                if not (starts := self._parts.starts) or starts[-1][1] != form:
                    starts.append((position + round(batch.length), Form(*form)))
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
        last, first_hz = None, stream.codec_context.sample_rate
        is_timed = self._seeks or not self._wav  # WAV has no timestamps, and FFmpeg guesses from the bit rate
        try:
            for packet in container.demux(stream):
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    self._ends_badly = True
                    if self._format != "flac":  # where only a file's torn end fails, or the timestamps tell
                        lost = min((packet.duration or 0) * tick, self.rate_hz) or _FRAME_S * self.rate_hz
                        yield None, packet.pts if is_timed else None, round(lost)
                    continue
                for frame in frames:
                    self._ends_badly = False
                    # FFmpeg makes up a bare stream's timestamps from its first rate.
                    is_timed &= frame.sample_rate == first_hz
                    yield frame, frame.pts if is_timed else None, 0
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
        elif ends_inside_ogg_page(self._path) if self._format == "ogg" else self._ends_badly:
            yield cut_off_caution(found_s)
        elif self._ends_badly:
            yield (
                f"Only the first {found_s:.1f} s could be read. "
                "The rest is damaged, or is a joined recording with other channels."
            )
        if lost_s > _GAP_S:
            yield (
                f"{lost_s:.1f} s of the file are missing or damaged. "
                "They were read as silence, which keeps the times."
            )
        if (skipped_s := self._skipped / self.rate_hz) > _GAP_S:
            yield (
                f"The file's timestamps skip {skipped_s:.1f} s, as after a pause in recording or damaged packets. "
                "That time was read as silence, which keeps the times."
            )
        if self._new_clocks:
            yield (
                f"At {clock(self._new_clocks[0] / self.rate_hz, 1)} the file's timestamps jump past 24 hours. "
                "Later times are counted on without that jump."
            )
        if self._tracks > 1:
            yield f"Of {self._tracks} sound tracks, only the main one was read. Export another to use it."
