"""`evaluate` on a million trials, and beside llreval and scikit-learn: ``python -m benchmarks.evaluating``."""

import tempfile
from pathlib import Path

import numpy as np
from llreval.pav_rocch import PAV, ROCCH
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr
from sklearn.metrics import roc_curve

import idiovox
from benchmarks.inputs import write_table
from benchmarks.measuring import Row, print_rows, verb

TRIALS, SPEAKERS, TAKES = 1_000_000, 1250, 100


def trials() -> tuple[list[str], list[str], np.ndarray, np.ndarray]:
    """Half are of one speaker, as in VoxCeleb's lists. The scores are natural-log LRs."""
    rng = np.random.default_rng(0)
    first, takes = rng.integers(SPEAKERS, size=TRIALS), rng.integers(TAKES, size=(2, TRIALS))
    second = np.where(rng.random(TRIALS) < 0.5, first, rng.integers(SPEAKERS, size=TRIALS))
    names = [
        [
            f"id{speaker:05}/video{take // 5}/{take:05}.wav"
            for speaker, take in zip(side.tolist(), own.tolist(), strict=True)
        ]
        for side, own in zip((first, second), takes, strict=True)
    ]
    same = first == second
    # A pair that is drawn twice has one score.
    _, places = np.unique(
        np.column_stack([first, second, *takes]) @ (10 ** np.array([12, 6, 3, 0])), return_inverse=True
    )
    return names[0], names[1], same, (4 * rng.normal(size=TRIALS)[places] + np.where(same, 8, -8)).round(5)


def run() -> list[Row]:
    known, questioned, same, scores = trials()
    with tempfile.TemporaryDirectory() as name:
        rows = list(zip(known, questioned, same.astype(int).tolist(), scores.tolist(), strict=True))
        table = write_table(Path(name) / "scores.csv", [("known", "questioned", "target", "score"), *rows])
        (listed := Path(name) / "scores").write_text("".join(f"{a} {b} {score}\n" for a, b, _, score in rows))
        (key := Path(name) / "key").write_text(
            "".join(f"{truth} {a} {b}\n" for a, b, truth, _ in reversed(rows))
        )
        costs = {
            "in one CSV file": verb("evaluate", table),
            "with a separate key": verb("evaluate", listed, "--key", key),
        }
    return [
        Row(f"`evaluate`, a million trials {form}, whole process", value, unit=unit)
        for form, cost in costs.items()
        for value, unit in ((cost.cpu_s, "CPU s"), (cost.wall_s, "s"), (cost.peak_mb, "MB"))
    ]


def agreement() -> None:
    _, _, same, scores = trials()
    ours = idiovox.evaluate(scores, same, scale="ln").systems[0].overall.values
    hull, cllr, cllr_min = tarnon_2_eer_cllr_mincllr(scores[same], scores[~same])
    false_alarm, hit, _ = roc_curve(same, scores, drop_intermediate=False)
    bayes_error = ROCCH(PAV(scores, same.astype(int))).Bayes_error_rate(np.log(0.01 / 0.99))
    peers = [
        ("eer_pct", "scikit-learn", 100 * np.interp(0, false_alarm - (1 - hit), false_alarm)),
        ("min_dcf", "scikit-learn", np.min(1 - hit + 99 * false_alarm)),
        ("eer_hull_pct", "llreval", 100 * hull),
        ("min_dcf", "llreval", bayes_error / 0.01),
        ("cllr", "llreval", cllr),
        ("cllr_min", "llreval", cllr_min),
    ]
    for figure, peer, value in peers:
        print(
            f"{figure}: {ours[figure]:.6f}, and by {peer} {value:.6f}; they differ by {abs(ours[figure] - value):.0e}"
        )


if __name__ == "__main__":
    agreement()
    print_rows(run())
