"""Trains both networks side by side, each on one core."""

from dataclasses import replace
from pathlib import Path

import loky
import numpy as np
import torch

from idiovox.cues.source import Networks
from idiovox.dsp.features import level_db, log_mel_of, loud_frames, normalised
from idiovox.dsp.quality import NARROW_TOP_HZ
from idiovox.names import numbered
from idiovox.recording import Entry, by_speaker

from . import labeller, outliner, traits
from .channels import Channels
from .export import exported

LABELLER_ROUNDS = (900, 1200, 2500, 6500)
TRAIT_STEPS = 9_500
_ONE_CORE = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise every step asks the kernel afresh for its memory.
    "MALLOC_TRIM_THRESHOLD_": str(4 << 30),
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
}


def _typical_inputs(clips: list[np.ndarray], channels: Channels) -> list[np.ndarray]:
    """Network inputs, a third of them by telephone, that set the ranges of the 8-bit activations."""
    rng, inputs = np.random.default_rng(0), []
    for index, row in enumerate(rng.permutation(len(clips))[:60]):
        samples, narrow = clips[row] / np.float32(32768), index % 3 == 0
        mel = log_mel_of(channels.by_telephone(samples, rng) if narrow else samples)
        inputs.append(
            normalised(mel, mel[loud_frames(level_db(mel))].mean(axis=0), NARROW_TOP_HZ if narrow else 8000)
        )
    return inputs


def trained_networks(
    entries: list[Entry], clips: list[np.ndarray], channels: Channels, work: Path
) -> Networks:
    speakers = list(by_speaker(entries).values())
    firsts = [entries[rows[0]] for rows in speakers]
    _, sources = numbered((entry.columns["corpus"], entry.language == "en") for entry in firsts)
    own_clips = [[clips[row] for row in rows] for rows in speakers]
    with loky.ProcessPoolExecutor(2, env=_ONE_CORE) as pool:
        pool.submit(traits.spectrograms, own_clips, channels, work).result()
        jobs = [
            pool.submit(traits.train, sources, channels, work, steps=TRAIT_STEPS),
            pool.submit(labeller.train, entries, clips, channels, work, rounds=LABELLER_ROUNDS),
        ]
        voices, phones = (job.result() for job in jobs)
    examples = _typical_inputs(clips, channels)
    projection = voices.projection.weight / (voices.pooled_norm.running_var + voices.pooled_norm.eps).sqrt()
    networks = Networks(
        exported(torch.nn.Sequential(phones, torch.nn.Softmax(2)), examples),
        exported(voices, examples),
        projection.detach().numpy(),
    )
    return replace(networks, outliner=outliner.train(entries, clips, channels, networks, work))
