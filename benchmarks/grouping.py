"""`embed` and `group` on known speakers: ``python -m benchmarks.grouping train|wide|phone [SYSTEM]``.

``train`` is the only ground for choosing the thresholds: for each of its two channels, that with the highest F0.5.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import soundfile
from scipy.stats import spearmanr

import idiovox
from benchmarks.inputs import recordings
from benchmarks.measuring import SPEECH, Row, print_rows
from idiovox.dsp.features import RATE_HZ
from idiovox.engine.scoring import by_pairing, cue_scores, log10_lrs, prepare, voice_vector
from idiovox.engine.weighing import Scales, prepared
from idiovox.runs.profiles import profiles_of
from idiovox.stats.linkage import average_linkage
from idiovox.verbs.grouping import group_profiled
from training.corpus import held_out

CORPORA = ("librispeech", "speechocean", "an4", "commonvoice")
THRESHOLDS = (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2)


def training_set() -> list[tuple]:
    """Up to four passages of each training speaker whom the networks never heard, spread over the sessions."""
    entries = [
        e for e in idiovox.read_corpus(SPEECH / "train" / "manifest.csv") if e.cell("corpus") in CORPORA
    ]
    lengths = [range(round(soundfile.info(e.recording.path).duration * RATE_HZ)) for e in entries]
    unheard, sessions = held_out(entries, lengths), defaultdict(lambda: defaultdict(list))
    for entry in entries:
        if entry.speaker in unheard:
            sessions[entry.speaker][entry.session].append(entry.recording)
    return [
        (samples, speaker, session)
        for speaker, own in sessions.items()
        for session, files in list(own.items())[:4]
        for samples in islice(passages(files), 4 // min(len(own), 4))
    ]


def passages(files: list[idiovox.Recording]) -> Iterator[np.ndarray]:
    """Whole files joined, of 8 s or more."""
    samples = np.zeros(0, np.float32)
    for file in files:
        if len(samples := np.append(samples, idiovox.read_samples(file, RATE_HZ))) >= 8 * RATE_HZ:
            yield samples[: 20 * RATE_HZ]
            samples = samples[:0]


def profiled(rows: list[tuple], system: idiovox.System) -> list:
    audio = [idiovox.Recording(row[0], RATE_HZ if isinstance(row[0], np.ndarray) else None) for row in rows]
    return list(profiles_of(audio, system, idiovox.Run(jobs=1)))


def grouped(profiles: list, system: idiovox.System) -> idiovox.Grouping:
    scales = Scales(system, len(profiles))
    for row, found in enumerate(profiles):
        scales[row] = found if isinstance(found, idiovox.InputError) else prepared(found, system)
    entries = [idiovox.Entry(idiovox.Recording(f"{row}.wav"), "") for row in range(len(profiles))]
    return group_profiled(scales, entries, system, None)


def pairwise(groups: np.ndarray, speakers: np.ndarray) -> str:
    """A refused recording is alone, so it lowers the recall."""
    first, second = np.triu_indices(len(groups), 1)
    joined, same = groups[first] == groups[second], speakers[first] == speakers[second]
    precision, recall = same[joined].mean(), joined[same].mean()
    balance = 1.25 * precision * recall / (0.25 * precision + recall)
    return f"{len(set(groups))} groups, precision {precision:.1%}, recall {recall:.1%}, F0.5 {balance:.3f}"


def accuracy(rows: list[tuple], profiles: list, system: idiovox.System, *, sweep: bool) -> None:
    speakers, sessions = (np.array([row[column] for row in rows]) for column in (1, 2))
    found = grouped(profiles, system)
    kept, alone = np.sort(found.order), -1 - np.arange(len(rows))
    print(
        f"{system.name}: {len(rows)} recordings of {len(set(speakers))} speakers; {len(rows) - len(kept)} refused"
    )
    print(
        f"group at {found.threshold_log10_lr}:",
        pairwise(np.array([m.group or n for m, n in zip(found.recordings, alone, strict=True)]), speakers),
    )
    lrs = found.log10_lrs[np.ix_(kept, kept)]
    for threshold in THRESHOLDS * sweep:
        alone[kept] = average_linkage(lrs, threshold)[0]
        print(f"  at {threshold}:", pairwise(alone, speakers))
    vectors = np.array([voice_vector(profiles[row], system) for row in kept])
    cosines, same = vectors @ vectors.T, np.equal.outer(speakers[kept], speakers[kept])
    sitting = same & np.equal.outer(sessions[kept], sessions[kept])
    for name, hidden in (
        ("any other recording", np.eye(len(kept), dtype=bool)),
        ("other sessions only", sitting),
    ):
        possible = (same & ~hidden).any(axis=1)
        right = same[np.arange(len(kept)), np.where(hidden, -2, cosines).argmax(axis=1)]
        print(
            f"embed, nearest among {name}: the same speaker for {right[possible].mean():.1%} of {possible.sum()}"
        )
    pairs, records = np.triu_indices(len(kept), 1), np.array([prepare(profiles[row], system) for row in kept])
    sides, main = (records, pairs[0], records, pairs[1]), np.zeros(len(pairs[0]))
    for pairing, chosen, own in by_pairing(*sides, system):
        main[chosen] = cue_scores(*own, {system.voice_cue: pairing.models[system.voice_cue]})[:, 0]
    scores = {"cosine": cosines[pairs], "main cue": main, "unbounded LR": log10_lrs(*sides, system).unbounded}
    for name, own in scores.items():
        eer = idiovox.eer(own[(same & ~sitting)[pairs]], own[~same[pairs]])
        rho = spearmanr(own, cosines[pairs])[0]
        print(f"{name}: EER across sessions {eer:.2%}, rank correlation with the cosine {rho:.3f}")


def speed(profiles: list, system: idiovox.System) -> list[Row]:
    """A thousand profiles: the given ones over and over, each time with noise and without the old audio's print."""
    rng, usable, many = (
        np.random.default_rng(0),
        [p for p in profiles if not isinstance(p, idiovox.InputError)],
        [],
    )
    for row in range(1000):
        own = usable[row % len(usable)]
        noisy = {
            cue: replace(m, values=m.values * rng.normal(1, 0.02, m.values.shape).astype(np.float32))
            for cue, m in own.measurements.items()
        }
        marks = np.sort(own.prints[0].landmarks ^ rng.integers(1 << 12, size=len(own.prints[0].landmarks)))
        many.append(replace(own, measurements=noisy, prints=(replace(own.prints[0], landmarks=marks),)))
    start = time.process_time()
    grouped(many, system)
    return [Row("`group`, 1,000 profiles, from the profiles to the groups", time.process_time() - start)]


def run() -> list[Row]:
    system = idiovox.load_system()
    return speed(profiled(recordings("wide"), system), system)


if __name__ == "__main__":
    name, tested = sys.argv[1], idiovox.load_system(*sys.argv[2:])
    chosen = training_set() if name == "train" else recordings(name)
    measured = profiled(chosen, tested)
    accuracy(chosen, measured, tested, sweep=name == "train")
    if name == "train":
        rng = np.random.default_rng(0)
        calls = [(idiovox.simulate(samples, RATE_HZ, "telephone", rng), *who) for samples, *who in chosen]
        accuracy(calls, profiled(calls, tested), tested, sweep=True)
    elif name == "wide":
        print_rows(speed(measured, tested))
