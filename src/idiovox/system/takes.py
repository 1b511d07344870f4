"""Cuts a speaker's recordings into takes like those of a case, as recorded and through other channels."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.dsp.channels import Channel, simulate
from idiovox.dsp.features import RATE_HZ
from idiovox.io.audio import AudioReader
from idiovox.recording import Entry

AS_RECORDED = "as recorded"
SHORT = ", short"
USUAL_CHANNELS = ("telephone", "other rooms and microphones")

_TAKE_S = 25
_SHORT_S = (3.0, 9.0)
_TAKES_PER_SESSION = 2
_TAKES_PER_SPEAKER = 10
_SHARED_LINES = 12


@dataclass(frozen=True, eq=False)
class Take:
    """Audio of one sitting, at 16 kHz. ``files`` are the positions of its sources among the speaker's entries."""

    samples: np.ndarray
    entry: Entry
    files: tuple[int, ...]


def takes(entries: Sequence[Entry]) -> list[Take]:
    """Up to two takes from each of one speaker's sessions. Each is in one language."""
    sittings = defaultdict(list)
    for index, entry in enumerate(entries):
        sittings[entry.session, entry.language].append(index)
    per_session = _TAKES_PER_SESSION if len(sittings) * _TAKES_PER_SESSION <= _TAKES_PER_SPEAKER else 1
    found = []
    for indices in list(sittings.values())[:_TAKES_PER_SPEAKER]:
        clips: dict[int, np.ndarray] = {}
        for index in indices:
            clips[index] = _opening(entries[index], _TAKE_S * (per_session if len(indices) == 1 else 1))
            if sum(map(len, clips.values())) >= per_session * _TAKE_S * RATE_HZ:
                break
        total = sum(map(len, clips.values()))
        count = per_session if total >= per_session * 6 * RATE_HZ else 1
        if len(clips) == 1:
            parts = [(part, tuple(clips)) for part in np.array_split(clips[indices[0]], count)]
        else:
            groups = [list(clips)[start::count] for start in range(count)]
            parts = [(np.concatenate([clips[index] for index in group]), tuple(group)) for group in groups]
        found += [Take(samples[: _TAKE_S * RATE_HZ], entries[indices[0]], files) for samples, files in parts]
    return found


def _opening(entry: Entry, seconds: float) -> np.ndarray:
    blocks = []
    for block in AudioReader(entry.recording).blocks(RATE_HZ):
        blocks.append(block)
        if sum(map(len, blocks)) >= seconds * RATE_HZ:
            break
    return np.concatenate(blocks)[: round(seconds * RATE_HZ)]


def versions(
    take: Take, channels: Sequence[Channel], *, short_s: float | None, paired: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """(name, samples) of a take as recorded and through each channel, and if ``paired`` an excerpt of each.

    Without ``channels``, it goes by telephone and into another room. The same audio always gives the same
    versions. Some rooms and lines are drawn from a few, so that different speakers share them.
    """
    rng = np.random.default_rng(zlib.crc32(take.samples[:RATE_HZ].tobytes()))
    line = Channel(telephone=True, codecs=(("opus", 8),) if rng.random() < 0.2 else ())
    room = Channel(rng.uniform(0.1, 0.5) if rng.random() < 0.5 else None, rng.uniform(15, 45), handset=True)
    named = {str(channel): channel for channel in channels} or dict(
        zip(USUAL_CHANNELS, (line, room), strict=True)
    )
    for name, channel in {AS_RECORDED: None, **named}.items():
        draws = np.random.default_rng(rng.integers(_SHARED_LINES if rng.random() < 0.3 else 1 << 30))
        samples = simulate(take.samples, RATE_HZ, channel, draws) if channel else take.samples
        yield name, samples
        length = round((short_s or rng.uniform(*_SHORT_S)) * RATE_HZ)
        if paired and len(samples) > 1.3 * length:
            start = rng.integers(len(samples) - length)
            yield name + SHORT, samples[start : start + length]
