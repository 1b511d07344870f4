"""Trains the networks, and exports them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from idiovox.cues.source import Networks
from idiovox.dsp.features import level_db, log_mel_of, loud_frames, normalised
from idiovox.dsp.quality import NARROW_TOP_HZ, TELEPHONE_MELS
from idiovox.names import numbered
from idiovox.recording import Entry, by_speaker

from . import labeller, outliner, traits
from .channels import Channels
from .export import exported
from .loop import DEVICE, on_device
from .restoring import restore

_EXAMPLES = 60  # that set the ranges of the 8-bit activations
_CHUNK = 150  # frames


def _typical_inputs(
    clips: list[np.ndarray], channels: Channels, count: int
) -> Iterator[tuple[np.ndarray, ...]]:
    """Network inputs, a third of them by telephone, each with its frames of speech."""
    rng = np.random.default_rng(0)
    for index, row in enumerate(rng.permutation(len(clips))[:count]):
        samples, narrow = clips[row] / np.float32(32768), index % 3 == 0
        mel = log_mel_of(channels.by_telephone(samples, rng) if narrow else samples)
        loud = loud_frames(level_db(mel))
        whole = normalised(mel, mel[loud].mean(axis=0), NARROW_TOP_HZ if narrow else 8000)
        yield whole, whole[loud] * (TELEPHONE_MELS | (not narrow))


def _networks(labeller: bytes, voices: traits.Traits, examples: list[np.ndarray]) -> Networks:
    projection = voices.projection.weight / (voices.pooled_norm.running_var + voices.pooled_norm.eps).sqrt()
    return Networks(labeller, exported(voices.cpu(), examples), projection.detach().cpu().numpy())


def averaged(first: Networks, second: Networks, clips: list[np.ndarray], channels: Channels) -> Networks:
    """With the mean of two trait networks, one trained from the other. It beats both on unheard speakers."""
    examples, speech = zip(*_typical_inputs(clips, channels, 800), strict=True)
    chunks = on_device(np.stack([one[:_CHUNK] for one in speech if len(one) >= _CHUNK]))
    models = [traits.Traits().to(DEVICE) for _ in range(2)]
    with torch.no_grad():
        for model, networks in zip(models, (first, second), strict=True):
            restore(model, networks, chunks)
        for own, other in zip(*(model.parameters() for model in models), strict=True):
            own.lerp_(other, 0.5)
        for layer in models[0].modules():
            layer.momentum = 1  # the normalisations take this one batch's statistics
        models[0].train().embedding(chunks)
    return _networks(second.labeller, models[0].eval(), [*examples[:_EXAMPLES]])


def trained_networks(
    entries: list[Entry], clips: list[np.ndarray], channels: Channels, work: Path, start: Networks | None
) -> Networks:
    """With a ``start``, its labeller is kept and its trait network is trained further, and then taken halfway back."""
    speakers = list(by_speaker(entries).values())
    firsts = [entries[rows[0]] for rows in speakers]
    _, sources = numbered((entry.columns["corpus"], entry.language == "en") for entry in firsts)
    own_clips = [[clips[row] for row in rows] for rows in speakers]
    examples = [whole for whole, _ in _typical_inputs(clips, channels, _EXAMPLES)]
    voices = traits.train(own_clips, sources, channels, work, start)
    if start:
        networks = averaged(start, _networks(start.labeller, voices, examples), clips, channels)
    else:
        phones = nn.Sequential(labeller.train(entries, clips, channels, work).cpu(), nn.Softmax(2))
        networks = _networks(exported(phones, examples), voices, examples)
    return replace(networks, outliner=outliner.train(entries, clips, channels, networks, work))
