"""A finished study as JSON, as tables, or as a folder of JSON, tidy CSV and figures."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from idiovox.errors import InputError
from idiovox.io.outputs import claim_folder, own_text
from idiovox.io.tables.table import write_csv
from idiovox.recording import StrPath
from idiovox.report.as_json import write_json
from idiovox.report.language_tables import language_heading, language_tables
from idiovox.report.phoneme_tables import phoneme_heading, phoneme_tables
from idiovox.report.table import Table
from idiovox.stats.pairs import INDICES, pair_blocks
from idiovox.studies.language_results import LanguageStudy, Spectra
from idiovox.studies.phoneme_results import Method, PhonemeStudy

if TYPE_CHECKING:
    from idiovox.report.style import Figures

Study = LanguageStudy | PhonemeStudy
FIGURE_FORMATS = ("svg", "pdf", "png")
STUDY_TITLES = {"languages": "Study of long-term spectra", "phonemes": "Study of phonemes"}

_TABLES = {"languages": ("conditions", "bands", "spectra", "pairs"), "phonemes": ("rows", "tokens", "tests")}
_MARKS = {"languages": ('"band_hz"', '"pitch_corrected"'), "phonemes": ('"sources"', '"margin_pct"')}
_PAIR_HEADER = (
    "recording_a recording_b speaker_a speaker_b language_a language_b same_speaker sddd_db r euclidean_db"
)
_TEST_HEADER = "token speaker phone class intra_db nearest_inter_db mean_inter_db rivals identified"


def study_heading(study: Study) -> str:
    return language_heading(study) if isinstance(study, LanguageStudy) else phoneme_heading(study)


def study_tables(study: Study) -> list[Table]:
    return language_tables(study) if isinstance(study, LanguageStudy) else phoneme_tables(study)


def _figures(kind: str) -> Figures:
    from idiovox.report.language_figures import LANGUAGE_FIGURES
    from idiovox.report.phoneme_figures import PHONEME_FIGURES

    return LANGUAGE_FIGURES if kind == "languages" else PHONEME_FIGURES


def claim_study(
    kind: str,
    folder: StrPath,
    *,
    figure_format: str,
    trials: bool,
    inputs: Iterable[object] = (),
    force: bool,
) -> None:
    """Claim the files of a study of ``languages`` or of ``phonemes``."""
    if figure_format not in FIGURE_FORMATS:
        raise InputError(
            f"There is no figure format '{figure_format}'. Choose from {', '.join(FIGURE_FORMATS)}."
        )
    names = [f"{name}.csv" for name in _TABLES[kind][: None if trials else -1]]
    names += [f"{name}.{figure_format}" for name in _figures(kind)]
    claim_folder(folder, names, last="study.json", own=own_text(*_MARKS[kind]), inputs=inputs, force=force)


def write_study(
    study: Study, folder: StrPath, *, figure_format: str = "svg", trials: bool = True, force: bool = False
) -> None:
    """Write the study's files into the folder, which is made if need be.

    Without ``trials``, the one large table is left out: ``pairs.csv`` or ``tests.csv``.
    """
    from idiovox.report.style import write_figures

    kind = "languages" if isinstance(study, LanguageStudy) else "phonemes"
    claim_study(kind, folder, figure_format=figure_format, trials=trials, force=force)
    folder, summary = Path(folder), study.to_dict()
    write_figures(study, _figures(kind), folder, figure_format)
    if isinstance(study, LanguageStudy):
        data = study.spectra
        _write_records(folder / "conditions.csv", summary["conditions"] + summary["classical"])
        _write_records(folder / "bands.csv", summary["bands"])
        header = ["recording", "speaker", "language", *(f"db_{line_hz:g}" for line_hz in data.lines_hz)]
        rows = zip(data.names, data.speakers, data.languages, data.levels_db.round(4), strict=True)
        write_csv(folder / "spectra.csv", header, ([*labels, *levels.tolist()] for *labels, levels in rows))
        if trials:
            write_csv(folder / "pairs.csv", _PAIR_HEADER.split(), _pairs(data))
    else:
        _write_records(folder / "rows.csv", summary["rows"])
        header = ["token", "recording", "speaker", "start", "end", "phone", "class", "past", "next"]
        write_csv(folder / "tokens.csv", header, _tokens(study))
        if trials:
            write_csv(folder / "tests.csv", [*Method._fields, *_TEST_HEADER.split()], _tests(study))
    write_json(summary, folder / "study.json")


def _write_records(path: Path, records: list[dict[str, Any]]) -> None:
    flat = [dict(_flattened(record)) for record in records]
    write_csv(path, list(flat[0]), (list(record.values()) for record in flat))


def _flattened(record: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}_{name}", part) for name, part in value.items())
        elif key == "languages":
            yield from zip(("language_a", "language_b"), value, strict=True)
        elif key.endswith("_interval"):
            yield from zip((f"{key}_low", f"{key}_high"), value or (None, None), strict=True)
        else:
            yield key, value


def _pairs(data: Spectra) -> Iterator[tuple[Any, ...]]:
    labels = list(zip(data.names, data.speakers, data.languages, strict=True))
    blocks = zip(*(pair_blocks(data.levels_db, index=index) for index in INDICES), strict=True)
    for row, ((name, speaker, language), block) in enumerate(zip(labels, blocks, strict=True)):
        for other, values in zip(labels[row + 1 :], np.array(block, float).round(6).T.tolist(), strict=True):
            yield name, other[0], speaker, other[1], language, other[2], int(speaker == other[1]), *values


def _tokens(study: PhonemeStudy) -> Iterator[tuple[Any, ...]]:
    for number, t in enumerate(study.tokens, 1):
        times_s = round(t.phone.start, 6), round(t.phone.end, 6)
        yield number, t.recording, t.speaker, *times_s, t.phone.ipa, t.phone.phone_class, t.past, t.next


def _tests(study: PhonemeStudy) -> Iterator[tuple[Any, ...]]:
    for method, found in study.outcomes.items():
        distances = np.column_stack([found.intra, found.nearest_inter, found.mean_inter]).round(4).tolist()
        counts = np.column_stack([found.rivals, found.intra < found.nearest_inter]).tolist()
        for number, measures, tallies in zip(found.token.tolist(), distances, counts, strict=True):
            t = study.tokens[number]
            yield *method, number + 1, t.speaker, t.phone.ipa, t.phone.phone_class, *measures, *tallies
