"""Timing, the data that the benchmarks share, and their table."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
SPEECH = SHARED / "speech"
EXAMPLES = ROOT / "examples"
PAIR = [EXAMPLES / f"allison-en-{take}.flac" for take in (1, 2)]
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


def cpu_s(call: Callable[[], object], repeats: int = 1) -> float:
    """The least of some calls in this process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def in_turn(*measures: Callable[[], float], rounds: int = 3) -> list[float]:
    """The median of each. They take turns, so that a change in the machine's load meets them all."""
    return np.median([[measure() for measure in measures] for _ in range(rounds)], axis=0).tolist()


class Row(NamedTuple):
    work: str
    ours: float
    peer: float | None = None
    unit: str = "CPU s"


def print_rows(rows: Iterable[Row]) -> None:
    """As a Markdown table."""
    print("| Work | idiovox | Peer | Unit | Ratio |\n|---|--:|--:|---|--:|")
    for work, ours, peer, unit in rows:
        beside = ("", "") if peer is None else (f"{peer:.3g}", f"{peer / ours:.3g}×")
        print(f"| {work} | {ours:.3g} | {beside[0]} | {unit} | {beside[1]} |", flush=True)
