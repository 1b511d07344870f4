"""How often a second voice is missed or falsely found: ``python -m benchmarks.voices MANIFEST``.

MANIFEST is ``../shared/speech/eval/recordings.csv``. Voices are mixed within a group: one sex, or one studio.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import idiovox

RATE_HZ = 16_000


def conversation(a: np.ndarray, b: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turns of 2 to 6 s at one level, until either speaker runs out."""
    sides, turns = [a / a.std(), b / b.std()], []
    while len(sides[len(turns) % 2]) > RATE_HZ:
        side, length = len(turns) % 2, round(rng.uniform(2, 6) * RATE_HZ)
        turns.append(sides[side][:length])
        sides[side] = sides[side][length:]
    return 0.03 * np.concatenate(turns)


def cases(rows: list[dict], folder: Path, count: int) -> Iterator[tuple[bool, np.ndarray]]:
    """(two voices?, samples): each drawn recording alone, then in turns with another speaker of its group."""
    rng, groups = np.random.default_rng(0), defaultdict(list)
    for row in rows:
        groups[row["group"]].append(row)
    for index in rng.permutation(len(rows))[:count]:
        own = idiovox.read_samples(folder / rows[index]["path"], RATE_HZ)
        others = [row for row in groups[rows[index]["group"]] if row["speaker"] != rows[index]["speaker"]]
        yield False, own
        yield (
            True,
            conversation(
                own, idiovox.read_samples(folder / others[rng.integers(len(others))]["path"], RATE_HZ), rng
            ),
        )


def main(manifest: Path) -> None:
    with manifest.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for kind in ("wide", "phone", "room", "calls"):
        wrong = defaultdict(list)
        for two, samples in cases([row for row in rows if row["kind"] == kind], manifest.parent, 100):
            wrong[two].append(bool(idiovox.inspect((samples, RATE_HZ)).voices) != two)
        print(
            f"{kind}: missed {sum(wrong[True])} of {len(wrong[True])}, "
            f"falsely found {sum(wrong[False])} of {len(wrong[False])}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
