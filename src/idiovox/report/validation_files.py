"""A validation as files: its figures in JSON, every pair in CSV, and its plots."""

from pathlib import Path

from idiovox.calibration.validation import Validation
from idiovox.io.tables.table import write_csv
from idiovox.recording import StrPath
from idiovox.report.as_json import write_json
from idiovox.report.style import write_figures
from idiovox.report.validation_figures import VALIDATION_FIGURES


def write_validation(validation: Validation, folder: StrPath) -> None:
    """Write ``validation.json``, ``pairs.csv`` and an SVG for each plot into a folder."""
    folder = Path(folder)
    write_json(validation.to_dict(), folder / "validation.json")
    names = [(str(entry.recording), entry.speaker) for entry in validation.entries]
    pairs = zip(validation.pairs.tolist(), validation.log10_lrs.round(5).tolist(), strict=True)
    header = ("known", "known_speaker", "questioned", "questioned_speaker", "log10_lr")
    write_csv(folder / "pairs.csv", header, ((*names[a], *names[b], lr) for (a, b), lr in pairs))
    write_figures(validation, VALIDATION_FIGURES, folder, "svg")
