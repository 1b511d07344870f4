"""`measure` beside Praat on the TIMIT sample: ``python -m benchmarks.phonetics`` gives agreement and speed."""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.inputs import read_rows, write_table
from benchmarks.measuring import ROOT, SPEECH, Row, in_turn, print_rows, process, verb
from benchmarks.praat_table import FIGURES

MANIFEST = SPEECH / "timit-sample" / "manifest.csv"
SCRIPT = ROOT / "benchmarks" / "praat_table.py"


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        ours = ("measure", MANIFEST, "-o", Path(name) / "ours.csv", "--jobs", 1)
        fixed, chosen, praat = in_turn(
            lambda: verb(*ours, "--ceiling", 5500).cpu_s,
            lambda: verb(*ours).cpu_s,
            lambda: process(sys.executable, SCRIPT, MANIFEST, Path(name) / "praat.csv", 5500).cpu_s,
        )
    return [
        Row("`measure`, the TIMIT sample, whole process, beside a Parselmouth script", fixed, praat),
        Row("The same, while `measure` also chooses each speaker's ceiling", chosen, praat),
    ]


def agreement(folder: Path) -> None:
    """Praat gets the ceilings that `measure` chose."""
    verb("measure", MANIFEST, "-o", folder / "ours.csv", "--jobs", 1)
    with (folder / "ours.csv").open(encoding="utf-8-sig") as file:
        ours = list(csv.DictReader(file))
    ceilings = {row["path"]: row["ceiling_hz"] for row in ours}
    rows = [
        [MANIFEST.parent / r["path"], MANIFEST.parent / r["labels"], ceilings[r["path"]]]
        for r in read_rows(MANIFEST)
    ]
    manifest = write_table(folder / "manifest.csv", [["path", "labels", "ceiling_hz"], *rows])
    process(sys.executable, SCRIPT, manifest, folder / "praat.csv")
    praat = read_rows(folder / "praat.csv")
    alike = sum(abs(float(a["start"]) - float(b["start"])) < 1e-5 for a, b in zip(ours, praat, strict=True))
    print(f"{len(ours):,} rows for {len(praat):,} tokens; {alike:,} start at the same time.")
    for sex in "fm":
        print(
            f"Ceilings, {sex}:",
            sorted({(float(r["ceiling_hz"]), r["speaker"]) for r in ours if r["sex"] == sex}),
        )
    print(
        "| Column | Both have it | One has it | Median difference | 90th percentile |\n|---|--:|--:|--:|--:|"
    )
    for column in FIGURES:
        a, b = (np.array([row[column] or "nan" for row in table], float) for table in (ours, praat))
        gaps, unit = (100 * np.abs(a / b - 1), "%") if column.endswith("_hz") else (np.abs(a - b), "")
        median, high = np.nanpercentile(gaps, (50, 90))
        one = np.sum(np.isnan(a) != np.isnan(b))
        print(f"| `{column}` | {np.sum(~np.isnan(gaps)):,} | {one} | {median:.2f}{unit} | {high:.2f}{unit} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        agreement(Path(scratch))
    print_rows(run())
