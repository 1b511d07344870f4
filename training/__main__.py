"""Rebuilds the default system: trains both networks, then fits and calibrates the rest."""

import argparse
from pathlib import Path

import numpy as np
import torch

from idiovox.cues.source import Networks
from idiovox.dsp.features import level_db, log_mel_of, loud_frames, normalised
from idiovox.dsp.quality import NARROW_TOP_HZ
from idiovox.io.corpus import read_corpus
from idiovox.recording import Entry, by_speaker
from idiovox.system.calibrating import build_system
from idiovox.system.file import save_system
from idiovox.system.parallel import Run
from idiovox.system.provenance import joined, provenance

from . import labeller, traits
from .augment import by_telephone
from .corpus import decoded, held_out
from .export import exported

POPULATION = (
    "adults and children reading aloud, mostly in English (LibriSpeech, Common Voice, speechocean762, AN4)"
)
LABELLER_ROUNDS = (1000, 1400, 4500, 9000)
TRAIT_ROUNDS = (14_600, 17_000)


def typical_inputs(clips: list[np.ndarray]) -> list[np.ndarray]:
    """Network inputs, a third of them by telephone, that set the ranges of the 8-bit activations."""
    rng, inputs = np.random.default_rng(0), []
    for index, row in enumerate(rng.permutation(len(clips))[:60]):
        samples, narrow = clips[row] / np.float32(32768), index % 3 == 0
        mel = log_mel_of(by_telephone(samples, rng) if narrow else samples)
        inputs.append(
            normalised(mel, mel[loud_frames(level_db(mel))].mean(axis=0), NARROW_TOP_HZ if narrow else 8000)
        )
    return inputs


def trained_networks(entries: list[Entry], clips: list[np.ndarray], work: Path) -> Networks:
    phones = labeller.train(entries, clips, work, rounds=LABELLER_ROUNDS)
    voices = traits.train(
        [[clips[row] for row in rows] for rows in by_speaker(entries).values()], work, rounds=TRAIT_ROUNDS
    )
    examples = typical_inputs(clips)
    projection = voices.projection.weight / (voices.pooled_norm.running_var + voices.pooled_norm.eps).sqrt()
    return Networks(
        exported(torch.nn.Sequential(phones, torch.nn.Softmax(2)), examples),
        exported(voices, examples),
        projection.detach().numpy(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the training corpus's manifest")
    parser.add_argument(
        "work", type=Path, help="a folder for 10 GB of features and checkpoints; a run resumes from it"
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("src/idiovox/data/default.idiovox"))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    entries = read_corpus(options.corpus)
    clips = decoded(entries, options.work)
    unheard = held_out(entries, clips)
    rows = [row for row, entry in enumerate(entries) if entry.speaker not in unheard]
    heard = [entries[row] for row in rows]
    networks = trained_networks(heard, [clips[row] for row in rows], options.work)
    run = Run(cache=options.work / "profiles", progress=True)
    system = build_system(
        entries, networks, joined(provenance(heard)), base=None, population=POPULATION, run=run
    )
    save_system(system, options.output)


if __name__ == "__main__":
    main()
