"""The enrolled speech of one recording: all that is needed to profile it again without its source."""

import contextlib
import ctypes
import dataclasses
import hashlib
import io
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from sqlite3 import Blob

import numpy as np
import soundfile

from idiovox.dsp.features import RATE_HZ
from idiovox.engine.examining import Examination
from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.gallery.database import DamageError
from idiovox.io.audio.reader import AudioReader, open_sound, sha256
from idiovox.io.audio.sound import Chunks, Ranges, Sound, to_float
from idiovox.phones.labelled import selected_phones
from idiovox.phones.labeller import label
from idiovox.phones.speech import Speech, analyse_sound, frame_units
from idiovox.recording import Recording
from idiovox.timeline import Spans, Timeline, overlap

MOST_HOURS = 2
_BITS = 24
_HELD_SAMPLES = 600 * RATE_HZ  # more are decoded each time that they are needed

type FlacFile = io.BytesIO | Blob


@dataclass(frozen=True)
class Origin:
    """Where speech was taken from: a file's name without folders, its hash, a channel from 1, and seconds."""

    name: str
    sha256: str
    channel: int
    spans: Spans

    def repeats(self, other: Origin) -> bool:
        """Whether most of either is also in the other. Two speakers' turns may overlap a little."""
        if (self.sha256, self.channel) != (other.sha256, other.channel):
            return False
        both_s, *own_s = (
            Timeline(spans).joins_s[-1]
            for spans in (overlap(self.spans, other.spans), self.spans, other.spans)
        )
        return bool(both_s > min(own_s) / 2)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """What is kept beside the selected speech, which is joined end to end.

    Attributes:
        full_scale: The source's level, where 1 is its own full scale, at the FLAC's full scale.
        phones: The user's labels as (start, end, IPA) in the source's time; None if there were none.
    """

    origin: Origin
    full_scale: float
    phones: tuple[tuple[float, float, str], ...] | None


@dataclass(frozen=True, eq=False)
class Flac:
    """``samples_sha256`` is of its samples, so that it is the same from any encoder."""

    content: bytes
    samples_sha256: str


class Samples(Sound):
    """An excerpt's mono samples: the source's own if its rate is 16 kHz or less, else resampled to 16 kHz.

    ``steps`` gives them in chunks, as the FLAC holds them: in the high bits of 32-bit integers.
    """

    def __init__(self, steps: Callable[[], Chunks], rate_hz: int, full_scale: float, length: int = 0) -> None:
        super().__init__("The enrolled speech", rate_hz, 1, "flac", length)
        self._steps, self._full_scale = steps, np.float32(full_scale)

    @property
    def brief(self) -> bool:
        """Whether they are few enough to hold in memory beside other work."""
        return self.length <= _HELD_SAMPLES

    def read(self, ranges: Ranges) -> Chunks:
        """All of them, at the source's level: the selection has been made."""
        return (to_float(steps, 32)[:, None] * self._full_scale for steps in self._steps())

    def encoded(self) -> Flac:
        buffer, digest = io.BytesIO(), hashlib.sha256()
        with soundfile.SoundFile(buffer, "w", self.rate_hz, 1, f"PCM_{_BITS}", format="FLAC") as file:
            for steps in self._steps():
                digest.update(steps.data)
                file.write(steps)
        return Flac(buffer.getvalue(), digest.hexdigest())


def excerpt_of(recording: Recording) -> tuple[Excerpt, Samples, tuple[str, ...]]:
    """A recording's selected speech, and the cautions about its reading."""
    reader, held, count, peak = AudioReader(recording), list[np.ndarray](), 0, 0.0
    blocks, rate_hz = _selected(reader)
    for block in blocks():
        if (count := count + len(block)) > MOST_HOURS * 3600 * rate_hz:
            raise InputError(
                f"{recording}: more than {MOST_HOURS} hours are selected, the most that a gallery keeps of "
                "one recording.",
                "Select a part with {span}.",
            )
        peak = max(peak, np.abs(block).max(initial=0))
        held = [*held, block] if count <= _HELD_SAMPLES else []
    facts, phones, cautions = reader.facts, None, tuple[str, ...]()
    if recording.labels is not None:
        given, cautions = selected_phones(recording, facts, reader.timeline)
        phones = tuple((phone.start, phone.end, phone.ipa) for phone in given)
    name, full_scale = recording.name.encode(errors="replace").decode(), 2.0 ** math.frexp(peak)[1]
    origin = Origin(name, sha256(recording), facts.channel, reader.timeline.spans)
    samples = Samples(lambda: _rounded(held or blocks(), full_scale), rate_hz, full_scale, count)
    return Excerpt(origin, full_scale, phones), samples, (*facts.cautions, *cautions)


def encoded_from_source(excerpt: Excerpt, recording: Recording) -> Flac:
    """The speech that `excerpt_of` found in this recording, read once more."""
    with contextlib.suppress(AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # glibc keeps what the examination freed, unless asked
    blocks, rate_hz = _selected(reader := AudioReader(recording))
    flac = Samples(lambda: _rounded(blocks(), excerpt.full_scale), rate_hz, excerpt.full_scale).encoded()
    if (sha256(recording), reader.timeline.spans) != (excerpt.origin.sha256, excerpt.origin.spans):
        raise InputError("it changed while it was being enrolled.", "Enroll it again.", subject=recording)
    return flac


def _selected(reader: AudioReader) -> tuple[Callable[[], Chunks], int]:
    """What reads the samples to keep, and their rate in Hz."""
    source_hz = open_sound(reader.recording).rate_hz
    if source_hz == (rate_hz := min(int(source_hz), RATE_HZ)):
        return lambda: reader.mono(open_sound(reader.recording)), rate_hz
    return lambda: reader.blocks(rate_hz), rate_hz


def _rounded(blocks: Iterable[np.ndarray], full_scale: float) -> Chunks:
    most = 2 ** (_BITS - 1)
    for block in blocks:
        yield np.rint(block.astype(float) / full_scale * most).clip(max=most - 1).astype("<i4") << (
            32 - _BITS
        )


def samples_in(flac: FlacFile, excerpt: Excerpt) -> Samples:
    """They can be read while ``flac`` is open."""

    def steps() -> Chunks:
        flac.seek(0)
        with soundfile.SoundFile(flac, "r") as file:
            while left := file.frames - file.tell():
                if not len(chunk := file.read(min(left, 2**19), "int32")):
                    raise DamageError
                yield chunk

    flac.seek(0)
    with soundfile.SoundFile(flac, "r") as file:
        return Samples(steps, file.samplerate, excerpt.full_scale, file.frames)


def examined_again(
    excerpt: Excerpt, samples: Samples, system: System, called: Recording, *, most_hz: float = math.inf
) -> Examination:
    """The stored speech, as its source would be examined. Messages name it as ``called``."""
    whole, timeline = Recording(excerpt.origin.name), Timeline(excerpt.origin.spans)
    sound = analyse_sound(whole, most_hz=min(most_hz, system.most_hz), sound=samples)
    facts = dataclasses.replace(sound.facts, channel=excerpt.origin.channel, duration_s=timeline.spans[-1][1])
    sound = dataclasses.replace(sound, recording=called, facts=facts, timeline=timeline)
    given = None if excerpt.phones is None else frame_units(sound, excerpt.phones)
    speech = Speech(sound, label(sound.spectrogram, system.networks.labeller, given), None, ())
    return Examination(speech, system.networks, system, excerpt.origin.sha256)
