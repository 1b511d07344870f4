"""The selected part of a recording, as a stream of mono blocks."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import soxr

from idiovox.dsp.levels import ClippingMeter, without_offset
from idiovox.errors import InputError
from idiovox.io.audio.parts import Form, OtherFormError
from idiovox.io.audio.sndfile import sndfile_sound
from idiovox.io.audio.sound import MAX_DURATION_S, ArraySound, Chunks, Ranges, Sound, in_blocks
from idiovox.io.audio.stereo import choose_channel
from idiovox.io.audio.unreadable import NotAudioError, refuse_archive
from idiovox.io.audio.wav import WavSound, wav_layout
from idiovox.recording import Recording, RecordingLike, as_recording
from idiovox.timeline import Spans, Timeline, merged, overlap

BLOCK_S = 20

_KEPT_BYTES = 2**26  # stereo up to this size is decoded once, and longer stereo twice
_LARGEST_SAMPLE = 2.0**32


@dataclass(frozen=True)
class AudioFacts:
    """What reading a recording showed.

    Attributes:
        duration_s: Of the whole file, as decoded.
        selected_s: Of the spans and turns that were read.
        rate_hz: The file's own sample rate.
        channels: How many the file has.
        clipped_pct: Selected samples that lie on a flattened peak.
        channel: The one that was used, counted from 1.
    """

    duration_s: float
    selected_s: float
    rate_hz: float
    channels: int
    codec: str
    clipped_pct: float
    cautions: tuple[str, ...]
    channel: int = 1


class AudioReader:
    """Reads a recording in bounded memory. ``facts`` and ``timeline`` are set once `blocks` has ended.

    A ``sound`` takes the place of the recording's source.
    """

    facts: AudioFacts
    timeline: Timeline

    def __init__(self, recording: RecordingLike, sound: Sound | None = None) -> None:
        self.recording, self._sound = as_recording(recording), sound

    def blocks(self, rate_hz: float | None = None) -> Iterator[np.ndarray]:
        """The selected channel and times, joined end to end, without DC offset.

        Args:
            rate_hz: The rate to resample to; the file's own if None.

        Yields:
            Float32 arrays (n,) of 20 s each. The last holds 10 to 30 s, or all of a shorter selection.
        """
        try:
            yield from self._blocks(self._sound or open_sound(self.recording), rate_hz)
        except OtherFormError as error:
            if error.form is None:
                raise
            yield from self._blocks(open_sound(self.recording, error.form), rate_hz)  # no block has gone out

    def _blocks(self, sound: Sound, rate_hz: float | None) -> Chunks:
        blocks = in_blocks(self.mono(sound), round(BLOCK_S * sound.rate_hz))
        blocks = (without_offset(block, sound.rate_hz) for block in blocks)
        if rate_hz and rate_hz != sound.rate_hz:
            blocks = in_blocks(_resampled(blocks, sound.rate_hz, rate_hz), round(BLOCK_S * rate_hz))
        yield from blocks

    def mono(self, sound: Sound) -> Chunks:
        with self.recording.naming_files():
            spans = selection(self.recording)
        last_s = MAX_DURATION_S + 1
        ranges = [
            (round(min(a, last_s) * sound.rate_hz), round(min(b, last_s) * sound.rate_hz)) for a, b in spans
        ]
        index, chunks, cautions = self._channel(sound, ranges)
        clipping = ClippingMeter(ceiling=1 if sound.lossy else math.inf)
        for chunk in chunks:
            mono = np.ascontiguousarray(chunk[:, index])
            clipping.add(mono)
            yield mono

        duration_s = sound.length / sound.rate_hz
        found = [
            (start, min(stop, sound.length)) for start, stop in ranges if start < min(stop, sound.length)
        ]
        if not sound.length:
            raise InputError(f"{sound.name}: holds no audio, only a header. Export or copy it again.")
        if not found:
            raise InputError(
                f"{sound.name}: the selection from {spans[0][0]:g} s holds none of the audio, which lasts "
                f"{duration_s:.2f} s. Give times in seconds from the start of this file."
            )
        if duration_s + 0.1 < spans[-1][1] < math.inf:
            cautions.append(
                f"The selection runs to {spans[-1][1]:g} s, but the audio ends at {duration_s:.1f} s."
            )
        length = sum(stop - start for start, stop in found)
        self.timeline = Timeline(
            tuple((start / sound.rate_hz, stop / sound.rate_hz) for start, stop in found)
        )
        self.facts = AudioFacts(
            duration_s=duration_s,
            selected_s=length / sound.rate_hz,
            rate_hz=sound.rate_hz,
            channels=sound.channels,
            codec=sound.codec,
            clipped_pct=100 * clipping.count() / length,
            cautions=(*sound.cautions, *cautions),
            channel=index + 1,
        )

    def _channel(self, sound: Sound, ranges: Ranges) -> tuple[int, Iterable[np.ndarray], list[str]]:
        """The index of the channel to use, the chunks to take it from, and cautions."""
        channel = self.recording.channel
        if channel is not None and channel not in range(1, sound.channels + 1):
            list(islice(sound.read(ranges), 2))  # the selection may lie in a part that has it
            raise InputError(
                f"has no channel {channel}, only {sound.channels}.",
                "{channel} counts from 1.",
                subject=sound.name,
            )
        if channel or sound.channels == 1:
            return int(channel or 1) - 1, _finite(sound, ranges), []
        kept: list[np.ndarray] = []
        size = 0

        def keeping() -> Chunks:
            nonlocal size
            for chunk in _finite(sound, ranges):
                size += chunk.nbytes
                if size <= _KEPT_BYTES:
                    kept.append(chunk.copy())  # a view would hold on to what is not selected
                yield chunk

        index, cautions = choose_channel(keeping(), sound.rate_hz, sound.name)
        return index, kept if size <= _KEPT_BYTES else _finite(sound, ranges), cautions


def read_samples(recording: RecordingLike, rate_hz: float) -> np.ndarray:
    """All of `AudioReader.blocks` as one float32 array (n,), for audio that fits in memory."""
    return np.concatenate([np.empty(0, np.float32), *AudioReader(recording).blocks(rate_hz)])


def read_opening(recordings: Iterable[Recording], rate_hz: float, length: int) -> np.ndarray:
    """At most the first ``length`` samples of recordings joined end to end. The rest is not decoded."""
    blocks = []
    for block in (block for recording in recordings for block in AudioReader(recording).blocks(rate_hz)):
        blocks.append(block)
        if sum(map(len, blocks)) >= length:
            break
    return np.concatenate(blocks)[:length]


def sha256(recording: RecordingLike) -> str:
    """The SHA-256 of the whole file's bytes, or of an array's, in hexadecimal."""
    recording = as_recording(recording)
    if isinstance(recording.source, np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(recording.source).data).hexdigest()
    with _existing(Path(recording.source), str(recording)).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_sound(recording: Recording, form: Form | None = None) -> Sound:
    """All the channels and times of a recording, at its own rate. The declared coding chooses the decoder.

    Args:
        form: Of a file whose rate or channels change, that of the part to read. By default, the first.
    """
    if isinstance(recording.source, np.ndarray):
        return ArraySound(recording.source, recording.rate_hz)
    name = str(recording)
    path = _existing(Path(recording.source), name)
    layout = wav_layout(path)
    if layout and layout.plain:
        return WavSound(path, name, layout)
    with path.open("rb") as file:
        refuse_archive(file.read(512), name)
    if sound := sndfile_sound(path, name, layout):
        return sound
    from idiovox.io.audio.decoding import DecodedSound  # loading FFmpeg takes longer than reading a WAV file

    return DecodedSound(path, name, layout, form)


def holds_audio(path: Path) -> bool:
    """Whether the file's content says that it is a recording, even one that cannot be decoded."""
    try:
        open_sound(Recording(path))
    except InputError as error:
        return not isinstance(error, NotAudioError)
    return True


def _existing(path: Path, name: str) -> Path:
    try:
        if not path.is_file():
            cause = "is a folder or a device, not a file." if path.exists() else "no such file."
            raise NotAudioError(cause, "Give the path of an audio file on this computer.", subject=name)
        with path.open("rb") as file:
            if not file.read(1):
                raise NotAudioError("the file is empty.", "Export or copy it again.", subject=name)
    except OSError as error:
        raise NotAudioError(
            f"cannot be opened ({error.strerror}).", "Check its name and permissions.", subject=name
        ) from error
    return path


def selection(recording: Recording) -> Spans:
    """The spans, the speaker's turns, or what lies in both."""
    for start, end in recording.spans:
        if not 0 <= start < end:
            raise InputError(
                f"{recording}: {start:g} to {end:g} s is not a span. Start at 0 or later, and end after that."
            )
    spans = merged(recording.spans) or ((0.0, math.inf),)
    if recording.turns is None:
        return spans
    from idiovox.io.labels import read_turns

    stem = recording.path.stem if recording.path else None
    if selected := overlap(spans, merged(read_turns(recording.turns, recording.speaker, audio_name=stem))):
        return selected
    raise InputError(
        f"{recording}: no turn in {recording.turns} lies in the selected times. Widen the spans."
    )


def _finite(sound: Sound, ranges: Ranges) -> Chunks:
    for chunk in sound.read(ranges):
        if len(chunk):
            if not -_LARGEST_SAMPLE <= chunk.min() <= chunk.max() <= _LARGEST_SAMPLE:
                raise InputError(
                    f"{sound.name}: some samples are NaN, infinite or huge. Repair or cut them out."
                )
            yield chunk


def _resampled(blocks: Chunks, from_hz: float, to_hz: float) -> Chunks:
    stream = soxr.ResampleStream(from_hz, to_hz, 1)
    for block in blocks:
        yield stream.resample_chunk(block)
    yield stream.resample_chunk(np.empty(0, np.float32), last=True)
