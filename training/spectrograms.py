"""The spectrograms that the networks train on, as (frames, version, 64), made once and kept on disk."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import scipy.ndimage

from idiovox.dsp.features import HOP, level_db, log_mel_of, loud_frames

from .channels import Channels
from .cores import spread
from .non_speech import non_speech

SPEEDS = (0.84, 0.92, 1.0, 1.08, 1.17)  # each speed makes a new voice
NON_SPEECH_CLIPS = 600
_MOST_CLIPS = 24  # of a speaker


def _stored(path: Path, spectrograms: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The spectrograms end to end, and where each starts. They are only read if ``path`` is unfinished."""
    if not (starts := path.with_suffix(".npy")).exists():
        with path.open("wb") as file:
            sizes = [file.write(mels.astype(np.float16, copy=False).tobytes()) for mels in spectrograms]
        np.save(starts, np.cumsum([0, *sizes]) // (4 * 64 * 2))
    return np.memmap(path, np.float16, "c").reshape(-1, 4, 64), np.load(starts)


def _near_speech(mel: np.ndarray, frames: int) -> np.ndarray:
    return scipy.ndimage.binary_dilation(loud_frames(level_db(mel)), iterations=frames)


def _without_long_pauses(clip: np.ndarray) -> np.ndarray:
    samples = clip[: len(clip) // HOP * HOP] / np.float32(32768)
    return samples[_near_speech(log_mel_of(samples), 10).repeat(HOP)]


def _voices_of(channels: Channels, seed: int, clips: list[np.ndarray]) -> list[np.ndarray]:
    rng = np.random.default_rng([0, seed])
    rows = np.sort(rng.permutation(len(clips))[:_MOST_CLIPS])
    versions = [channels.mels(_without_long_pauses(clips[row]), rng, SPEEDS) for row in rows]
    return [
        np.concatenate([mel[_near_speech(mel[:, 0], 4)] for mel in voice], dtype=np.float16)
        for voice in zip(*versions, strict=True)
    ]


def of_voices(
    speakers: list[list[np.ndarray]], channels: Channels, work: Path
) -> tuple[np.ndarray, np.ndarray]:
    """The log-mel speech of every speaker at every speed, and where each voice starts."""

    def made() -> Iterator[np.ndarray]:
        yield from chain.from_iterable(spread(partial(_voices_of, channels), range(len(speakers)), speakers))

    return _stored(work / "voices.f16", made())


def _versions_of(channels: Channels, seed: int, clip: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng([1, seed])
    (mels,) = channels.mels(non_speech(channels, rng) if clip is None else clip / np.float32(32768), rng)
    return mels, np.stack([mel[loud_frames(level_db(mel))].mean(axis=0) for mel in mels.swapaxes(0, 1)])


def of_clips(clips: list[np.ndarray], channels: Channels, work: Path) -> tuple[np.ndarray, np.ndarray]:
    """Log-mel frames less their mean, of the clips and then of non-speech, and where each starts."""

    def made() -> Iterator[np.ndarray]:
        rng, speech_means, sounds = np.random.default_rng(1), [], [*clips, *[None] * NON_SPEECH_CLIPS]
        for mels, means in spread(partial(_versions_of, channels), range(len(sounds)), sounds):
            if len(speech_means) < len(clips):
                speech_means.append(means)
            elif rng.random() < 0.5:  # as it would look in the middle of someone's speech
                means = speech_means[rng.integers(len(clips))] + rng.uniform(-1, 4)
            yield mels - means

    return _stored(work / "clips.f16", made())
