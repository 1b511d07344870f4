"""A validation as files: its figures in JSON, every pair in CSV, and its plots."""

from collections.abc import Iterable
from pathlib import Path

from idiovox.calibration.validation import Validation
from idiovox.io.outputs import claim_folder, own_text
from idiovox.io.tables.table import write_csv
from idiovox.recording import StrPath
from idiovox.report.as_json import write_json
from idiovox.report.style import write_figures
from idiovox.report.validation_figures import VALIDATION_FIGURES


def claim_validation(folder: StrPath | None, *, inputs: Iterable[object], force: bool) -> None:
    names = ["pairs.csv", *(f"{name}.svg" for name in VALIDATION_FIGURES)]
    own = own_text('{\n "method": "', '"system_sha256"')
    claim_folder(folder, names, last="validation.json", own=own, inputs=inputs, force=force)


def write_validation(validation: Validation, folder: StrPath, *, force: bool = False) -> None:
    """Write ``validation.json``, ``pairs.csv`` and an SVG for each plot into a folder.

    Args:
        force: Replace files of those names that are not an earlier validation's, or have been changed since.
    """
    claim_validation(folder, inputs=validation.entries, force=force)
    folder = Path(folder)
    names = [(str(entry.recording), entry.speaker) for entry in validation.entries]
    pairs = zip(validation.pairs.tolist(), validation.log10_lrs.round(5).tolist(), strict=True)
    header = ("known", "known_speaker", "questioned", "questioned_speaker", "log10_lr")
    write_csv(folder / "pairs.csv", header, ((*names[a], *names[b], lr) for (a, b), lr in pairs))
    write_figures(validation, VALIDATION_FIGURES, folder, "svg")
    write_json(validation.to_dict(), folder / "validation.json")
