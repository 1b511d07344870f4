"""A validation as files: its figures in JSON, every pair in CSV, and its plots."""

import json
from pathlib import Path

from idiovox.io.atomic import replacing
from idiovox.io.tables import write_csv
from idiovox.recording import StrPath
from idiovox.report.style import new_figure, save_figure
from idiovox.report.validation_figures import VALIDATION_FIGURES
from idiovox.studies.validation import Validation


def write_validation(validation: Validation, folder: StrPath) -> None:
    """Write ``validation.json``, ``pairs.csv`` and an SVG for each plot into a folder."""
    folder = Path(folder)
    with replacing(folder / "validation.json") as temporary:
        temporary.write_text(json.dumps(validation.to_dict(), ensure_ascii=False, indent=1), encoding="utf-8")
    names = [(str(entry.recording), entry.speaker) for entry in validation.entries]
    pairs = zip(validation.pairs.tolist(), validation.log10_lrs.round(5).tolist(), strict=True)
    header = ("known", "known_speaker", "questioned", "questioned_speaker", "log10_lr")
    write_csv(folder / "pairs.csv", header, ((*names[a], *names[b], lr) for (a, b), lr in pairs))
    for name, plot in VALIDATION_FIGURES.items():
        figure = new_figure()
        plot(validation, ax=figure.add_subplot())
        save_figure(figure, folder / f"{name}.svg")
