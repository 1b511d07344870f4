"""How often a case's known exhibits are split: ``python -m benchmarks.consistency train`` or ``eval``.

``train`` chooses the threshold, on the training readers who have two sessions and whom the networks never heard. It
is the highest that splits at most 3% of the cases of one person. ``eval`` measures the threshold in use, on the
evaluation set's wideband and telephone recordings. A case of one person has 2 to 4 recordings, from two sessions or
more. In a case of two people, one of them is replaced by a recording of another speaker of the same sex.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

import idiovox
from benchmarks.inputs import read_rows, recordings
from benchmarks.measuring import SPEECH
from idiovox.engine.consistency import LEAST_LOG10_LR, disagreeing
from idiovox.engine.provenance import id_hashes
from idiovox.runs.profiles import scales_of

RATE_HZ, TAKE_S = 16_000, 18
SIZES, DRAWS = (2, 3, 4), 20
THRESHOLDS = (0, -0.25, -0.5, -0.75, -1, -1.25, -1.5)
MOST_SPLIT = 0.03


def training_takes(system: idiovox.System) -> Iterator[tuple[idiovox.Recording, str, str, str]]:
    """Like `recordings`: up to two takes from each of three sessions."""
    sessions = defaultdict(lambda: defaultdict(list))
    for row in read_rows(SPEECH / "train" / "manifest.csv"):
        if (
            row["corpus"] == "librispeech"
            and id_hashes([row["speaker"]])[0] not in system.trained_on.speakers
        ):
            sessions[row["speaker"], row["sex"]][row["session"]].append(SPEECH / "train" / row["path"])
    for (speaker, sex), own in sessions.items():
        for session, paths in list(own.items())[:3] if len(own) > 1 else ():
            for files in filter(None, (paths[0:6:2], paths[1:6:2])):
                samples = np.concatenate([idiovox.read_samples(path, RATE_HZ) for path in files])
                yield idiovox.Recording(samples[: TAKE_S * RATE_HZ], RATE_HZ), speaker, session, sex


def cases(speakers: np.ndarray, sessions: np.ndarray, sexes: np.ndarray) -> Iterator[tuple[bool, np.ndarray]]:
    """(two people?, rows)"""
    rng = np.random.default_rng(0)
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker)
        strangers = np.flatnonzero((speakers != speaker) & (sexes == sexes[own[0]]))
        for size in (size for size in SIZES * DRAWS if size <= len(own) and len(set(sessions[own])) > 1):
            while len(set(sessions[rows := rng.choice(own, size, replace=False)])) < 2:
                pass
            yield False, rows
            yield True, np.append(rows[1:], rng.choice(strangers))


def measure(
    name: str, takes: Iterable[tuple], thresholds: Sequence[float], system: idiovox.System
) -> list[float]:
    """Print each threshold's figures, and return the share of one person's cases that each splits."""
    audio, *labels = zip(*takes, strict=True)
    scales = scales_of(audio, system, idiovox.Run(jobs=1))
    usable = np.array([row for row in range(len(audio)) if row not in scales.errors])
    first, second = np.triu_indices(len(usable), 1)
    table = np.zeros((len(usable),) * 2)
    table[first, second] = table[second, first] = scales.weigh(
        usable[first], usable[second]
    ).unbounded_log10_lr
    speakers, sessions, sexes = (np.array(column)[usable] for column in labels)
    drawn = list(cases(speakers, sessions, sexes))
    two, sizes = np.array([kind for kind, _ in drawn]), np.array([len(rows) for _, rows in drawn])
    print(f"{name}, {system.name}: {len(usable)} of {len(audio)} recordings of {len(set(speakers))} speakers")
    print(f"{two.sum():,} cases of each kind; in brackets, those of {SIZES} recordings")
    shares = []
    for least in thresholds:
        split = np.array([disagreeing(table[np.ix_(rows, rows)], least).any() for _, rows in drawn])
        found, wrongly = (
            f"{split[kind].mean():.1%} ({', '.join(f'{split[kind & (sizes == n)].mean():.1%}' for n in SIZES)})"
            for kind in (two, ~two)
        )
        print(f"{least:+.2f}: two people found {found}; one person split {wrongly}")
        shares.append(split[~two].mean())
    return shares


def main(part: str) -> None:
    system = idiovox.load_system()
    if part == "train":
        shares = measure(part, training_takes(system), THRESHOLDS, system)
        fit = [least for least, share in zip(THRESHOLDS, shares, strict=True) if share <= MOST_SPLIT]
        print(f"Chosen: {max(fit, default=min(THRESHOLDS))}; in use: {LEAST_LOG10_LR}")
        return
    for kind in ("wide", "phone"):
        takes = [(idiovox.Recording(path), *labels) for path, *labels in recordings(kind)]
        measure(kind, takes, [LEAST_LOG10_LR], system)


if __name__ == "__main__":
    main(sys.argv[1])
