"""The selected part of a recording as a stream of mono blocks."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
import soxr

from idiovox.errors import InputError
from idiovox.io.timeline import Timeline, merged, overlap
from idiovox.recording import Recording, RecordingLike, as_recording


@dataclass(frozen=True)
class AudioFacts:
    duration_s: float
    selected_s: float
    rate_hz: float
    channels: int
    codec: str
    clipped_pct: float
    cautions: tuple[str, ...]


class AudioReader:
    facts: AudioFacts
    timeline: Timeline

    def __init__(self, recording: Recording) -> None:
        self.recording = recording

    def blocks(self, rate_hz: float | None = None) -> Iterator[np.ndarray]:
        r = self.recording
        if isinstance(r.source, np.ndarray):
            x, rate, codec = r.source.reshape(len(r.source), -1).T.astype(np.float32), r.rate_hz or 0, "array"
        else:
            try:
                with open(r.source, "rb") as file, av.open(file, "r") as container:
                    stream = container.streams.audio[0]
                    convert = av.AudioResampler(format="fltp")
                    x = np.hstack(
                        [g.to_ndarray() for f in container.decode(stream) for g in convert.resample(f)]
                    )
                    rate, codec = stream.rate, stream.codec_context.name
            except (av.FFmpegError, OSError, IndexError, ValueError) as error:
                raise InputError(f"{r}: cannot be read as audio ({error}).") from error
        duration = x.shape[1] / rate
        spans = ((0.0, duration),)
        if r.spans:
            spans = overlap(spans, merged(r.spans))
        mono = x[r.channel - 1] if r.channel else x.mean(0)
        mono = np.concatenate([mono[round(a * rate) : round(b * rate)] for a, b in spans])
        self.timeline = Timeline(spans)
        self.facts = AudioFacts(duration, len(mono) / rate, rate, len(x), codec, 0.0, ())
        rate_hz = rate_hz or rate
        mono = soxr.resample(mono - mono.mean(), rate, rate_hz)
        for start in range(0, len(mono), int(20 * rate_hz)):
            yield mono[start : start + int(20 * rate_hz)]


def read_samples(recording: RecordingLike, rate_hz: float) -> np.ndarray:
    return np.concatenate(list(AudioReader(as_recording(recording)).blocks(rate_hz)))


def sha256(recording: Recording) -> str:
    """The SHA-256 of the file's bytes, or of an array's."""
    if isinstance(recording.source, np.ndarray):
        return hashlib.sha256(recording.source.tobytes()).hexdigest()
    with open(recording.source, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
