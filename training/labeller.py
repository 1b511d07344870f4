"""Trains the phone labeller on forced alignments, realigning as it improves."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from idiovox.dsp.features import log_mel_of, normalised
from idiovox.errors import InputError
from idiovox.phones.inventory import UNIT_CLASS, UNITS
from idiovox.phones.transcript import pronounce
from idiovox.phones.viterbi import PAUSE, STATES
from idiovox.recording import Entry

from . import augment, spectrograms
from .augment import BANDS
from .channels import TELEPHONE, Channels
from .cores import spread
from .flat_start import flat_start, on_the_changes, realigned
from .layers import Residual, convolution, regrouped
from .loop import DEVICE, drawn, in_16_bits, on_device, optimise
from .spectrograms import NON_SPEECH_CLIPS

IGNORED = -100
ROUNDS = (1000, 1400, 4500, 9000)  # steps
_BATCH = 48
_VERSIONS = on_device(np.cumsum((0.45, 0.17, 0.26, 0.12)))  # clean, in another room, by telephone, treated
_GAP, _ROW = 40, 40_000  # frames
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


def _log_chances(model: Labeller, mels: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Of each spectrogram. They pass through the network end to end, in rows of one length."""
    inputs = [
        np.pad(normalised(mel.astype(np.float32), np.zeros(64), 8000), ((0, _GAP), (0, 0))) for mel in mels
    ]
    ends, joined = np.cumsum([len(one) for one in inputs]), np.concatenate(inputs)
    joined, found = np.pad(joined, ((_GAP, -len(joined) % _ROW + _GAP), (0, 0))), []
    with torch.no_grad():
        for start in range(0, len(joined) - 2 * _GAP, _ROW):
            logits = model(on_device(joined[None, start : start + _ROW + 2 * _GAP]))
            found.append(logits[0, _GAP:-_GAP].log_softmax(1).cpu().numpy())
    return (scores[:-_GAP] for scores in np.split(np.concatenate(found), ends)[:-1])


def _relabel(model: Labeller, mels: dict, scripts: dict, bias: np.ndarray) -> dict[int, np.ndarray]:
    """New alignments, less the tenth that fit their text worst. Without a text, the network's sure frames."""
    scores = dict(zip(mels, _log_chances(model, [*mels.values()]), strict=True))
    bias, labels, shortfall = bias.astype(np.float32), {}, {}
    for row in mels.keys() - scripts.keys():
        likeliest = (scores[row] + bias).argmax(axis=1)
        sure = scores[row][np.arange(len(likeliest)), likeliest] > np.log(0.6)
        labels[row] = np.where(sure, likeliest, IGNORED)
    paths = spread(realigned, (scores[row] + bias for row in scripts), scripts.values())
    for row, path in zip(scripts, paths, strict=True):
        if path is not None:
            lost = scores[row].max(axis=1) - scores[row][np.arange(len(path)), path]
            labels[row], shortfall[row] = path, lost.sum() / (path != PAUSE).sum()
    worst = np.quantile([*shortfall.values()], 0.9)
    return {row: path for row, path in labels.items() if shortfall.get(row, 0) <= worst}


def _loss(
    model: Labeller,
    frames: Tensor,
    targets: Tensor,
    cumulative: Tensor,
    noise_mel: Tensor,
    _: float,
) -> Tensor:
    """Of degraded chunks around frames drawn from ``cumulative``, at a random tempo and length of vocal tract."""
    middles = drawn(cumulative, _BATCH)
    steps = torch.arange(-80, 80, device=DEVICE) * augment.uniform(0.88, 1.2, middles)[:, 0]
    rows, versions = (middles[:, None] + steps.round().long()) % len(frames), drawn(_VERSIONS, _BATCH)
    mel = augment.with_background(frames[rows, versions[:, None]].float(), noise_mel, 0.15)
    mel = augment.moved(mel, BANDS + augment.uniform(-2, 2, mel) * (BANDS / 20).clamp(max=1))
    chunks = augment.network_input(mel, 0.4 * augment.ripple(5, mel), versions == TELEPHONE)[0]
    with in_16_bits():
        logits = model(chunks)
    return functional.cross_entropy(logits.float().flatten(0, 1), targets[rows].flatten())


def train(entries: list[Entry], clips: list[np.ndarray], channels: Channels, work: Path) -> Labeller:
    """Train for each of `ROUNDS`, on fresh alignments each time."""
    frames, starts = spectrograms.of_clips(clips, channels, work)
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
    model, log_prior, noise_mel = Labeller(), np.zeros(STATES), on_device(log_mel_of(channels.noise))
    all_frames = on_device(frames)
    for number, steps in enumerate(ROUNDS):
        stored = work / f"alignments-{number}.npy"
        if not stored.exists():
            last = number == len(ROUNDS) - 1
            bias = _CORRECTION if last else -0.5 * log_prior
            labels = _relabel(model, mels, scripts, bias) if number else flat_start(mels, scripts)
            if last:
                rows = [*labels.keys() & scripts.keys()]
                moved = spread(on_the_changes, [labels[row] for row in rows], [clips[row] for row in rows])
                labels |= zip(rows, moved, strict=True)
            paths = [labels.get(row, np.full(lengths[row], IGNORED)) for row in mels]
            np.save(stored, np.hstack([*paths, np.full(lengths[len(mels) :].sum(), PAUSE)]))
            print(f"round {number}: {len(labels)} recordings labelled", file=sys.stderr)
        targets = np.load(stored)
        log_prior = np.log(np.bincount(targets[targets >= 0], minlength=STATES) + 100)
        cumulative = np.cumsum(chance * (targets >= 0) * np.where(targets == PAUSE, 0.6, 1))
        loss = partial(_loss, model, all_frames, on_device(targets), on_device(cumulative), noise_mel)
        optimise(model, loss, rate=3e-3, decay=0.05, steps=steps, checkpoint=work / f"labeller-{number}.pt")
    return model
