"""Trains the network that describes a voice's traits, 25 times a second."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from idiovox.cues.source import Networks
from idiovox.dsp.features import log_mel_of
from idiovox.dsp.quality import TELEPHONE_MELS

from . import augment, spectrograms
from .channels import TELEPHONE, Channels
from .layers import Residual, convolution, regrouped
from .loop import DEVICE, drawn, in_16_bits, on_device, optimise
from .restoring import restore
from .spectrograms import SPEEDS

SIZE = 192
STEPS, FURTHER_STEPS = 30_000, 3400  # from nothing, and from an earlier network
_WIDTH = 768
_FRAMES = 10 * 1024  # in a batch
_VERSIONS = on_device(np.cumsum((0.29, 0.2, 0.35, 0.16)))  # clean, in another room, by telephone, treated
_TELEPHONE_MELS = on_device(TELEPHONE_MELS)
_SCALE, _MARGIN = 30, 0.2
_MEAN_PENALTY = 2


def _stage(inputs: int, outputs: int, size: int, stride: tuple[int, int]) -> nn.Sequential:
    block = Residual(
        convolution(outputs, outputs, (3, 3)), nn.ReLU(True), convolution(outputs, outputs, (3, 3))
    )
    return nn.Sequential(convolution(inputs, outputs, (size, size), stride), nn.ReLU(True), block)


class Traits(nn.Module):
    """Frame features whose mean and standard deviation map linearly to a voice's embedding."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.Sequential(
            _stage(1, 32, 5, (2, 2)), _stage(32, 64, 3, (2, 2)), _stage(64, 96, 3, (1, 2))
        )
        # The stages treat every frequency alike; this block sees all of them at once.
        self.across = Residual(
            convolution(_WIDTH, 192, (1, 1)),
            nn.ReLU(True),
            convolution(192, 192, (3, 1), dilation=2),
            nn.ReLU(True),
            convolution(192, _WIDTH, (1, 1)),
        )
        nn.init.zeros_(self.across[-1][1].weight)
        self.pooled_norm = nn.BatchNorm1d(2 * _WIDTH, affine=False)
        self.projection = nn.Linear(2 * _WIDTH, SIZE, bias=False)

    def forward(self, mel: Tensor) -> Tensor:
        """(batch, frames, 64) to (batch, frames / 4, width)."""
        stacked = regrouped(self.stages(mel[:, None]), bands=1, channels=_WIDTH)
        return self.across(stacked).permute(0, 2, 3, 1).flatten(2)

    def embedding(self, mel: Tensor) -> Tensor:
        with in_16_bits():
            features = self(mel)
        variance, mean = torch.var_mean(features.float(), 1, correction=0)
        pooled = self.pooled_norm(torch.cat([mean, (variance + 1e-4).sqrt()], 1))
        return functional.normalize(self.projection(functional.dropout(pooled, 0.1, self.training)))


def _chunks(frames: Tensor, starts: Tensor, voices: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """Speech of each voice, at a random tempo, and whether it came by telephone.

    The voices come twice each, side by side, and the two chunks are from different halves of the speech.
    """
    versions, places = drawn(_VERSIONS, len(voices)), torch.arange(length, device=DEVICE)
    steps = (places * augment.uniform(0.88, 1.14, voices)[:, 0]).round().long()
    # Often two pieces from anywhere in the half, so that no sentence can be learnt by heart.
    first, jump, cut = torch.randint(1 << 30, (3, len(voices), 1), device=DEVICE)
    offsets = first + steps + jump * (jump > 1 << 29) * (places >= length // 2)
    sizes, rows = (starts[voices + 1] - starts[voices])[:, None], torch.arange(len(voices), device=DEVICE)
    halves = cut[rows // 2] + rows[:, None] % 2 * (sizes // 2)
    chosen = starts[voices, None] + (halves + offsets % (sizes // 2)) % sizes
    return frames[chosen, versions[:, None]].float(), versions == TELEPHONE


def _degraded(mel: Tensor, by_telephone: Tensor, noise_mel: Tensor) -> Tensor:
    mel = augment.with_echo(augment.with_other_pitch(mel, 0.2), 0.2)
    mel = augment.with_distortion(augment.with_background(mel, noise_mel, 0.35))
    chunks, narrow = augment.network_input(mel, mel.mean(1, keepdim=True), by_telephone)
    return chunks * (_TELEPHONE_MELS | ~narrow)


def _partner_loss(embeddings: Tensor, voices: Tensor, corpora: Tensor) -> Tensor:
    """Each chunk must find the one beside it, among the batch's other voices of its corpus."""
    rows = torch.arange(len(voices), device=DEVICE)
    barred = (corpora[:, None] != corpora) | ((voices[:, None] == voices) & (rows[:, None] ^ 1 != rows))
    return functional.cross_entropy(14 * embeddings @ embeddings.T - 100 * barred, rows ^ 1)


def train(
    speakers: list[list[np.ndarray]],
    sources: np.ndarray,
    channels: Channels,
    work: Path,
    start: Networks | None,
) -> Traits:
    """Additive-margin training on chunks of one to three seconds.

    ``sources`` numbers each speaker's corpus. A voice competes only with those of its own corpus, and each
    corpus's mean embedding is drawn to zero, so that recognising a corpus, its room or its words gains nothing.
    """
    frames, starts = map(on_device, spectrograms.of_voices(speakers, channels, work))
    torch.manual_seed(0)
    model, noise_mel = Traits().to(DEVICE), on_device(log_mel_of(channels.noise))
    directions = nn.Embedding(len(sources) * len(SPEEDS), SIZE, device=DEVICE)
    nn.init.normal_(directions.weight, std=0.01)
    lengths = starts.diff().double()
    # A voice of a few words is learnt by heart, so it comes up less often.
    chances = (lengths.clamp(max=6000) ** 0.7 * (lengths / 600).clamp(max=1) ** 0.5).cumsum(0)
    corpus = on_device(sources.repeat(len(SPEEDS))).long()
    members = functional.one_hot(corpus).T.float()
    # A small corpus's rivals count for more, so that it presses as hard as a large one.
    rivals = (members / members.mean(1, keepdim=True)).log().clamp(min=-100)
    means = torch.zeros(len(members), SIZE, device=DEVICE)

    def batch(voices: Tensor, length: int) -> Tensor:
        return _degraded(*_chunks(frames, starts, voices, length), noise_mel)

    def loss_at(done: float) -> Tensor:
        model.stages[0].requires_grad_(not start and done < 0.35)  # it settles early, and costs much time
        length = 160 if done < 0.88 else 256
        voices = drawn(chances, _FRAMES // length // 2).repeat_interleave(2)
        embeddings, corpora, own = model.embedding(batch(voices, length)), corpus[voices], members[:, voices]
        means.add_(0.005 * (own @ embeddings.detach() - own.sum(1, keepdim=True) * means))
        # A large scale on features that say nothing yet makes the embeddings collapse into one direction.
        grown = min(1, done / 0.25 + 0.5 * bool(start))
        scale = 10 + (_SCALE - 10) * grown
        logits = scale * embeddings @ functional.normalize(directions.weight).T
        logits = logits + rivals[corpora].scatter(1, voices[:, None], -scale * _MARGIN * grown)
        return (
            functional.cross_entropy(logits, voices)
            + (2.5 - 1.5 * grown) * _partner_loss(embeddings, voices, corpora)
            + _MEAN_PENALTY * (embeddings * means[corpora]).sum(1).mean()
        )

    checkpoint = work / "traits-0.pt"
    if start and not checkpoint.exists():
        with torch.no_grad():
            restore(model, start, batch(drawn(chances, 256).repeat_interleave(2), 160))
            for voices in torch.arange(len(corpus), device=DEVICE).split(32):
                found = model.embedding(batch(voices.repeat_interleave(2), 224))
                directions.weight[voices] = 0.7 * functional.normalize(found[::2] + found[1::2])
    rate, steps = (1e-3, FURTHER_STEPS) if start else (3e-3, STEPS)
    optimise(
        nn.ModuleList([model, directions]), loss_at, rate=rate, decay=0.1, steps=steps, checkpoint=checkpoint
    )
    return model
