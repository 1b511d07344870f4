"""Accuracy through channels that the default system was not fitted on: ``python -m benchmarks.robustness [SYSTEM]``.

Every recording goes through the very same channel, which is the hardest case for a calibration. It needs
``../shared``, and SoX with its AMR format.
"""

import itertools
import subprocess
import sys
from collections import defaultdict

import numpy as np
import soxr
from scipy import signal

import idiovox
from benchmarks.inputs import read_rows
from benchmarks.measuring import SPEECH
from idiovox.engine.refusals import LEAST_SPEECH_S
from idiovox.stats.performance import performance

RATE_HZ = 16_000
_LINE = signal.butter(6, [300, 3400], "bandpass", fs=RATE_HZ, output="sos")


def sox(samples: np.ndarray, *options: str, codec: str | None = None) -> np.ndarray:
    raw = ["-t", "f32", "-r", str(RATE_HZ), "-c", "1", "-"]
    data = (0.3 * samples / np.abs(samples).max()).astype(np.float32).tobytes()
    steps = (
        [[*raw, "-r", "8000", "-t", codec, *options, "-"], ["-t", codec, "-", *raw]]
        if codec
        else [[*raw, *raw, *options]]
    )
    for step in steps:
        data = subprocess.run(["sox", "-R", *step], input=data, capture_output=True, check=True).stdout
    return np.frombuffer(data, np.float32)


def with_noise(samples: np.ndarray, noise: np.ndarray, snr_db: float) -> np.ndarray:
    return samples + noise * samples.std() / noise.std() * 10 ** (-snr_db / 20)


def babble(samples: np.ndarray, others: list[np.ndarray], snr_db: float) -> np.ndarray:
    crowd = sum(np.resize(other[::-1] / other.std(), len(samples)) for other in others)
    return with_noise(samples, crowd, snr_db)


def hum(samples: np.ndarray) -> np.ndarray:
    buzz = signal.sawtooth(2 * np.pi * 50 * np.arange(len(samples)) / RATE_HZ)
    return with_noise(samples, buzz, 10)


def report(
    name: str, rows: list[dict], pairs: list[tuple[int, int]], sides: tuple[list, list], system: str | None
) -> None:
    scores = idiovox.score([(sides[0][i], sides[1][j]) for i, j in pairs], system=system)
    lrs = np.array([score.log10_lr or 0 for score in scores])
    found = performance(lrs, np.array([rows[i]["speaker"] == rows[j]["speaker"] for i, j in pairs]))
    worst, refused = (
        max(found.same_strongly_pct, found.different_strongly_pct),
        np.mean([bool(s.error) for s in scores]),
    )
    print(
        f"| {name} | {found.eer_pct:.1f} | {found.cllr:.2f} | {found.cllr_min:.2f} "
        f"| {worst:.2f} | {100 * refused:.1f} |",
        flush=True,
    )


def within_groups(rows: list[dict], column: str) -> list[tuple[int, int]]:
    pairs = itertools.combinations(range(len(rows)), 2)
    return [(i, j) for i, j in pairs if rows[i][column] == rows[j][column]]


def channels(system: str | None) -> None:
    """One recording from each chapter of the evaluation set's 40 audiobook readers."""
    every = read_rows(SPEECH / "eval" / "recordings.csv")
    rows = list({(row["speaker"], row["session"]): row for row in every if row["kind"] == "wide"}.values())
    clean = [idiovox.read_samples(SPEECH / "eval" / row["path"], RATE_HZ) for row in rows]
    crowd = [
        idiovox.read_samples(SPEECH / "eval" / row["path"], RATE_HZ)
        for row in every
        if row["kind"] == "foreign"
    ][:24]
    pairs = within_groups(rows, "group")
    rng = np.random.default_rng(0)
    degradations = {
        "None": lambda x: x,
        "Telephone band, AMR 12.2 kbit/s": lambda x: sox(signal.sosfilt(_LINE, x), "-C", "7", codec="amr-nb"),
        "Telephone band, AMR 4.75 kbit/s": lambda x: sox(signal.sosfilt(_LINE, x), "-C", "0", codec="amr-nb"),
        "AAC, 16 kbit/s": lambda x: idiovox.simulate(x, RATE_HZ, "aac:16k", rng),
        "Sampled at 11 kHz": lambda x: soxr.resample(soxr.resample(x, RATE_HZ, 11025), 11025, RATE_HZ),
        "SoX's reverberation": lambda x: sox(x, "reverb", "70"),
        "SoX's echo and overdrive": lambda x: sox(x, "echo", "0.8", "0.7", "45", "0.4", "overdrive", "12"),
        "Mains hum at 10 dB SNR": hum,
        "Babble at 10 dB SNR": lambda x: babble(x, [crowd[i] for i in rng.permutation(24)[:8]], 10),
        "Only 3 s": lambda x: x[RATE_HZ : 4 * RATE_HZ],
    }
    for name, degrade in degradations.items():
        heard = [(degrade(samples), RATE_HZ) for samples in clean]
        report(name, rows, pairs, (heard, heard), system)


def long_sides(system: str | None) -> None:
    """Each reader's chapters, joined into two sides of about a minute: longer than any calibration take."""
    chapters = defaultdict(lambda: defaultdict(list))
    for row in read_rows(SPEECH / "eval" / "recordings.csv"):
        if row["kind"] == "wide":
            samples = idiovox.read_samples(SPEECH / "eval" / row["path"], RATE_HZ)
            chapters[row["speaker"], row["group"]][row["session"]].append(0.03 * samples / samples.std())
    rows, sides = [], []
    for (speaker, group), own in chapters.items():
        for half in filter(None, ([*own.values()][::2], [*own.values()][1::2])):
            rows.append({"speaker": speaker, "group": group})
            sides.append(
                idiovox.Recording(np.concatenate([*itertools.chain(*half)]), RATE_HZ, one_voice=True)
            )
    report("About a minute a side", rows, within_groups(rows, "group"), (sides, sides), system)


def own_labels(system: str | None) -> None:
    """TIMIT's sentences, one against another with other words, with the labeller's phones and the corpus's."""
    folder = SPEECH / "timit-sample"
    rows = [row for row in read_rows(folder / "manifest.csv") if "/sa" not in row["path"]]
    plain = [idiovox.Recording(folder / row["path"]) for row in rows]
    labelled = [idiovox.Recording(folder / row["path"], labels=folder / row["labels"]) for row in rows]
    shortest_s = [
        min(idiovox.inspect(x).speech_s for x in both) for both in zip(plain, labelled, strict=True)
    ]
    pairs = [
        (i, j) for i, j in within_groups(rows, "sex") if min(shortest_s[i], shortest_s[j]) >= LEAST_SPEECH_S
    ]
    report("TIMIT, the labeller's phones", rows, pairs, (plain, plain), system)
    report("TIMIT, its own labels on one side", rows, pairs, (plain, labelled), system)
    report("TIMIT, its own labels on both", rows, pairs, (labelled, labelled), system)


if __name__ == "__main__":
    print("| Condition | EER % | Cllr | Minimum | Misleading % | Refused % |\n|---|--:|--:|--:|--:|--:|")
    for table in (channels, long_sides, own_labels):
        table(next(iter(sys.argv[1:]), None))
