"""Cuts a speaker's recordings into passages like those of a case, as recorded and through other channels."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idiovox.dsp.channels import Channel
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.simulation import simulate
from idiovox.io.audio.reader import read_opening
from idiovox.recording import Entry

USUAL_CHANNELS = ("telephone", "other rooms and microphones")

_PASSAGE_S = 25
_SHORT_S = (3.0, 9.0)
_PER_SESSION = 2
PER_SPEAKER = 10
_SHARED_LINES = 7


@dataclass(frozen=True, eq=False)
class Passage:
    """Audio of one sitting, at 16 kHz. ``files`` are the positions of its sources among the speaker's entries."""

    samples: np.ndarray
    entry: Entry
    files: tuple[int, ...]


def passages(entries: Sequence[Entry], most: int = PER_SPEAKER) -> list[Passage]:
    """Up to two passages from each of one speaker's sessions. Each is in one language."""
    sittings = defaultdict(list)
    for index, entry in enumerate(entries):
        sittings[entry.session, entry.language].append(index)
    per_session = _PER_SESSION if len(sittings) * _PER_SESSION <= most else 1
    found = []
    for indices in list(sittings.values())[:most]:
        clips: dict[int, np.ndarray] = {}
        for index in indices:
            length = _PASSAGE_S * RATE_HZ * (per_session if len(indices) == 1 else 1)
            clips[index] = read_opening([entries[index].recording], RATE_HZ, length)
            if sum(map(len, clips.values())) >= per_session * _PASSAGE_S * RATE_HZ:
                break
        total = sum(map(len, clips.values()))
        count = per_session if total >= per_session * 6 * RATE_HZ else 1
        if len(clips) == 1:
            parts = [(part, tuple(clips)) for part in np.array_split(clips[indices[0]], count)]
        else:
            groups = [list(clips)[start::count] for start in range(count)]
            parts = [(np.concatenate([clips[index] for index in group]), tuple(group)) for group in groups]
        found += [
            Passage(samples[: _PASSAGE_S * RATE_HZ], entries[indices[0]], files) for samples, files in parts
        ]
    return found


def usual_channels(rng: np.random.Generator) -> tuple[Channel, Channel]:
    """Wide ranges: whatever the population has never met would make two recordings look alike."""

    def sometimes[T](chance: float, value: T) -> T | None:
        return value if rng.random() < chance else None

    line_codec = sometimes(0.3, (("opus", 6.0), ("opus", 8.0), ("g723", None))[rng.integers(3)])
    line = Channel(
        sometimes(0.2, rng.uniform(0.1, 0.6)),
        rng.uniform(10, 50),
        babble=rng.random() < 0.2,
        telephone=True,
        processed=rng.random() < 0.35,
        codecs=(line_codec,) if line_codec else (),
    )
    codec = sometimes(0.35, (("g722", None), ("mp3", 24.0), ("mp3", 32.0), ("opus", 12.0))[rng.integers(4)])
    babble = rng.random() < 0.2
    room = Channel(
        sometimes(0.5, 0.12 * 16 ** rng.random()),
        rng.uniform(8, 28) if babble else sometimes(0.65, rng.uniform(10, 45)),
        babble=babble,
        handset=True,
        processed=rng.random() < 0.5,
        codecs=(codec,) if codec else (),
    )
    return line, room


class Version(NamedTuple):
    """``line`` is 0 unless other speakers have the very same room or line; ``whole`` is False for an excerpt."""

    samples: np.ndarray
    line: int
    whole: bool
    simulated: bool


def versions(
    passage: Passage, channels: Sequence[Channel], *, short_s: float | None, paired: bool
) -> Iterator[Version]:
    """A passage as recorded, then through each channel; without ``channels``, by telephone and in another room.

    A passage that will be ``paired`` also gives excerpts, and goes through one of a few lines that other speakers
    and the speaker's other passages share. The same audio always gives the same versions.
    """
    rng = np.random.default_rng(zlib.crc32(passage.samples[:RATE_HZ].tobytes()))
    shared = zlib.crc32(passage.entry.speaker.encode(errors="replace")) % _SHARED_LINES + 1
    # Only speakers who will be paired need the same lines, so each group has its own, and more kinds are met.
    group = zlib.crc32(
        f"{passage.entry.cell('corpus')} {passage.entry.cell('sex')}".casefold().encode(errors="replace")
    )
    copies = [(passage.samples, 0)]
    for line in (0, shared) if paired else (0,):
        draws = np.random.default_rng([line, group] if line else rng.integers(1 << 30))
        for place, channel in enumerate(channels or usual_channels(draws)):
            samples = simulate(passage.samples, RATE_HZ, channel, draws.spawn(1)[0])
            copies.append((samples, line and line + place * _SHARED_LINES))
    for place, (samples, line) in enumerate(copies):
        length = round((short_s or rng.uniform(*_SHORT_S)) * RATE_HZ)
        cut = paired and len(samples) > 1.3 * length and (not line or rng.random() < 0.3)
        if not (cut and line):
            yield Version(samples, line, True, place > 0)
        if cut:
            start = rng.integers(len(samples) - length)
            yield Version(samples[start : start + length], line, False, place > 0)
