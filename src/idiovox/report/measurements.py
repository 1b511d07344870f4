"""Measurements as CSV files, and as plain tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from idiovox.errors import InputError
from idiovox.io.outputs import claim, own_csv
from idiovox.io.tables.table import write_csv
from idiovox.recording import StrPath
from idiovox.report.table import Table, number
from idiovox.studies.measurements import Columns, Measurements

TITLE = "Phonetic measurements"

_SOURCES = {"labels": "your labels", "text": "the aligned text", "labeller": "the labeller"}
_OF_SPEAKERS = {
    "tokens": ("Tokens", 0),
    "ceiling_hz": ("Ceiling", 0),
    "f0_median_hz": ("Median F0", 0),
    "f0_sd_semitones": ("Its SD, st", 1),
    "ltf1_hz": ("F1", 0),
    "ltf2_hz": ("F2", 0),
    "ltf3_hz": ("F3", 0),
    "articulation_rate_per_s": ("Syllables/s", 1),
}
_SHOWN_SPEAKERS = 50
_CHUNK_ROWS = 10_000


def measurements_heading(measurements: Measurements) -> str:
    sources = Counter(measurements.tokens["source"])
    return (
        f"{sources.total():,} tokens. Recordings: {measurements.speakers['recordings'].sum():,}. "
        f"Speakers: {len(measurements.speakers['speaker']):,}.\nThe phones are from "
        + ", and from ".join(f"{_SOURCES[source]} ({count:,})" for source, count in sources.items())
        + (f", by the system {measurements.system.name}." if measurements.system else ".")
    )


def measurements_tables(measurements: Measurements) -> list[Table]:
    speakers = measurements.speakers
    rows = tuple(
        (name, *(_cell(speakers[column][row], digits) for column, (_, digits) in _OF_SPEAKERS.items()))
        for row, name in enumerate(speakers["speaker"][:_SHOWN_SPEAKERS])
    )
    note = "Frequencies are in Hz, and F1 to F3 are long-term means over the vowels."
    note += f" These are the first {_SHOWN_SPEAKERS} speakers." * (len(speakers["speaker"]) > len(rows))
    return [Table("Speakers", ("Speaker", *(label for label, _ in _OF_SPEAKERS.values())), rows, note)]


def _cell(value: float, digits: int) -> str:
    return number(None if np.isnan(value) else value, digits)


def claim_tables(
    tables: Sequence[tuple[StrPath | None, Sequence[str]]],
    *,
    inputs: Iterable[object] = (),
    force: bool = False,
) -> None:
    """Claim each (path, header)."""
    inputs, paths = list(inputs), [Path(path).resolve() for path, _ in tables if path]
    if len(set(paths)) < len(paths):
        raise InputError("The tokens and the speakers would go into one file.", "Name a file for each.")
    for path, header in tables:
        if path and Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv"):
            raise InputError(f"{path} would hold CSV.", "End its name in .csv; spreadsheets open that.")
        claim(path, inputs=inputs, force=force, own=own_csv(header))


def write_measurements(
    measurements: Measurements, path: StrPath | None, *, speakers: StrPath | None = None, force: bool = False
) -> None:
    """Write the tokens as CSV at ``path``, and a row for each speaker at ``speakers``."""
    tables = [(path, measurements.tokens), (speakers, measurements.speakers)]
    claim_tables([(place, list(columns)) for place, columns in tables], force=force)
    for place, columns in tables:
        if place:
            write_csv(place, list(columns), _rows(columns), excel=True)


def _rows(columns: Columns) -> Iterator[Sequence[object]]:
    for first in range(0, len(columns["speaker"]), _CHUNK_ROWS):
        cells = [_cells(name, values[first : first + _CHUNK_ROWS]) for name, values in columns.items()]
        yield from zip(*cells, strict=True)


def _cells(name: str, values: np.ndarray) -> list[object]:
    if values.dtype.kind != "f":
        return values.tolist()
    digits = 1 if "_hz" in name or "_db" in name else 6 if name in ("start", "end", "duration_s") else 3
    cells = values.astype(float).round(digits).astype(object)
    cells[np.isnan(values)] = None
    return cells.tolist()
