"""What a room, noise, a handset and a codec do to speech."""

import io
import math
import re
from dataclasses import dataclass
from typing import Self, cast

import av
import numpy as np
import soxr
from scipy import fft

from idiovox.errors import InputError

TELEPHONE_RATE_HZ = 8000


@dataclass(frozen=True)
class _Codec:
    encoder: str
    rate_hz: int
    kbps: tuple[float, float, float] | None = None  # least, default, most
    container: str = "wav"


CODECS = {
    "mulaw": _Codec("pcm_mulaw", 8000),
    "alaw": _Codec("pcm_alaw", 8000),
    "gsm": _Codec("GSM610", 8000),
    "g726": _Codec("g726", 8000, (16, 32, 40)),
    "g722": _Codec("g722", 16000),
    "g723": _Codec("g723_1", 8000, (6.3, 6.3, 6.3), "g723_1"),
    "opus": _Codec("libopus", 16000, (6, 16, 128), "ogg"),
    "mp3": _Codec("libmp3lame", 16000, (8, 32, 160), "mp3"),
    "aac": _Codec("aac", 16000, (8, 32, 96), "mp4"),
}
_LINE_CODECS = (("mulaw", None), ("alaw", None), ("g726", 16), ("g726", 32), ("gsm", None), ("gsm", None))
_MOST_LAG = 1024  # samples of a codec's delay that its container may leave in
_CROWD_SPEEDS = (0.66, 0.72, 0.78, 0.85, 1.18, 1.28, 1.39, 1.5)
_UNAVAILABLE = ("amr", "amrnb", "amrwb", "g729", "evs", "ilbc", "speex")
_FORMS = (
    f"telephone, handset, processed, noise:SNR_DB, babble:SNR_DB, reverb:SECONDS, "
    f"or a codec ({', '.join(CODECS)}) as in opus:12k"
)


@dataclass(frozen=True)
class Channel:
    """A path from mouth to file. Its stages act in the order of these fields.

    Attributes:
        reverb_s: The room's reverberation time (RT60).
        snr_db: Level of the speech over added noise. A telephone draws its own when this is None.
        babble: The noise is a crowd's, made from the speech itself, backwards and in other voices.
        handset: A random, smooth frequency response.
        telephone: A handset, noise, the band from about 300 to 3,400 Hz and, if no codec is named,
            a random one of µ-law, A-law, G.726 and GSM.
        processed: Random noise reduction, compression and limiting, as phones and editors apply them.
        codecs: (name, kbit/s or None for the default) for each coding in turn.
    """

    reverb_s: float | None = None
    snr_db: float | None = None
    babble: bool = False
    handset: bool = False
    telephone: bool = False
    processed: bool = False
    codecs: tuple[tuple[str, float | None], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """A channel from text such as ``telephone`` or ``reverb:0.4,noise:15,opus:12k``."""
        fields: dict = {}
        for part in re.split(r"[,+]", re.sub(r"(?<=\d),(?=\d)", ".", text.lower())):
            name, _, value = (word.strip() for word in part.partition(":"))
            name = re.sub(r"^[uµμ]law$", "mulaw", re.sub(r"[-.]", "", name))
            if name in ("telephone", "handset", "processed") and not value:
                fields[name] = True
            elif name in ("noise", "babble"):
                if "snr_db" in fields:
                    raise InputError(f"Channel '{text}' names two noises. Give one noise or one babble.")
                fields["babble"] = name == "babble"
                fields["snr_db"] = _number(part, value.removesuffix("db"), -10, 80, "an SNR in dB")
            elif name == "reverb":
                fields["reverb_s"] = _number(part, value.removesuffix("s"), 0.05, 3, "a time in seconds")
            elif name in CODECS:
                fields["codecs"] = (*fields.get("codecs", ()), (name, _bit_rate(part, name, value)))
            elif name in _UNAVAILABLE:
                raise InputError(
                    f"Channel '{part}': there is no encoder for {name.upper()}. Pass the corpus through that "
                    "codec with another tool (SoX writes AMR), or take a like one: telephone,g723."
                )
            else:
                raise InputError(
                    f"Channel '{text}': '{part}' is unknown. Join any of these by commas: {_FORMS}."
                )
        return cls(**fields)

    def __str__(self) -> str:
        parts = [
            self.reverb_s is not None and f"reverb:{self.reverb_s:g}",
            self.snr_db is not None and f"{'babble' if self.babble else 'noise'}:{self.snr_db:g}",
            self.handset and "handset",
            self.telephone and "telephone",
            self.processed and "processed",
            *(f"{name}:{kbps:g}k" if kbps else name for name, kbps in self.codecs),
        ]
        return ",".join(part for part in parts if part)


def _number(part: str, text: str, least: float, most: float, meaning: str) -> float:
    try:
        if least <= (value := float(text)) <= most:
            return value
    except ValueError:
        pass
    raise InputError(f"Channel '{part}': after a colon, give {meaning} from {least:g} to {most:g}.")


def _bit_rate(part: str, name: str, text: str) -> float | None:
    if not text:
        return None
    if not (limits := CODECS[name].kbps):
        raise InputError(f"Channel '{part}': {name} has one bit rate. Write just '{name}'.")
    kbps = _number(part, re.sub(r"k(bps|bit/s)?$", "", text), limits[0], limits[2], "kbit/s")
    if name == "g726" and kbps % 8:
        raise InputError(f"Channel '{part}': G.726 runs at 16k, 24k, 32k or 40k.")
    return kbps


def simulate(
    samples: np.ndarray, rate_hz: int, channel: Channel | str, rng: np.random.Generator
) -> np.ndarray:
    """Mono audio (n,) after the channel: float32, with the input's rate, length and timing.

    Each call draws its own room, noise and handset from ``rng``.
    """
    channel = Channel.parse(channel) if isinstance(channel, str) else channel
    sound = np.asarray(samples, np.float32)
    if len(sound) < rate_hz // 50 or not sound.any():  # nothing to hear
        return sound.copy()
    snr_db, codecs, at_hz = channel.snr_db, channel.codecs, rate_hz
    if channel.telephone:
        snr_db = rng.uniform(15, 40) if snr_db is None else snr_db
        codecs = codecs or (_LINE_CODECS[rng.integers(len(_LINE_CODECS))],)
        sound, at_hz = _resampled(sound, rate_hz, TELEPHONE_RATE_HZ), TELEPHONE_RATE_HZ
    if channel.reverb_s or snr_db is not None or channel.handset:
        sound = _acoustics(sound, at_hz, channel, snr_db, rng)
    if channel.processed:
        sound = _processed(sound, at_hz, rng)
    for name, kbps in codecs:
        sound, at_hz = _coded(sound, at_hz, CODECS[name], kbps), CODECS[name].rate_hz
    sound = _resampled(sound, at_hz, rate_hz)[: len(samples)]
    return np.pad(sound, (0, len(samples) - len(sound)))


def _acoustics(
    sound: np.ndarray, rate_hz: int, channel: Channel, snr_db: float | None, rng: np.random.Generator
) -> np.ndarray:
    """The linear stages, all in one spectrum."""
    size = fft.next_fast_len(len(sound) + round(((channel.reverb_s or 0) + 0.1) * rate_hz), real=True)
    lines_hz = fft.rfftfreq(size, 1 / rate_hz).astype(np.float32)
    spectrum = fft.rfft(sound, size)
    if channel.reverb_s:
        spectrum *= fft.rfft(_room_response(channel.reverb_s, rate_hz, rng), size)
    band = _telephone_band(lines_hz, rng) if channel.telephone else np.float32(1)
    if channel.handset or channel.telephone:
        band = band * _handset(lines_hz, rng)
    heard = fft.irfft(spectrum * band, size)[: len(sound)]
    if snr_db is None:
        return heard
    if channel.babble:
        spectrum = fft.rfft(_babble(sound, rng), size) * band
    else:
        colour = np.maximum(lines_hz, 100) ** np.float32(-rng.uniform(0, 1))  # from white to brown
        on_the_line = channel.telephone and rng.random() < 0.5  # and so not filtered with the speech
        white = rng.standard_normal(2 * len(lines_hz), np.float32).view(np.complex64)
        spectrum = white * (colour if on_the_line else colour * band)
    noise = fft.irfft(spectrum, size)[: len(sound)]
    return heard + noise * np.float32(_speech_rms(heard, rate_hz) / _rms(noise) * 10 ** (-snr_db / 20))


def _babble(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three to eight talkers. Each is the speech backwards, at a speed that makes it another voice."""
    count = rng.integers(3, 9)
    talkers = (
        soxr.resample(sound[::-1], speed, 1, "LQ") for speed in rng.choice(_CROWD_SPEEDS, count, False)
    )
    return np.sum([np.resize(np.roll(x, int(rng.random() * len(x))), len(sound)) for x in talkers], axis=0)


def _processed(sound: np.ndarray, rate_hz: int, rng: np.random.Generator) -> np.ndarray:
    """Spectral subtraction of the background and a compressor, both in 32 ms frames, then a soft limiter."""
    hop = rate_hz * 16 // 1000
    halves = np.pad(sound, (hop, 2 * hop - len(sound) % hop)).reshape(-1, hop)
    taper = np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
    spectra = fft.rfft(np.hstack([halves[:-1], halves[1:]]) * taper)
    power = np.abs(spectra) ** 2 + np.float32(1e-20)
    background = power[np.argsort(power.sum(axis=1))[: len(power) // 6 + 1]].mean(axis=0)
    gains = np.maximum(1 - rng.uniform(0, 4) * background / power, 10 ** rng.uniform(-2.5, -0.6))
    level = np.convolve((power * gains).sum(axis=1), np.hanning(rng.integers(4, 12)), "full")[: len(power)]
    gains *= np.maximum(level / level.mean(), 10 ** rng.uniform(-2.5, -0.5))[:, None] ** -rng.uniform(0, 0.6)
    frames = fft.irfft(spectra * np.sqrt(gains)) * taper
    sound = (frames[1:, :hop] + frames[:-1, hop:]).ravel()[: len(sound)]
    ceiling = np.float32(_rms(sound) * 10 ** rng.uniform(0, 1.3))
    return ceiling * np.tanh(sound / ceiling)


def _room_response(reverb_s: float, rate_hz: int, rng: np.random.Generator) -> np.ndarray:
    """The direct sound, then reflections that fall 60 dB in ``reverb_s``. Its energy is 1."""
    times_s = np.arange(round(reverb_s * rate_hz)) / rate_hz
    response = rng.standard_normal(len(times_s)) * 10 ** (-3 * times_s / reverb_s) * (times_s > 0.003)
    response[0] = np.linalg.norm(response) * 10 ** (rng.uniform(-6, 9) / 20)
    return (response / np.linalg.norm(response)).astype(np.float32)


def _handset(lines_hz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A tilt of up to 3 dB an octave, with ripples of about 3 dB."""
    octaves = np.linspace(-4, 4.6, 200)  # from 1 kHz
    ripples = np.cos(np.outer(octaves, np.arange(1, 7)) + rng.uniform(0, 2 * np.pi, 6)) @ rng.normal(
        0, 1.7, 6
    )
    gain_db = rng.uniform(-3, 3) * octaves + ripples
    return np.interp(lines_hz, 1000 * 2**octaves, 10 ** (gain_db / 20)).astype(np.float32)


def _telephone_band(lines_hz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Edges from gentle to steep. One line in five keeps its low frequencies, as internet calls do.

    Most lines are causal, as real filters are, and so hold back the frequencies at their edges.
    """
    grid_hz = np.linspace(0, TELEPHONE_RATE_HZ / 2, 1025)
    low_hz = rng.uniform(200, 400) if rng.random() < 0.8 else rng.uniform(50, 200)
    low, high = (np.exp(rng.uniform(np.log(least), np.log(most))) for least, most in ((2, 30), (8, 80)))
    edges = (low * np.log(low_hz / grid_hz.clip(1)), high * np.log(grid_hz.clip(1) / rng.uniform(3200, 3800)))
    log_gain = np.maximum(-sum(np.logaddexp(0, 2 * edge) for edge in edges) / 2, -rng.uniform(6, 10))
    cepstrum = fft.irfft(log_gain)[:1024]
    phase = fft.rfft(2 * cepstrum, 2048).imag * (rng.random() < 0.75)
    gain, angle = (np.interp(lines_hz, grid_hz, x).astype(np.float32) for x in (np.exp(log_gain), phase))
    return gain * (np.cos(angle) + np.complex64(1j) * np.sin(angle))


def _rms(sound: np.ndarray) -> float:
    return math.sqrt(np.mean(np.square(sound), dtype=float))


def _speech_rms(sound: np.ndarray, rate_hz: int) -> float:
    """The level without pauses: of the short frames that are within 10 dB of the mean or above it."""
    length = rate_hz // 60
    power = np.square(sound[: len(sound) // length * length]).reshape(-1, length).mean(axis=1)
    return math.sqrt(power[power >= power.mean() / 10].mean())


def _coded(sound: np.ndarray, rate_hz: int, codec: _Codec, kbps: float | None) -> np.ndarray:
    """Encoded and decoded again, at the codec's own rate."""
    from scipy.signal import correlate

    sound = _resampled(sound, rate_hz, codec.rate_hz)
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
    decoded = _resampled(decoded, frames[0].sample_rate, codec.rate_hz)
    lag = correlate(decoded[: len(sound) + _MOST_LAG], sound, "valid", "fft").argmax()
    return decoded[lag : lag + len(sound)] / np.float32(gain)


def _resampled(sound: np.ndarray, from_hz: int, to_hz: int) -> np.ndarray:
    return sound if from_hz == to_hz else soxr.resample(sound, from_hz, to_hz)
