"""Scoring and comparing, beside the neural peers.

It needs ``../shared`` and, in IDIOVOX_PEERS, a folder made by ``../shared/bench/make-peers``. Unix only.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import idiovox
from benchmarks.inputs import recordings, wav_corpus, write_table
from benchmarks.measuring import PAIR, SHARED, Row, cpu_s, in_turn, process, verb


def _peer(name: str, trials: Path):
    peers = Path(os.environ["IDIOVOX_PEERS"])
    name = f"campplus={peers / 'campplus.onnx'}" if name == "campplus" else name
    return process(peers / "bin" / "python", SHARED / "bench" / "peers.py", name, trials, "-o", _out(trials))


def _out(trials: Path) -> Path:
    return trials.with_name("scores.csv")


def _score(trials: Path, *options: object):
    return verb("score", trials, "-o", _out(trials), "--force", *options)


def _trials(path: Path, files: list[Path]) -> Path:
    return write_table(path, [("known", "questioned"), *zip(files[::2], files[1::2], strict=True)])


def beside_campplus(folder: Path, files: list[Path]) -> Iterator[Row]:
    trials = _trials(folder / "wav.csv", files)
    peer, whole, function = in_turn(
        lambda: _peer("campplus", trials).cpu_s,
        lambda: _score(trials).cpu_s,
        lambda: cpu_s(lambda: idiovox.score_file(trials, _out(trials), run=idiovox.Run(jobs=1), force=True)),
    )
    yield Row(f"score: {len(files)} WAV files of 18 s, beside CAM++", whole, peer)
    yield Row("score_file() on the same, one job", function, peer)
    calls = _trials(folder / "calls.csv", [path for path, *_ in recordings("phone")][: len(files)])
    yield Row(
        "score: as many telephone recordings, which need decoding",
        *in_turn(lambda: _score(calls).cpu_s, lambda: _peer("campplus", calls).cpu_s),
    )


def cold_start(folder: Path) -> Row:
    pair = _trials(folder / "pair.csv", PAIR)
    _peer("resemblyzer", pair)  # its first run compiles
    times_s = in_turn(lambda: verb("compare", *PAIR).wall_s, lambda: _peer("resemblyzer", pair).wall_s)
    return Row("compare from a cold start, beside Resemblyzer", *times_s, "s")


def two_cores(folder: Path, files: list[Path]) -> Row:
    links = {path.with_stem(f"{path.stem}-{copy}"): path for copy in range(4) for path in files}
    for link, path in links.items():
        link.hardlink_to(path)
    trials = _trials(folder / "large.csv", [*links])
    times_s = in_turn(lambda: _score(trials, "--jobs", 2).wall_s, lambda: _score(trials, "--jobs", 1).wall_s)
    return Row(f"score: {len(links):,} files on two cores, beside one", *times_s, "s")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [path for path, *_ in wav_corpus(folder)]
        yield from beside_campplus(folder, files[:160])
        yield cold_start(folder)
        yield two_cores(folder, files)
