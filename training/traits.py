"""Trains the network that describes a voice's traits, 25 times a second."""

from pathlib import Path

import numpy as np
import scipy.ndimage
import soxr
import torch
from torch import nn
from torch.nn import functional

from idiovox.dsp.features import MELS_HZ, RATE_HZ, level_db, log_mel_of, loud_frames
from idiovox.dsp.quality import NARROW_TOP_HZ, TELEPHONE_MELS

from .augment import by_telephone, in_room, network_input, with_background, with_distortion
from .layers import Residual, convolution, regrouped
from .loop import optimise

SPEEDS = (0.84, 0.92, 1.0, 1.08, 1.17)  # each speed makes a new voice
VERSIONS = (0.33, 0.25, 0.42)  # how often a chunk is clean, in another room, or by telephone
SIZE = 192
_RATES = (3e-3, 2e-3)  # of the first round, and of later ones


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
        self.voices = nn.Parameter(0.1 * torch.randn(voices, SIZE))

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        """(batch, frames, 64) to (batch, frames / 4, 768)."""
        stacked = regrouped(self.stages(mel[:, None]), bands=1, channels=768)
        return self.across(stacked).permute(0, 2, 3, 1).flatten(2)

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        mean = features.mean(1)
        spread = (features.square().mean(1) - mean.square()).clamp(min=0).add(1e-4).sqrt()
        pooled = self.pooled_norm(torch.cat([mean, spread], 1))
        return self.projection(functional.dropout(pooled, 0.1, self.training))


def spectrograms(speakers: list[list[np.ndarray]], work: Path, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Log-mel speech (frames, version, 64) of every speaker at every speed, and where each voice starts."""
    starts, frames = work / f"voices-{seed}.npy", work / f"voices-{seed}.f16"
    if not starts.exists():
        rng, lengths = np.random.default_rng(seed), []
        with frames.open("wb") as file:
            for clips in speakers:
                for speed in SPEEDS:
                    lengths.append(0)
                    for row in np.sort(rng.permutation(len(clips))[:16]):
                        clean = soxr.resample(clips[row] / np.float32(32768), RATE_HZ * speed, RATE_HZ)
                        mels = [log_mel_of(x) for x in (clean, in_room(clean, rng), by_telephone(clean, rng))]
                        speech = scipy.ndimage.binary_dilation(loud_frames(level_db(mels[0])), iterations=4)
                        np.stack(mels, axis=1)[speech].astype(np.float16).tofile(file)
                        lengths[-1] += speech.sum()
        np.save(starts, np.cumsum([0, *lengths]))
    return np.memmap(frames, np.float16, "r").reshape(-1, 3, 64), np.load(starts)


def chunks_of(
    frames: np.ndarray, starts: np.ndarray, voices: np.ndarray, length: int, rng: np.random.Generator
) -> torch.Tensor:
    """A degraded network input of each voice, at a random tempo."""
    batch, versions = len(voices), rng.choice(3, len(voices), p=VERSIONS)
    steps = (np.arange(length) * rng.uniform(0.88, 1.14, (batch, 1))).round().astype(int)
    # Often two pieces from anywhere in the voice's speech, so that no sentence can be learnt by heart.
    jumps = rng.integers(1 << 30, size=(batch, 1)) * (rng.random((batch, 1)) < 0.5)
    offsets = rng.integers(1 << 30, size=(batch, 1)) + steps + jumps * (np.arange(length) >= length // 2)
    rows = starts[voices, None] + offsets % np.diff(starts)[voices, None]
    mel = with_distortion(with_background(frames[rows, versions[:, None]].astype(np.float32), rng, 0.3), rng)
    chunks = network_input(mel, mel.mean(axis=1), versions == 2, rng)
    chunks[~chunks[:, :, MELS_HZ > NARROW_TOP_HZ].any(dim=(1, 2))] *= torch.from_numpy(TELEPHONE_MELS)
    return chunks


def _fit(model: Traits, frames: np.ndarray, starts: np.ndarray, number: int, **settings) -> None:
    """Additive-margin training on chunks of one to three seconds."""
    chance = np.minimum(np.diff(starts), 6000) ** 0.7
    rng = np.random.default_rng(settings["steps"])
    model.stages[0].requires_grad_(number == 0)  # it settles early, and costs a third of the time

    def loss_at(done: float) -> torch.Tensor:
        early = number == 0 and done < 0.25
        batch, length = (96, 128) if early else (64, 192) if done < 0.9 else (48, 288)
        voices = rng.choice(len(chance), batch, p=chance / chance.sum())
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            features = model(chunks_of(frames, starts, voices, length, rng))
        cosines = (
            functional.normalize(model.embedding(features.float())) @ functional.normalize(model.voices).T
        )
        target = torch.from_numpy(voices)
        margins = torch.zeros_like(cosines).scatter_(1, target[:, None], 0.2 * min(1, number + done / 0.4))
        return functional.cross_entropy(30 * (cosines - margins), target)

    optimise(model, loss_at, rate=_RATES[number > 0], decay=0.1, **settings)


def train(speakers: list[list[np.ndarray]], work: Path, *, rounds: tuple[int, ...]) -> Traits:
    """Train for each number of steps in ``rounds``, through fresh rooms and lines each time."""
    torch.manual_seed(0)
    model = Traits(len(speakers) * len(SPEEDS))
    for number, steps in enumerate(rounds):
        frames, starts = spectrograms(speakers, work, number)
        _fit(model, frames, starts, number, steps=steps, checkpoint=work / f"traits-{number}.pt")
    return model
