"""How often a case's known exhibits are split: ``python -m benchmarks.consistency train`` or ``eval``.

``train`` tries thresholds on the training readers who have two sessions, and ``eval`` measures the chosen one on the
evaluation set's wideband recordings. A case of one person has 2 to 4 recordings, from two sessions or more. In a
case of two people, one of them is replaced by a recording of another speaker of the same sex.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import idiovox
from benchmarks.inputs import read_rows, recordings
from benchmarks.measuring import SPEECH
from idiovox.engine.consistency import LEAST_LOG10_LR, disagreeing
from idiovox.runs.profiles import scales_of

RATE_HZ, TAKE_S = 16_000, 18
SIZES, DRAWS = (2, 3, 4), 20
THRESHOLDS = (0, -0.25, -0.5, -0.75, -1, -1.5)


def training_takes() -> Iterator[tuple[idiovox.Recording, str, str, str]]:
    """Like `recordings`: up to two takes from each of three sessions."""
    sessions = defaultdict(lambda: defaultdict(list))
    for row in read_rows(SPEECH / "train" / "manifest.csv"):
        if row["corpus"] == "librispeech":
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


def main(part: str) -> None:
    wide = [(idiovox.Recording(path), *labels) for path, *labels in recordings("wide")]
    audio, *labels = zip(*(training_takes() if part == "train" else wide), strict=True)
    system = idiovox.load_system()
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
    print(f"{system.name}: {len(usable)} of {len(audio)} recordings of {len(set(speakers))} speakers")
    print(f"{two.sum():,} cases of each kind; in brackets, those of {SIZES} recordings")
    for least in THRESHOLDS if part == "train" else (LEAST_LOG10_LR,):
        split = np.array([disagreeing(table[np.ix_(rows, rows)], least).any() for _, rows in drawn])
        found, wrongly = (
            f"{split[kind].mean():.1%} ({', '.join(f'{split[kind & (sizes == n)].mean():.1%}' for n in SIZES)})"
            for kind in (two, ~two)
        )
        print(f"{least:+.2f}: two people found {found}; one person split {wrongly}")


if __name__ == "__main__":
    main(sys.argv[1])
