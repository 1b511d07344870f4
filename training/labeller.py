"""Trains the phone labeller on forced alignments, realigning as it improves."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from idiovox.dsp.features import level_db, log_mel_of, loud_frames, normalised
from idiovox.errors import InputError
from idiovox.phones.boundaries import sharpened
from idiovox.phones.inventory import UNIT_CLASS, UNITS
from idiovox.phones.labeller import runs
from idiovox.phones.transcript import pronounce
from idiovox.phones.viterbi import PAUSE, STATES, UNIT_OF_STATE
from idiovox.recording import Entry

from .augment import network_input, with_background
from .channels import TELEPHONE, Channels
from .flat_start import flat_start, realigned
from .layers import Residual, convolution, regrouped
from .loop import optimise
from .non_speech import non_speech

IGNORED = -100
NON_SPEECH_CLIPS = 600
WIDTH = 224
# Early alignments let speech run on into pauses, and consonants into vowels. These weights hold both back.
_CORRECTION = np.log(
    [10, *(w for unit in UNITS for w in ((1, 1, 1) if UNIT_CLASS[unit] == "vowel" else (0.5, 1, 0.5)))]
)


class Labeller(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spectral = nn.Sequential(
            convolution(1, 32, (5, 5), (2, 2)),
            nn.ReLU(True),
            convolution(32, 32, (3, 3), (1, 2)),
            nn.ReLU(True),
        )
        self.temporal = nn.Sequential(
            convolution(512, WIDTH, (1, 1)),
            nn.ReLU(True),
            *(Residual(convolution(WIDTH, WIDTH, (3, 1), dilation=step)) for step in (1, 2, 4, 3, 1)),
            nn.Conv2d(WIDTH, 2 * STATES, 1),
        )

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        """(batch, frames, 64) to logits (batch, frames, STATES). The layers run at half the frame rate."""
        stacked = regrouped(self.spectral(mel[:, None]), bands=1, channels=512)
        return self.temporal(stacked).permute(0, 2, 3, 1).reshape(mel.shape[0], -1, STATES)


def _scripts(entries: list[Entry]) -> dict[int, np.ndarray]:
    """The states of each recording that has a text in a language that eSpeak NG reads."""
    scripts = {}
    for row, entry in sorted(enumerate(entries), key=lambda item: item[1].language or ""):
        text = entry.text or ""
        try:
            words = pronounce(
                text.replace(" ", ", ") if entry.columns["corpus"] == "an4" else text, entry.language
            )
        except InputError:
            continue
        if words:
            scripts[row] = np.array([PAUSE, *(state for word in words for state in word.states)])
    return scripts


def _spectrograms(clips: list[np.ndarray], channels: Channels, work: Path) -> tuple[np.ndarray, np.ndarray]:
    """Log-mel frames less their mean (frames, version, 64) of the clips, then of non-speech, and each one's start."""
    if not (work / "phones.npy").exists():
        rng, lengths, speech_means = np.random.default_rng(1), [], []
        with (work / "phones.f16").open("wb") as file:
            for row in range(len(clips) + NON_SPEECH_CLIPS):
                clean = clips[row] / np.float32(32768) if row < len(clips) else non_speech(channels, rng)
                (mels,) = channels.mels(clean, rng)
                means = np.stack(
                    [mel[loud_frames(level_db(mel))].mean(axis=0) for mel in mels.swapaxes(0, 1)]
                )
                if row < len(clips):
                    speech_means.append(means)
                elif rng.random() < 0.5:  # as it would look in the middle of someone's speech
                    means = speech_means[rng.integers(len(clips))] + rng.uniform(-1, 4)
                (mels - means).astype(np.float16).tofile(file)
                lengths.append(len(mels))
        np.save(work / "phones.npy", np.cumsum([0, *lengths]))
    return np.memmap(work / "phones.f16", np.float16, "r").reshape(-1, 4, 64), np.load(work / "phones.npy")


def _sharpened(path: np.ndarray, mel: np.ndarray) -> np.ndarray:
    """Each frame's state, with each phone stretched to the changes in the spectrum."""
    units = UNIT_OF_STATE[path]
    old, new = (np.append(runs(u)[0], len(path)) for u in (units, sharpened(units, UNITS, mel)))
    return path[np.interp(np.arange(len(path)) + 0.5, new, old).astype(int)]


def _relabel(model: Labeller, mels: dict, scripts: dict, bias: np.ndarray) -> dict[int, np.ndarray]:
    """New alignments, less the tenth that fit their text worst. Without a text, the network's sure frames."""
    labels, misfit = {}, {}
    for row, mel in mels.items():
        with torch.no_grad():
            logits = model(torch.from_numpy(normalised(mel.astype(np.float32), np.zeros(64), 8000))[None])
        scores = logits[0, : len(mel)].log_softmax(1).numpy()
        if row not in scripts:
            likeliest = (scores + bias).argmax(axis=1)
            labels[row] = np.where(scores[np.arange(len(mel)), likeliest] > np.log(0.6), likeliest, IGNORED)
        elif (path := realigned(scores + bias, scripts[row])) is not None:
            labels[row] = path
            misfit[row] = (scores.max(axis=1) - scores[np.arange(len(mel)), path]).sum() / (
                path != PAUSE
            ).sum()
    worst = np.quantile([*misfit.values()], 0.9)
    return {row: path for row, path in labels.items() if misfit.get(row, 0) <= worst}


def _fit(
    model: Labeller,
    frames: np.ndarray,
    targets: np.ndarray,
    chance: np.ndarray,
    noise_mel: np.ndarray,
    **settings,
) -> None:
    rng, bands = np.random.default_rng(settings["steps"]), np.arange(64)
    cumulative = np.cumsum(chance)

    def loss_at(_: float) -> torch.Tensor:
        middles = np.searchsorted(cumulative, rng.uniform(0, cumulative[-1], (48, 1)))
        rows = (middles + np.arange(-80, 80) * rng.uniform(0.88, 1.2, (48, 1))).round().astype(int) % len(
            frames
        )
        versions = rng.choice(4, 48, p=(0.45, 0.17, 0.26, 0.12))
        mel = with_background(frames[rows, versions[:, None]].astype(np.float32), noise_mel, rng, 0.15)
        shifted = (bands + rng.uniform(-2, 2, (48, 1)) * np.minimum(bands / 20, 1)).clip(
            0, 63
        )  # tract length
        mel = mel @ np.maximum(1 - np.abs(bands[:, None] - shifted[:, None]), 0).astype(np.float32)
        tilt = rng.normal(0, 0.25, (48, 4)) @ np.cos(np.outer(np.arange(4), bands) * np.pi / 64)
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            logits = model(network_input(mel, tilt, versions == TELEPHONE, rng))
        return functional.cross_entropy(
            logits.float().flatten(0, 1), torch.from_numpy(targets[rows]).flatten()
        )

    optimise(model, loss_at, rate=3e-3, decay=0.05, **settings)


def train(
    entries: list[Entry], clips: list[np.ndarray], channels: Channels, work: Path, *, rounds: tuple[int, ...]
) -> Labeller:
    """Train for each number of steps in ``rounds``, on fresh alignments each time."""
    frames, starts = _spectrograms(clips, channels, work)
    mels = {row: frames[starts[row] : starts[row + 1], 0] for row in range(len(clips))}
    scripts, lengths = _scripts(entries), np.diff(starts)
    # Speakers with much speech, and recordings without a text, are heard less often; other languages than English more.
    counts = Counter(entry.speaker for entry in entries)
    weights = [
        min(1, 12 / counts[e.speaker]) ** 0.5 * (1 if e.language == "en" else 1.5) * (1 if e.text else 0.35)
        for e in entries
    ]
    chance = np.repeat([*weights, *[0.7] * NON_SPEECH_CLIPS], lengths)
    torch.manual_seed(0)
    model, log_prior, noise_mel = Labeller(), np.zeros(STATES), log_mel_of(channels.noise)
    for number, steps in enumerate(rounds):
        stored = work / f"alignments-{number}.npy"
        if not stored.exists():
            last = number == len(rounds) - 1
            bias = _CORRECTION if last else -0.5 * log_prior
            labels = _relabel(model, mels, scripts, bias) if number else flat_start(mels, scripts)
            if last:
                for row in labels.keys() & scripts.keys():
                    labels[row] = _sharpened(labels[row], log_mel_of(clips[row] / np.float32(32768)))
            paths = [labels.get(row, np.full(lengths[row], IGNORED)) for row in mels]
            np.save(stored, np.hstack([*paths, np.full(lengths[len(mels) :].sum(), PAUSE)]))
            print(f"round {number}: {len(labels)} recordings labelled", file=sys.stderr)
        targets = np.load(stored)
        log_prior = np.log(np.bincount(targets[targets >= 0], minlength=STATES) + 100)
        heard = chance * (targets >= 0) * np.where(targets == PAUSE, 0.6, 1)
        _fit(model, frames, targets, heard, noise_mel, steps=steps, checkpoint=work / f"labeller-{number}.pt")
    return model
