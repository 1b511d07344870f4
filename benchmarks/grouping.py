"""`embed` and `group` on known speakers: ``python -m benchmarks.grouping train|eval|phone [SYSTEM]``.

``train`` shows what each threshold gives on training speakers, and is the only ground for choosing it.
"""

import sys
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

import idiovox
from benchmarks.inputs import read_rows, recordings
from benchmarks.measuring import SPEECH, Row, print_rows
from idiovox.engine.scoring import voice_vector
from idiovox.engine.weighing import Scales, prepared
from idiovox.runs.profiles import profiles_of
from idiovox.stats.linkage import average_linkage
from idiovox.verbs.grouping import THRESHOLD, group_profiled

THRESHOLDS = (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2)


def training_set() -> list[tuple]:
    """Two recordings from each of up to three sessions of the LibriSpeech speakers who have several."""
    sessions: dict = defaultdict(lambda: defaultdict(list))
    for row in read_rows(SPEECH / "train" / "manifest.csv"):
        if row["corpus"] == "librispeech":
            sessions[row["speaker"]][row["session"]].append(SPEECH / "train" / row["path"])
    return [
        (path, speaker, session)
        for speaker, own in sessions.items()
        for session, paths in list(own.items())[: 3 * (len(own) > 1)]
        for path in sorted(paths, key=lambda path: -path.stat().st_size)[:2]
    ]


def profiled(rows: list[tuple], system: idiovox.System) -> list:
    return list(profiles_of([idiovox.Recording(row[0]) for row in rows], system, idiovox.Run(jobs=1)))


def grouped(profiles: list, system: idiovox.System) -> idiovox.Grouping:
    scales = Scales(system, len(profiles))
    for row, found in enumerate(profiles):
        scales[row] = found if isinstance(found, idiovox.InputError) else prepared(found, system)
    entries = [idiovox.Entry(idiovox.Recording(f"{row}.wav"), "") for row in range(len(profiles))]
    return group_profiled(scales, entries, system, THRESHOLD)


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
        f"group at {THRESHOLD}:",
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
    pairs = np.triu_indices(len(kept), 1)
    print(f"embed, rank correlation of cosine and log10 LR: {spearmanr(cosines[pairs], lrs[pairs])[0]:.3f}")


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
    chosen = training_set() if name == "train" else recordings("wide" if name == "eval" else name)
    measured = profiled(chosen, tested)
    accuracy(chosen, measured, tested, sweep=name == "train")
    if name == "eval":
        print_rows(speed(measured, tested))
