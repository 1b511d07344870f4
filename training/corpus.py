"""The training corpus in memory, and the speakers that the networks must never hear."""

import hashlib
import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from idiovox.dsp.features import RATE_HZ
from idiovox.io.audio.reader import read_samples
from idiovox.recording import Entry, by_speaker

from .cores import spread

# Speakers kept for calibration, by source corpus. Each has 14 s or more, and two sessions in LibriSpeech.
HELD_OUT = {"librispeech": 34, "speechocean": 36, "an4": 24, "commonvoice": 90, "crema": 24, "commands": 50}


def _pcm(entry: Entry) -> np.ndarray:
    return (read_samples(entry.recording, RATE_HZ).clip(-1, 1) * 32767).astype(np.int16)


def decoded(entries: list[Entry], work: Path) -> list[np.ndarray]:
    """Each recording as 16-bit samples at 16 kHz, decoded once and mapped from ``work``."""
    if not (work / "pcm_off.npy").exists():
        clips = list(spread(_pcm, entries))
        np.save(work / "pcm.npy", np.concatenate(clips))
        np.save(work / "pcm_off.npy", np.cumsum([0, *map(len, clips)]))
    return np.split(np.load(work / "pcm.npy", mmap_mode="r"), np.load(work / "pcm_off.npy")[1:-1])


def held_out(entries: list[Entry], clips: list[np.ndarray]) -> set[str]:
    """Speakers for calibration and for choosing settings, drawn by the hash of their names."""
    eligible = defaultdict(list)
    for speaker, rows in by_speaker(entries).items():
        source = entries[rows[0]].columns["corpus"]
        long_enough = sum(len(clips[row]) for row in rows) >= 14 * RATE_HZ
        if long_enough and (source != "librispeech" or len({entries[row].session for row in rows}) > 1):
            eligible[source].append(speaker)
    return {
        speaker
        for source, count in HELD_OUT.items()
        for speaker in sorted(eligible[source], key=lambda s: hashlib.sha256(s.encode()).digest())[:count]
    }


def in_sittings(entries: list[Entry], clips: list[np.ndarray]) -> list[Entry]:
    """The corpus for calibration. A speaker of one sitting loses its name, and so is paired across files at the
    lower worth of unknown sessions. A speaker of one file gets two halves."""
    found = []
    for rows in by_speaker(entries).values():
        own = [entries[row] for row in rows]
        if len({entry.session for entry in own}) == 1:
            own = [replace(entry, session=None) for entry in own]
        if len(own) == 1 and (half_s := len(clips[rows[0]]) / RATE_HZ / 2) >= 6:
            halves = ((0, half_s), (half_s, math.inf))
            own = [replace(own[0], recording=replace(own[0].recording, spans=(half,))) for half in halves]
        found += own
    return found
