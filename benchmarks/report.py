"""What a case's report costs."""

import tempfile
from pathlib import Path

from benchmarks.measuring import PAIR, Row, in_turn, verb


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "report.html"
        with_report, without = in_turn(
            lambda: verb("compare", *PAIR, "--report", report).cpu_s,
            lambda: verb("compare", *PAIR).cpu_s,
            rounds=5,
        )
        return [
            Row("Time that --report adds to compare, imports included", with_report - without),
            Row("Size of a case's report", report.stat().st_size / 1e6, unit="MB"),
        ]
