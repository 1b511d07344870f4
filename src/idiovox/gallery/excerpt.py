"""The enrolled speech of one recording: all that is needed to profile it again without its source."""

import dataclasses
import hashlib
import io
import math
from dataclasses import dataclass

import numpy as np
import soundfile

from idiovox.dsp.features import RATE_HZ
from idiovox.engine.examining import Examination
from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.io.audio.reader import AudioReader, open_sound, sha256
from idiovox.phones.labelled import selected_phones
from idiovox.phones.labeller import label
from idiovox.phones.speech import Speech, analyse_sound, frame_units
from idiovox.recording import Recording
from idiovox.timeline import Spans, Timeline, overlap

MOST_HOURS = 2
_BITS = 24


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
    """The selected speech, joined end to end.

    Attributes:
        flac: Mono. The source's own samples if its rate is 16 kHz or less, else resampled to 16 kHz.
        samples_sha256: Of the FLAC's samples, so that it is the same from any encoder.
        full_scale: The source's level, where 1 is its own full scale, at the FLAC's full scale.
        phones: The user's labels as (start, end, IPA) in the source's time; None if there were none.
    """

    origin: Origin
    flac: bytes
    samples_sha256: str
    full_scale: float
    phones: tuple[tuple[float, float, str], ...] | None


def excerpt_of(recording: Recording) -> tuple[Excerpt, tuple[str, ...]]:
    """A recording's selected speech, and the cautions about its reading."""
    reader, sound, blocks, count = AudioReader(recording), open_sound(recording), [], 0
    rate_hz = min(int(sound.rate_hz), RATE_HZ)
    for block in reader.mono(sound) if rate_hz == sound.rate_hz else reader.blocks(rate_hz):
        blocks.append(block)
        if (count := count + len(block)) > MOST_HOURS * 3600 * rate_hz:
            raise InputError(
                f"{recording}: more than {MOST_HOURS} hours are selected, the most that a gallery keeps of "
                "one recording.",
                "Select a part with {span}.",
            )
    facts, phones, cautions = reader.facts, None, tuple[str, ...]()
    if recording.labels is not None:
        given, cautions = selected_phones(recording, facts, reader.timeline)
        phones = tuple((phone.start, phone.end, phone.ipa) for phone in given)
    full_scale = 2.0 ** math.frexp(max((np.abs(block).max(initial=0) for block in blocks), default=0))[1]
    name = recording.name.encode(errors="replace").decode()
    origin = Origin(name, sha256(recording), facts.channel, reader.timeline.spans)
    excerpt = Excerpt(origin, *_encoded(blocks, rate_hz, full_scale), full_scale, phones)
    return excerpt, (*facts.cautions, *cautions)


def _encoded(blocks: list[np.ndarray], rate_hz: int, full_scale: float) -> tuple[bytes, str]:
    buffer, digest, most = io.BytesIO(), hashlib.sha256(), 2 ** (_BITS - 1)
    with soundfile.SoundFile(buffer, "w", rate_hz, 1, f"PCM_{_BITS}", format="FLAC") as file:
        for block in blocks:
            steps = np.minimum(np.rint(block.astype(float) / full_scale * most), most - 1)
            samples = steps.astype("<i4") << (32 - _BITS)
            digest.update(samples.data)
            file.write(samples)
    return buffer.getvalue(), digest.hexdigest()


def samples_of(excerpt: Excerpt) -> tuple[np.ndarray, int]:
    """Float32 (n,) at the source's level, and their rate in Hz."""
    samples, rate_hz = soundfile.read(io.BytesIO(excerpt.flac), dtype="float32")
    samples *= np.float32(excerpt.full_scale)
    return samples, rate_hz


def examined_again(
    excerpt: Excerpt, system: System, called: Recording, *, most_hz: float = math.inf
) -> Examination:
    """The stored speech, as its source would be examined. Messages name it as ``called``."""
    stored, timeline = Recording(*samples_of(excerpt)), Timeline(excerpt.origin.spans)
    sound = analyse_sound(stored, most_hz=min(most_hz, system.most_hz))
    facts = dataclasses.replace(sound.facts, channel=excerpt.origin.channel, duration_s=timeline.spans[-1][1])
    sound = dataclasses.replace(sound, recording=called, facts=facts, timeline=timeline)
    given = None if excerpt.phones is None else frame_units(sound, excerpt.phones)
    speech = Speech(sound, label(sound.spectrogram, system.networks.labeller, given), None, ())
    return Examination(speech, system.networks, system, excerpt.origin.sha256)
