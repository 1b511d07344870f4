"""Trains the network that describes a voice's traits, 25 times a second."""

from pathlib import Path

import numpy as np
import scipy.ndimage
import torch
from torch import nn
from torch.nn import functional

from idiovox.dsp.features import HOP, MELS_HZ, level_db, log_mel_of, loud_frames
from idiovox.dsp.quality import NARROW_TOP_HZ, TELEPHONE_MELS

from .augment import network_input, with_background, with_distortion, with_other_pitch
from .channels import TELEPHONE, Channels
from .layers import Residual, convolution, regrouped
from .loop import optimise

SPEEDS = (0.84, 0.92, 1.0, 1.08, 1.17)  # each speed makes a new voice
VERSIONS = (0.27, 0.22, 0.35, 0.16)  # how often a chunk is clean, in another room, by telephone, or treated
SIZE = 192
_SCALE, _MARGIN = 30, 0.2
_MEAN_PENALTY = 2


def _stage(inputs: int, outputs: int, size: int, stride: tuple[int, int]) -> nn.Sequential:
    block = Residual(
        convolution(outputs, outputs, (3, 3)), nn.ReLU(True), convolution(outputs, outputs, (3, 3))
    )
    return nn.Sequential(convolution(inputs, outputs, (size, size), stride), nn.ReLU(True), block)


class Traits(nn.Module):
    """Frame features whose mean and standard deviation map linearly to a voice's embedding."""

    def __init__(self, voices: int) -> None:
        super().__init__()
        self.stages = nn.Sequential(
            _stage(1, 32, 5, (2, 2)), _stage(32, 64, 3, (2, 2)), _stage(64, 96, 3, (1, 2))
        )
        # The stages treat every frequency alike; this block sees all of them at once.
        self.across = Residual(
            convolution(768, 192, (1, 1)),
            nn.ReLU(True),
            convolution(192, 192, (3, 1), dilation=2),
            nn.ReLU(True),
            convolution(192, 768, (1, 1)),
        )
        nn.init.zeros_(self.across[-1][1].weight)
        self.pooled_norm = nn.BatchNorm1d(2 * 768, affine=False)
        self.projection = nn.Linear(2 * 768, SIZE, bias=False)
        self.voices = nn.Parameter(0.01 * torch.randn(voices, SIZE))

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        """(batch, frames, 64) to (batch, frames / 4, 768)."""
        stacked = regrouped(self.stages(mel[:, None]), bands=1, channels=768)
        return self.across(stacked).permute(0, 2, 3, 1).flatten(2)

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        mean = features.mean(1)
        spread = (features.square().mean(1) - mean.square()).clamp(min=0).add(1e-4).sqrt()
        pooled = self.pooled_norm(torch.cat([mean, spread], 1))
        return self.projection(functional.dropout(pooled, 0.1, self.training))


def _near_speech(mel: np.ndarray, frames: int) -> np.ndarray:
    return scipy.ndimage.binary_dilation(loud_frames(level_db(mel)), iterations=frames)


def _without_long_pauses(clip: np.ndarray) -> np.ndarray:
    samples = clip[: len(clip) // HOP * HOP] / np.float32(32768)
    return samples[_near_speech(log_mel_of(samples), 10).repeat(HOP)]


def spectrograms(speakers: list[list[np.ndarray]], channels: Channels, work: Path) -> None:
    """Store the log-mel speech (frames, version, 64) of every speaker at every speed, and where each voice starts."""
    if (starts := work / "voices.npy").exists():
        return
    rng, lengths = np.random.default_rng(0), []
    with starts.with_suffix(".f16").open("wb") as file:
        for clips in speakers:
            rows = np.sort(rng.permutation(len(clips))[:16])
            heard = [channels.mels(_without_long_pauses(clips[row]), rng, SPEEDS) for row in rows]
            for voice in zip(*heard, strict=True):
                speech = [mel[_near_speech(mel[:, 0], 4)] for mel in voice]
                np.concatenate(speech).astype(np.float16).tofile(file)
                lengths.append(sum(map(len, speech)))
    np.save(starts, np.cumsum([0, *lengths]))


def chunks_of(
    frames: np.ndarray,
    starts: np.ndarray,
    voices: np.ndarray,
    length: int,
    noise_mel: np.ndarray,
    rng: np.random.Generator,
) -> torch.Tensor:
    """Two degraded network inputs of each voice, side by side, from different halves of its speech."""
    sizes, sides = np.diff(starts)[voices].repeat(2)[:, None], np.tile([[0], [1]], (len(voices), 1))
    batch, versions = len(sides), rng.choice(len(VERSIONS), len(sides), p=VERSIONS)
    steps = (np.arange(length) * rng.uniform(0.88, 1.14, (batch, 1))).round().astype(int)
    # Often two pieces from anywhere in the half, so that no sentence can be learnt by heart.
    jumps = rng.integers(1 << 30, size=(batch, 1)) * (rng.random((batch, 1)) < 0.5)
    offsets = rng.integers(1 << 30, size=(batch, 1)) + steps + jumps * (np.arange(length) >= length // 2)
    halves = rng.integers(1 << 30, size=(len(voices), 1)).repeat(2, axis=0) + sides * (sizes // 2)
    rows = starts[voices.repeat(2), None] + (halves + offsets % (sizes // 2)) % sizes
    mel = with_other_pitch(frames[rows, versions[:, None]].astype(np.float32), rng, 0.2)
    mel = with_distortion(with_background(mel, noise_mel, rng, 0.3), rng)
    chunks = network_input(mel, mel.mean(axis=1), versions == TELEPHONE, rng)
    chunks[~chunks[:, :, MELS_HZ > NARROW_TOP_HZ].any(dim=(1, 2))] *= torch.from_numpy(TELEPHONE_MELS)
    return chunks


def train(sources: np.ndarray, channels: Channels, work: Path, *, steps: int) -> Traits:
    """Training on chunks of one to three seconds of the stored `spectrograms`.

    Each chunk must find its voice among all voices, by a margin, and its partner among the batch's chunks.
    ``sources`` numbers each speaker's corpus. A voice competes only with those of its own corpus, and each
    corpus's mean embedding is drawn to zero, so that recognising a corpus, its room or its words gains nothing.
    """
    torch.manual_seed(0)
    model, rng = Traits(len(sources) * len(SPEEDS)), np.random.default_rng(0)
    stored = (
        np.memmap(work / "voices.f16", np.float16, "r").reshape(-1, len(VERSIONS), 64),
        np.load(work / "voices.npy"),
    )
    lengths, noise_mel = np.diff(stored[1]), log_mel_of(channels.noise)
    chance = (
        np.minimum(lengths, 6000) ** 0.7 * np.minimum(lengths / 600, 1) ** 0.5
    )  # a few words are learnt by heart
    corpus = torch.from_numpy(sources.repeat(len(SPEEDS)))
    members = functional.one_hot(corpus).T.float()
    # A small corpus's rivals count for more, so that it presses as hard as a large one.
    rivals = (members / members.mean(1, keepdim=True)).log().clamp(min=-100)
    means = torch.zeros(len(members), SIZE)

    def loss_at(done: float) -> torch.Tensor:
        model.stages[0].requires_grad_(done < 0.35)  # it settles early, and costs a third of the time
        count, length = (64, 96) if done < 0.25 else (40, 160) if done < 0.92 else (24, 272)
        voices = rng.choice(len(chance), count, replace=False, p=chance / chance.sum())
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            features = model(chunks_of(*stored, voices, length, noise_mel, rng))
        embeddings = functional.normalize(model.embedding(features.float()))
        target, grown = torch.from_numpy(voices.repeat(2)), min(1, done / 0.4)
        # A large scale on features that say nothing yet makes the embeddings collapse into one direction.
        scale, own, places = 10 + (_SCALE - 10) * grown, members[:, target], torch.arange(2 * count)
        logits = scale * embeddings @ functional.normalize(model.voices).T
        logits = logits + rivals[corpus[target]].scatter(1, target[:, None], -scale * _MARGIN * grown)
        among = (10 + 4 * grown) * embeddings @ embeddings.T - 100 * (1 - own.T @ own + torch.eye(2 * count))
        means.add_(0.005 * (own @ embeddings.detach() - own.sum(1, keepdim=True) * means))
        return (
            functional.cross_entropy(logits, target)
            + (2.5 - 1.5 * grown) * functional.cross_entropy(among, places ^ 1)
            + _MEAN_PENALTY * (embeddings * means[corpus[target]]).sum(1).mean()
        )

    optimise(model, loss_at, rate=3e-3, decay=0.1, steps=steps, checkpoint=work / "traits.pt")
    return model
