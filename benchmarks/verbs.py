"""Whole commands and their Python functions, beside the neural peers.

It needs ``../shared`` and, in IDIOVOX_PEERS, a folder made by ``../shared/bench/make-peers``. Unix only.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from threadpoolctl import threadpool_limits

import idiovox

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
EVAL = SHARED / "speech" / "eval"
PAIR = [ROOT / "examples" / f"allison-en-{take}.flac" for take in (1, 2)]
# A fresh, small parent, since Linux counts the memory of the process that forks in its child's peak.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def process(*command: object) -> Cost:
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], check=True, stdout=subprocess.PIPE
    )
    return Cost(*map(float, done.stdout.split()))


def verb(*arguments: object) -> Cost:
    return process(sys.executable, "-m", "idiovox", *arguments)


def cpu_s(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def row(work: str, ours: float, peer: float | None = None, unit: str = "CPU s") -> dict:
    return {"work": work, "ours": ours, "peer": peer, "unit": unit, "ratio": peer and peer / ours}


def write_table(path: Path, rows: list) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def wav_corpus(folder: Path) -> list[tuple[Path, str, str, str]]:
    """(path, speaker, session, sex) of the evaluation set's wideband recordings, as WAV."""
    with (EVAL / "recordings.csv").open(encoding="utf-8") as file:
        rows = [found for found in csv.DictReader(file) if found["kind"] == "wide"]
    for number, found in enumerate(rows):
        soundfile.write(folder / f"{number}.wav", idiovox.read_samples(EVAL / found["path"], 16000), 16000)
    return [(folder / f"{n}.wav", r["speaker"], r["session"], r["group"]) for n, r in enumerate(rows)]


def against_peers(folder: Path, files: list[Path]) -> list[dict]:
    peers, out = Path(os.environ["IDIOVOX_PEERS"]), folder / "scores.csv"
    peer = (peers / "bin" / "python", SHARED / "bench" / "peers.py")
    header = ("known", "questioned")
    trials = write_table(folder / "160.csv", [header, *zip(files[:160:2], files[1:160:2], strict=True)])
    pair = write_table(folder / "pair.csv", [header, PAIR])
    campplus = process(*peer, f"campplus={peers / 'campplus.onnx'}", trials, "-o", out).cpu_s
    process(*peer, "resemblyzer", pair, "-o", out)  # its first run compiles
    resemblyzer = process(*peer, "resemblyzer", pair, "-o", out).wall_s
    for copy in range(4):
        for path in files:
            os.link(path, path.with_stem(f"{path.stem}-{copy}"))
    many = sorted(folder.glob("*-?.wav"))
    large = write_table(folder / "large.csv", [header, *zip(many, many[::-1], strict=True)])
    one, two = (verb("score", large, "-o", out, "--jobs", jobs).wall_s for jobs in (1, 2))
    return [
        row("score: 160 files of 18 s, against CAM++", verb("score", trials, "-o", out).cpu_s, campplus),
        row(
            "score() on the same",
            cpu_s(lambda: idiovox.score_file(trials, out, run=idiovox.Run(jobs=1))),
            campplus,
        ),
        row("the neural cue alone on the same", neural_cue_s(files[:160], peers / "campplus.onnx"), campplus),
        row(
            "compare from a cold start, against Resemblyzer", verb("compare", *PAIR).wall_s, resemblyzer, "s"
        ),
        row(f"score: {len(many):,} files on two cores, against one", two, one, "s"),
    ]


@threadpool_limits.wrap(1)  # as in every run over recordings
def neural_cue_s(files: list[Path], model: Path) -> float:
    import dataclasses

    from idiovox.cues import CUES
    from idiovox.system.profiling import heard

    system = idiovox.load_system()
    system = dataclasses.replace(
        system, networks=dataclasses.replace(system.networks, neural=model.read_bytes())
    )
    return sum(cpu_s(lambda source=heard(path, system): CUES["neural"].measure(source)) for path in files)  # noqa: B008


def long_files(folder: Path) -> list[dict]:
    clip = soxr.resample(idiovox.read_samples(PAIR[1], 16000), 16000, 44100) / 2
    rows = []
    for minutes in (12, 120):
        with soundfile.SoundFile(folder / "long.wav", "w", 44100, 1) as file:
            for _ in range(int(np.ceil(minutes * 60 * 44100 / len(clip)))):
                file.write(clip)
        cost = verb("compare", PAIR[0], folder / "long.wav")
        work = f"compare with {minutes} minutes at 44.1 kHz"
        rows += [row(work, cost.cpu_s), row(f"{work}: peak memory", cost.peak_mb, unit="MB")]
    return rows


def other_verbs(folder: Path, corpus: list) -> list[dict]:
    manifest = write_table(folder / "manifest.csv", [("path", "speaker", "session", "sex"), *corpus])
    bilingual, commands = (SHARED / "speech" / name for name in ("bilingual", "french-commands"))
    text = PAIR[0].with_suffix(".txt")
    jobs = {
        "compare: two files of 20 s": (("compare", *PAIR), lambda: idiovox.compare(*PAIR)),
        "inspect: 20 s": (("inspect", PAIR[0]), lambda: idiovox.inspect(PAIR[0])),
        "align: 20 s with text": (
            ("align", PAIR[0], "--text", text, "--language", "en", "-o", folder / "a.TextGrid"),
            lambda: idiovox.align(PAIR[0], text=text.read_text(encoding="utf-8"), language="en"),
        ),
        "study languages: 42 files": (
            ("study", "languages", bilingual),
            lambda: idiovox.study_languages(bilingual),
        ),
        "study phonemes: 234 files": (("study", "phonemes", commands), None),
        "validate --system: 40 speakers": (("validate", manifest, "--system", "default"), None),
        "calibrate: 40 speakers": (("calibrate", manifest, "-o", folder / "own.idiovox"), None),
    }
    rows = [row("--help", verb("--help").wall_s, unit="s")]
    for work, (arguments, call) in jobs.items():
        rows.append(row(work, verb(*arguments).cpu_s))
        if call:
            call()
            rows.append(row(f"{work}, in a running Python", cpu_s(call)))
    return rows


def run() -> list[dict]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = wav_corpus(folder)
        return [
            *against_peers(folder, [found[0] for found in corpus]),
            *long_files(folder),
            *other_verbs(folder, corpus),
        ]
