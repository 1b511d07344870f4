"""Writes mono float samples in each of the forms in which recordings arrive.

``FORMS[name](folder, samples, rate_hz)`` returns the file's path. `speech` gives samples to write.
"""

import io
import shutil
import struct
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import fftconvolve

RATE_HZ = 16000
PADDING_S = 30


def speech(name="allison-en-1", seconds=None):
    """An example recording at `RATE_HZ` and half its level, which leaves room for offsets and codecs."""
    samples, _ = soundfile.read(Path(__file__).parents[1] / "examples" / f"{name}.flac", dtype="float32")
    return samples[: seconds and round(seconds * RATE_HZ)] / 2


def write(path, samples, rate_hz, subtype=None, *, to_hz=None, **options):
    """Through libsndfile, which is independent of the decoder under test."""
    if to_hz:
        samples, rate_hz = soxr.resample(samples, rate_hz, to_hz), to_hz
    with Path(path).open("wb") as file:
        options = {"format": Path(path).suffix[1:].upper()} | options
        soundfile.write(file, samples, rate_hz, subtype, **options)
    return path


def encode(
    path,
    samples,
    rate_hz,
    codec,
    *,
    to_hz=None,
    bit_rate=None,
    muxer=None,
    encoder=None,
    video=False,
    drop=None,
):
    """Through FFmpeg. ``drop`` is a (start, end) in seconds whose packets are left out."""
    to_hz = to_hz or rate_hz
    samples = soxr.resample(np.asarray(samples, np.float32), rate_hz, to_hz)
    layout = "mono" if samples.ndim == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout=layout)
    frame.sample_rate, frame.pts = to_hz, 0
    with av.open(str(path), "w", container_options=muxer or {}) as container:
        pictures = container.add_stream("mpeg4", 1, width=16, height=16) if video else None
        stream = container.add_stream(codec, to_hz, layout=layout, options=encoder or {})
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate
        if pictures:
            for _ in range(len(samples) // to_hz + 3):
                container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
            container.mux(pictures.encode(None))
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if not drop or not drop[0] <= packet.pts * packet.time_base < drop[1]:
                container.mux(packet)
    return path


def amr(path, samples, rate_hz):
    """SoX's encoder replaces pauses with silence-suppression packets."""
    if not shutil.which("sox") or b"amr-nb" not in subprocess.run(["sox", "-h"], capture_output=True).stdout:
        pytest.skip("needs SoX with AMR")
    source = write(path.with_suffix(".wav"), samples, rate_hz, to_hz=8000)
    subprocess.run(["sox", "-D", source, "-C", "7", "-t", "amr-nb", path], check=True)
    return path


def wav_with_size(path, samples, rate_hz, size, subtype="PCM_16"):
    """A WAV file whose size fields say ``size(true_size)``."""
    soundfile.write(buffer := io.BytesIO(), samples, rate_hz, subtype, format="WAV")
    data = bytearray(buffer.getvalue())
    at = data.index(b"data") + 4
    stated = size(len(data) - at - 4)
    data[at : at + 4], data[4:8] = (
        struct.pack("<I", stated),
        struct.pack("<I", min(stated + at - 4, 2**32 - 1)),
    )
    path.write_bytes(data)
    return path


def hiss(length, level_db, seed=0):
    return (np.random.default_rng(seed).standard_normal(length) * 10 ** (level_db / 20)).astype(np.float32)


def far_microphone(samples, rate_hz, *, reverb_s=0.3, direct_db=3, seed=1):
    """The same source 4 ms later and 6 dB quieter, with a room's echoes and other noise."""
    times_s = np.arange(round(reverb_s * rate_hz)) / rate_hz
    response = hiss(len(times_s), 0, seed) * 10 ** (-3 * times_s / reverb_s) * (times_s > 0.006)
    response[round(0.004 * rate_hz)] = np.linalg.norm(response) * 10 ** (direct_db / 20)
    far = fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)] / 2
    return far + hiss(len(samples), -60, seed)


def _stereo(channels):
    return lambda folder, x, rate: write(folder / "stereo.wav", np.column_stack(channels(x, rate)), rate)


def _sized(size):
    return lambda folder, x, rate: wav_with_size(folder / "sized.wav", x, rate, size)


# These keep the samples, or all but their last bits.
EXACT_FORMS = {
    "wav": lambda folder, x, rate: write(folder / "a.wav", x, rate),
    "float wav": lambda folder, x, rate: write(folder / "float.wav", x, rate, "FLOAT"),
    "24-bit extensible wav": lambda folder, x, rate: write(
        folder / "x.wav", x, rate, "PCM_24", format="WAVEX"
    ),
    "rf64": lambda folder, x, rate: write(folder / "64.wav", x, rate, format="RF64"),
    "aiff": lambda folder, x, rate: write(folder / "a.aiff", x, rate),
    "sphere": lambda folder, x, rate: write(folder / "a.sph", x, rate, format="NIST"),
    "flac named wav": lambda folder, x, rate: write(folder / "flac.wav", x, rate, format="FLAC"),
    "48 kHz 24-bit flac": lambda folder, x, rate: write(folder / "a.flac", x, rate, "PCM_24", to_hz=48000),
    "dc offset": lambda folder, x, rate: write(folder / "dc.wav", x + 0.125, rate),
    "wav size zero": _sized(lambda size: 0),
    "wav size stale": _sized(lambda size: size // 8 * 2),
    "wav size too large": _sized(lambda size: 2**32 - 1),
    "stereo identical": _stereo(lambda x, rate: (x, x)),
    "stereo opposite": _stereo(lambda x, rate: (x, -x)),
    "stereo two microphones": _stereo(lambda x, rate: (far_microphone(x, rate), x)),
    "stereo one silent": _stereo(lambda x, rate: (0 * x, x)),
    "stereo one hissing": _stereo(lambda x, rate: (hiss(len(x), -20), x)),
}
LOSSY_FORMS = {
    "m4a": lambda folder, x, rate: encode(folder / "a.m4a", x, rate, "aac", to_hz=44100, bit_rate=96000),
    "opus": lambda folder, x, rate: encode(
        folder / "a.opus", x, rate, "libopus", to_hz=48000, bit_rate=48000
    ),
    "mp3": lambda folder, x, rate: write(folder / "a.mp3", x, rate, subtype="MPEG_LAYER_III"),
    "vbr mp3 without header": lambda folder, x, rate: encode(
        folder / "vbr.mp3",
        x,
        rate,
        "libmp3lame",
        to_hz=44100,
        muxer={"write_xing": "0"},
        encoder={"flags": "+qscale", "global_quality": "236"},
    ),
    "video": lambda folder, x, rate: encode(
        folder / "a.mp4", np.column_stack([x, x]), rate, "aac", video=True
    ),
    "webm": lambda folder, x, rate: encode(folder / "a.webm", x, rate, "libopus", bit_rate=48000),
}
TELEPHONE_FORMS = {
    "8 kHz": lambda folder, x, rate: write(folder / "8k.wav", x, rate, to_hz=8000),
    "upsampled": lambda folder, x, rate: write(
        folder / "up.wav", soxr.resample(x, rate, 8000), 8000, to_hz=44100
    ),
    "mulaw": lambda folder, x, rate: write(folder / "mu.wav", x, rate, "ULAW", to_hz=8000),
    "gsm in wav": lambda folder, x, rate: write(folder / "gsm.wav", x, rate, "GSM610", to_hz=8000),
    "bare gsm": lambda folder, x, rate: write(folder / "a.gsm", x, rate, "GSM610", to_hz=8000, format="RAW"),
    "amr": lambda folder, x, rate: amr(folder / "a.amr", x, rate),
}
FORMS = {
    **EXACT_FORMS,
    **LOSSY_FORMS,
    **TELEPHONE_FORMS,
    "digital silence": lambda folder, x, rate: write(
        folder / "padded.wav", np.pad(x, PADDING_S * rate), rate
    ),
}
