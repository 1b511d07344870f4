"""Trains the networks, and exports them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from idiovox.cues.source import Networks
from idiovox.dsp.features import level_db, log_mel_of, loud_frames, normalised
from idiovox.dsp.quality import NARROW_TOP_HZ
from idiovox.names import numbered
from idiovox.recording import Entry, by_speaker

from . import labeller, outliner, traits
from .channels import Channels
from .export import exported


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
    entries: list[Entry], clips: list[np.ndarray], channels: Channels, work: Path, start: Networks | None
) -> Networks:
    """With a ``start``, its labeller is kept and its trait network is trained further."""
    speakers = list(by_speaker(entries).values())
    firsts = [entries[rows[0]] for rows in speakers]
    _, sources = numbered((entry.columns["corpus"], entry.language == "en") for entry in firsts)
    own_clips = [[clips[row] for row in rows] for rows in speakers]
    examples = _typical_inputs(clips, channels)
    voices = traits.train(own_clips, sources, channels, work, start).cpu()
    if start:
        phones = start.labeller
    else:
        phones = exported(
            nn.Sequential(labeller.train(entries, clips, channels, work).cpu(), nn.Softmax(2)), examples
        )
    projection = voices.projection.weight / (voices.pooled_norm.running_var + voices.pooled_norm.eps).sqrt()
    networks = Networks(
        phones,
        exported(voices, examples),
        projection.detach().numpy(),
    )
    return replace(networks, outliner=outliner.train(entries, clips, channels, networks, work))
