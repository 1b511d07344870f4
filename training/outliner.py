"""Trains the small network that tells altered speech from ordinary, and one kind of voice from another."""

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import soxr
import torch
from torch import nn
from torch.nn import functional

from idiovox.calibration.passages import usual_channels
from idiovox.cues.source import Networks, Source
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.simulation import simulate
from idiovox.engine.familiarity import activity
from idiovox.engine.refusals import LEAST_SPEECH_S, refusal
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Entry, Recording, by_speaker

from .alterations import ALTERATIONS, altered
from .channels import Channels
from .cores import spread

EXAMPLES = 6000
_HIDDEN = 64
_STEPS = 1200
_SEXES = {"f": -1, "m": 1}


def _through_a_channel(samples: np.ndarray, channels: Channels, rng: np.random.Generator) -> np.ndarray:
    """Ordinary speech must include all that a system is calibrated on, so its channels are among these."""
    kind = rng.choice(6, p=(0.32, 0.12, 0.16, 0.16, 0.11, 0.13))
    if kind > 3:
        return simulate(samples, RATE_HZ, usual_channels(rng)[kind - 4], rng)
    return (
        (channels.in_room, channels.by_telephone, channels.treated)[kind - 1](samples, rng)
        if kind
        else samples
    )


def _example(
    channels: Channels, networks: Networks, seed: int, samples: np.ndarray, sex: float
) -> list | None:
    rng = np.random.default_rng([2, seed])
    kind = rng.choice(len(ALTERATIONS), p=[*ALTERATIONS.values()]) if rng.random() < 0.45 else -1
    if kind >= 0:
        samples = altered(samples, kind, rng)
    elif rng.random() < 0.5:  # more voices, and more extreme ones, than the corpus has
        samples = soxr.resample(samples, RATE_HZ * rng.uniform(0.92, 1.08), RATE_HZ)
    sound = analyse_sound(Recording(_through_a_channel(samples, channels, rng), RATE_HZ))
    source = Source(label_speech(sound, networks.labeller), networks)
    if refusal(source.speech) or source.speech.speech_s < LEAST_SPEECH_S:
        return None
    if kind >= 0:
        return [kind, np.nan, np.nan, *activity(source)]
    f0_hz = source.f0_hz[source.f0_hz > 0]
    return [kind, np.log(np.median(f0_hz)) if len(f0_hz) > 30 else np.nan, sex, *activity(source)]


def examples(
    entries: list[Entry], clips: list[np.ndarray], channels: Channels, networks: Networks
) -> np.ndarray:
    """A row for each: its alteration or -1, its log F0 and its sex where those are known, then its activity."""
    speakers, rng, excerpts, sexes = list(by_speaker(entries).values()), np.random.default_rng(0), [], []
    sizes = Counter(entries[rows[0]].columns["corpus"] for rows in speakers)
    chances = np.array([sizes[entries[rows[0]].columns["corpus"]] for rows in speakers]) ** -0.6
    for speaker in rng.choice(len(speakers), EXAMPLES, p=chances / chances.sum()):
        rows, length = speakers[speaker], round(rng.uniform(3, 10) * RATE_HZ)
        samples = np.concatenate([clips[row] for row in rng.permutation(rows)[:4]])
        excerpts.append(samples[rng.integers(max(len(samples) - length, 1)) :][:length] / np.float32(32768))
        sexes.append(_SEXES.get(entries[rows[0]].cell("sex"), np.nan))
    found = spread(partial(_example, channels, networks), range(EXAMPLES), excerpts, sexes)
    return np.array([row for row in found if row], np.float32)


def fitted(rows: np.ndarray) -> dict[str, np.ndarray]:
    """The layers, each with its bias as the last column, for rows of `examples`."""
    torch.manual_seed(0)
    kinds, people, inputs = torch.from_numpy(rows).tensor_split([1, 3], dim=1)
    deviation, mean = torch.std_mean(inputs, 0)
    inputs, scales, centres = (inputs - mean) / (deviation + 1e-3), torch.tensor([0.3, 1]), people.nanmean(0)
    people = (people - centres) / scales
    hidden, output = nn.Linear(inputs.shape[1], _HIDDEN), nn.Linear(_HIDDEN, 3)
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=0.3)
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / _STEPS)
        batch = torch.randint(len(rows), (128,))
        noisy = functional.dropout(inputs[batch] + 0.3 * torch.randn(128, inputs.shape[1]), 0.3)
        log_odds, guessed = output(hidden(noisy).relu()).tensor_split([1], dim=1)
        known = people[batch].isfinite()
        loss = functional.binary_cross_entropy_with_logits(log_odds, (kinds[batch] >= 0).float())
        optimiser.zero_grad()
        (loss + 2 * functional.huber_loss(guessed[known], people[batch][known], delta=0.5)).backward()
        optimiser.step()
    with torch.no_grad():
        weights = hidden.weight / (deviation + 1e-3)
        last = torch.column_stack([output.weight, output.bias])
        last[1:] *= scales[:, None]
        last[1:, -1] += centres
        return {
            "hidden": torch.column_stack([weights, hidden.bias - weights @ mean]).numpy(),
            "output": last.numpy(),
        }


def train(
    entries: list[Entry], clips: list[np.ndarray], channels: Channels, networks: Networks, work: Path
) -> dict[str, np.ndarray]:
    if not (stored := work / "outlines.npy").exists():
        np.save(stored, examples(entries, clips, channels, networks))
    return fitted(np.load(stored))
