"""How well voices are found: ``python -m benchmarks.voices train`` or ``eval``.

``train`` uses the training speakers whom the system's networks never heard, and is for choosing thresholds. ``eval``
uses the two evaluation sets. In a meeting, each speaker's speech is from one session, and all are at one level.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

import idiovox
from benchmarks.inputs import read_rows
from benchmarks.measuring import SPEECH
from idiovox.dsp.simulation import simulate
from idiovox.engine.examining import examine
from idiovox.engine.provenance import short
from idiovox.io.audio.reader import sha256

RATE_HZ, FRAME = 16_000, 160
TURNS_S = (3, 7)
SHARES_S = (18, 54)
"""The most that each speaker says, in alternate meetings."""
SYSTEM = idiovox.load_system()


class Session(NamedTuple):
    kind: str
    group: str
    speaker: str
    paths: list[Path]

    def samples(self, most_s: int) -> np.ndarray:
        found = np.zeros(0, np.float32)
        for path in self.paths:
            if len(found) < most_s * RATE_HZ:
                found = np.append(found, idiovox.read_samples(path, RATE_HZ))
        return found[: most_s * RATE_HZ]


def sessions(part: str) -> list[Session]:
    files = defaultdict(list)
    for folder in ("train",) if part == "train" else ("eval", "everyday"):
        for row in read_rows(SPEECH / folder / ("manifest.csv" if part == "train" else "recordings.csv")):
            kind, group = (row["corpus"], row["sex"]) if part == "train" else (row["kind"], row["group"])
            files[kind, group, row["speaker"], row["session"]].append(SPEECH / folder / row["path"])
    return [
        Session(*key[:3], paths)
        for key, paths in files.items()
        if short([sha256(idiovox.Recording(paths[0]))]) not in SYSTEM.trained_on.files
    ]


def meeting(sides: list[np.ndarray], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The samples, and who speaks in each frame. Those with more left to say are likelier to speak next."""
    sides, turns, speakers = [0.03 * side / side.std() for side in sides], [], []
    while True:
        left = np.array([len(side) * (len(side) >= TURNS_S[0] * RATE_HZ) for side in sides], float) ** 2
        left[speakers[-1:] * (len(sides) > 1)] = 0
        if not left.any():
            return np.concatenate(turns), np.repeat(speakers, list(map(len, turns)))[::FRAME]
        speakers.append(next_ := rng.choice(len(sides), p=left / left.sum()))
        turn, sides[next_] = np.split(sides[next_], [round(rng.uniform(*TURNS_S) * RATE_HZ)])
        turns.append(turn)


def meetings(
    pool: list[Session], sizes: tuple[int, ...], lines: str | None, *, alike: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """``lines`` is ``own`` or ``one`` by telephone. Speakers who are ``alike`` are of one group."""
    rng = np.random.default_rng(0)
    for number, size in enumerate(sorted(sizes)):
        drawn = [pool[row] for row in rng.permutation(len(pool))]
        chosen = {one.speaker: one for one in drawn if not alike or one.group == drawn[0].group}
        sides = [one.samples(SHARES_S[number % 2]) for one in list(chosen.values())[:size]]
        if lines == "own":
            sides = [simulate(side, RATE_HZ, "telephone", rng) for side in sides]
        samples, truth = meeting(sides, rng)
        yield simulate(samples, RATE_HZ, "telephone", rng) if lines == "one" else samples, truth


def errors(samples: np.ndarray, truth: np.ndarray) -> tuple[int, int, int, int]:
    """(frames, those of the wrong voice or of none, speakers, voices found), with voices matched at their best."""
    turns, found = examine((samples, RATE_HZ), SYSTEM).turns, np.zeros(len(truth), int)
    for turn in turns:
        found[round(turn.start * RATE_HZ / FRAME) : round(turn.end * RATE_HZ / FRAME)] = int(turn.label[6:])
    shared = np.zeros((truth.max() + 1, found.max() + 1), int)
    np.add.at(shared, (truth, found), 1)
    shared = shared[:, bool(turns) :]
    return len(truth), len(truth) - shared[linear_sum_assignment(-shared)].sum(), *shared.shape


def main(part: str) -> None:
    kinds = defaultdict(list)
    for session in sessions(part):
        kinds[session.kind].append(session)
    readers, rooms = (
        ("librispeech", ("speechocean", "an4", "crema"))
        if part == "train"
        else ("wide", ("room", "acted", "calls"))
    )
    conditions = {
        "1 to 4 readers, wideband": meetings(kinds[readers], (1, 2, 3, 4) * 12, None, alike=False),
        "1 to 4 readers, each on a telephone": meetings(kinds[readers], (1, 2, 3, 4) * 6, "own", alike=False),
        "1 to 4 readers, all on one telephone": meetings(
            kinds[readers], (1, 2, 3, 4) * 6, "one", alike=False
        ),
        "8 readers, wideband": meetings(kinds[readers], (8,) * 4, None, alike=False),
        **{f"2 of one group, `{kind}`": meetings(kinds[kind], (2,) * 20, None, alike=True) for kind in rooms},
    }
    print(
        f"{SYSTEM.name}\n\n| Meetings | Time wrong, % | Count right | Passed as one voice |\n|---|--:|--:|--:|"
    )
    for name, made in conditions.items():
        frames, wrong, speakers, found = np.transpose([errors(*one) for one in made])
        right, several = f"{sum(speakers == found)} of {len(found)}", found[speakers > 1]
        passed = f"{sum(several == 1)} of {len(several)}"
        print(f"| {name} | {100 * wrong.sum() / frames.sum():.1f} | {right} | {passed} |", flush=True)
    print("\n| One speaker | Refused |\n|---|--:|")
    for kind, own in kinds.items():
        if part == "train":
            recordings = ((session.samples(SHARES_S[0]), RATE_HZ) for session in own)
        else:
            recordings = (path for session in own for path in session.paths)
        refused = [bool(examine(recording, SYSTEM).turns) for recording in recordings]
        print(f"| `{kind}` | {sum(refused)} of {len(refused)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
