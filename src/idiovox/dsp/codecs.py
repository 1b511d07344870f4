"""Passes audio through a codec, keeping its timing and level."""

import io
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
import soxr

_MOST_LAG = 1024  # samples of a codec's delay that its container may leave in


@dataclass(frozen=True)
class Codec:
    encoder: str
    rate_hz: int
    kbps: tuple[float, float, float] | None = None  # least, default, most
    container: str = "wav"


CODECS = {
    "mulaw": Codec("pcm_mulaw", 8000),
    "alaw": Codec("pcm_alaw", 8000),
    "gsm": Codec("GSM610", 8000),
    "g726": Codec("g726", 8000, (16, 32, 40)),
    "g722": Codec("g722", 16000),
    "g723": Codec("g723_1", 8000, (6.3, 6.3, 6.3), "g723_1"),
    "opus": Codec("libopus", 16000, (6, 16, 128), "ogg"),
    "mp3": Codec("libmp3lame", 16000, (8, 32, 160), "mp3"),
    "aac": Codec("aac", 16000, (8, 32, 96), "mp4"),
}


def coded(sound: np.ndarray, rate_hz: int, codec: Codec, kbps: float | None) -> np.ndarray:
    """Encoded and decoded again, at the codec's own rate."""
    sound = resampled(sound, rate_hz, codec.rate_hz)
    gain = 0.5 / float(np.abs(sound).max(initial=1e-20))  # codecs depend on level
    if codec.encoder == "GSM610":  # PyAV only decodes it
        import soundfile

        soundfile.write(file := io.BytesIO(), sound * gain, codec.rate_hz, codec.encoder, format="WAV")
        file.seek(0)
        return soundfile.read(file, dtype="float32")[0][: len(sound)] / np.float32(gain)
    frame = av.AudioFrame.from_ndarray(
        np.pad(sound * gain, (0, 2 * _MOST_LAG))[None], format="flt", layout="mono"
    )
    frame.sample_rate, frame.pts = codec.rate_hz, 0
    with av.open(file := io.BytesIO(), "w", format=codec.container) as container:
        stream = cast(av.AudioStream, container.add_stream(codec.encoder, codec.rate_hz, layout="mono"))
        if codec.kbps:
            stream.codec_context.bit_rate = round(1000 * (kbps or codec.kbps[1]))
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r", format=codec.container) as container:
        to_float = av.AudioResampler("flt")
        frames = [part for frame in container.decode(audio=0) for part in to_float.resample(frame)]
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    decoded = resampled(decoded, frames[0].sample_rate, codec.rate_hz)
    start = max(int(np.abs(sound).argmax()) - codec.rate_hz, 0)
    loudest = sound[start : start + 2 * codec.rate_hz]
    lag = np.correlate(decoded[start : start + len(loudest) + _MOST_LAG], loudest).argmax()
    return decoded[lag : lag + len(sound)] / np.float32(gain)


def resampled(sound: np.ndarray, from_hz: int, to_hz: int) -> np.ndarray:
    return sound if from_hz == to_hz else soxr.resample(sound, from_hz, to_hz)
