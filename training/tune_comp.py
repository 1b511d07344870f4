"""Fit COMP's weights: python -m training.tune_comp ../shared/speech/train/manifest.csv

For each phone class and representation, the weights of the family of distances are those that best
separate intra- from inter-speaker pairs in triplet context, by the paper's own count of tokens needed.
"""

import json
import sys
from dataclasses import asdict
from importlib.resources import files
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
from scipy.optimize import minimize

from idiovox.dsp.token_spectra import SCALES
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.inventory import CLASSES
from idiovox.recording import Entry, by_speaker
from idiovox.runs.parallel import Run
from idiovox.stats.distances import Recipe, SpectrumSet
from idiovox.studies.matching import plan_trials
from idiovox.studies.tokens import TokenSet, collect_tokens

MEASURED = 22  # speakers, as in the paper
SPEECH_S = 120
SPECTRA = ("fft", "lpc21")
PLAIN = np.array([1.0] * 6 + [0.0] * 10)  # the level-adjusted distance, where the search starts
FLOOR = 0.02  # the least weight of a band, so that no part of the spectrum is ignored
PULL = 3  # towards the plain distance, in tests; it matters for the rare classes


def split(manifest: Path) -> tuple[list[Entry], list[Entry]]:
    """Two minutes from each of some LibriSpeech speakers: those to tune on, and others to measure on.

    Each speaker's recordings are spread over their sessions, so that a microphone is not all that is learnt.
    """
    entries = [
        entry for entry in read_corpus(manifest) if entry.columns["corpus"] == "librispeech" and entry.text
    ]
    chosen = []
    for _, rows in sorted(by_speaker(entries).items()):
        total_s = sum(soundfile.info(entries[row].recording.path).duration for row in rows)
        if total_s >= SPEECH_S:
            kept = np.linspace(0, len(rows) - 1, round(len(rows) * SPEECH_S / total_s)).round().astype(int)
            chosen.append([entries[rows[place]] for place in kept])
    measuring = chosen[1::2][:MEASURED]
    return [e for own in chosen if own not in measuring for e in own], [e for own in measuring for e in own]


def as_recipe(weights: np.ndarray) -> Recipe:
    return Recipe(tuple(weights[:6].tolist()), tuple(weights[6:12].tolist()), *weights[12:].tolist())


def fitted(intra: np.ndarray, inter: np.ndarray) -> Recipe:
    """The best weights for the ingredients' mean squares, (pairs, 16).

    A distance's scale is free: this one gets the plain distance's σ_intra + σ_inter.
    """

    def spread(weights: np.ndarray) -> float:
        return np.sqrt(intra @ weights).std() + np.sqrt(inter @ weights).std()

    def loss(weights: np.ndarray) -> float:
        gap = np.sqrt(inter @ weights).mean() - np.sqrt(intra @ weights).mean()
        strayed = np.sum((weights / weights.sum() - PLAIN / PLAIN.sum()) ** 2)
        return PULL * strayed / len(intra) - gap / spread(weights)

    bounds = [(FLOOR * plain, 30) for plain in PLAIN]
    weights = minimize(loss, PLAIN, bounds=bounds, method="SLSQP", options={"ftol": 1e-7}).x
    return as_recipe(np.abs(weights * (spread(PLAIN) / spread(weights)) ** 2).round(3))


def tuned(tokens: TokenSet) -> dict[str, Recipe]:
    trials = plan_trials(tokens.tokens, "triplet")
    rows, speakers = np.nonzero(trials.references >= 0)
    tests, references, same = (
        trials.tests[rows],
        trials.references[rows, speakers],
        speakers == trials.truth[rows],
    )
    classes = np.array([token.phone.phone_class for token in tokens.tokens])
    recipes, alike = {}, np.zeros(len(classes), int)
    for spectrum, scale in product(SPECTRA, SCALES):
        sets = (
            SpectrumSet(tokens.levels_db[spectrum, scale], tokens.centres_hz[scale], [as_recipe(unit)], alike)
            for unit in np.eye(len(PLAIN))
        )
        squares = np.column_stack([found.between(tests, references) for found in sets]).astype(float) ** 2
        for name in CLASSES:
            mine = classes[tests] == name
            recipes[f"{spectrum[:3]} {scale} {name}"] = fitted(squares[mine & same], squares[mine & ~same])
    return recipes


def write(recipes: dict[str, Recipe]) -> None:
    fields = {key: asdict(recipe) for key, recipe in recipes.items()}
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
    Path(str(files("idiovox.studies") / "comp.json")).write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    write(
        tuned(
            collect_tokens(
                split(Path(sys.argv[1]))[0], spectra=SPECTRA, scales=SCALES, run=Run(progress=True)
            )
        )
    )
