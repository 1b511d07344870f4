"""The experiment of Harmegnies, Landercy and Bruyninckx: does the LTAS survive a change of language?

Another column can take the language's place (style, channel, year); the results still say "languages".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from idiovox.dsp.ltas import LINES_HZ, band_lines
from idiovox.errors import InputError
from idiovox.io.tables.corpus import CorpusLike, as_corpus
from idiovox.names import listed, numbered
from idiovox.recording import Entry
from idiovox.runs.parallel import Run
from idiovox.stats.bootstrap import MIN_SPEAKERS
from idiovox.studies.bands import measure_bands
from idiovox.studies.conditions import Condition, Lead, measure_condition
from idiovox.studies.language_results import LanguageStudy, Spectra
from idiovox.studies.long_term import measure_long_term
from idiovox.studies.measuring import need_two_speakers, results_of, shared_top_hz
from idiovox.verbs.listing import entry_name

MAX_RECORDINGS = 30_000
MAX_LANGUAGES = 200

_MIN_LINES = 8
_NO_LANGUAGE = "all"


def study_languages(
    corpus: CorpusLike,
    *,
    by: str = "language",
    band_hz: tuple[float, float] | None = None,
    speech_only: bool = False,
    pitch_corrected: bool = False,
    run: Run | None = None,
) -> LanguageStudy:
    """Compare the LTAS of every pair of recordings, within and across languages.

    Args:
        corpus: A manifest, a folder or entries.
        by: The column that plays the part of the language. Its values match in any case.
        band_hz: The band to compare. By default, as much of 0 to 5 kHz as every recording holds.
        speech_only: Leave out the pauses, which the paper keeps.
        pitch_corrected: Take the envelope of voiced speech, without the ripple of its harmonics.
    """
    by, cautions = by.strip().lower(), list[str]()
    labels = _labels(as_corpus(corpus), by, cautions)
    _lines(band_hz or (0, np.inf))
    _check_design([entry.speaker for entry in labels], list(labels.values()), by)
    measure = partial(measure_long_term, speech_only=speech_only, pitch_corrected=pitch_corrected)
    found = dict(results_of(measure, list(labels), cautions, run=run, label="Spectra"))
    low_hz, high_hz = band_hz or (0, np.inf)
    high_hz = shared_top_hz(found, min(high_hz, LINES_HZ[-1]), cautions)
    study = study_spectra(
        [result.levels_db for result in found.values()],
        [entry.speaker for entry in found],
        [labels[entry] for entry in found],
        names=[entry_name(entry) for entry in found],
        band_hz=(low_hz, high_hz),
        by=by,
    )
    return replace(
        study, cautions=(*cautions, *study.cautions), speech_only=speech_only, pitch_corrected=pitch_corrected
    )


def study_spectra(
    spectra: ArrayLike,
    speakers: Sequence[str],
    languages: Sequence[str],
    *,
    names: Sequence[str] | None = None,
    band_hz: tuple[float, float] = (0, np.inf),
    by: str = "language",
) -> LanguageStudy:
    """The same study on spectra already measured: (recordings, 400) in dB, with one label per row."""
    levels_db, lines = np.asarray(spectra, float), _lines(band_hz)
    if levels_db.shape != (len(speakers), len(LINES_HZ)) or len(languages) != len(speakers):
        raise InputError(f"Give 400 lines, a speaker and a {by} for each spectrum, not {levels_db.shape}.")
    levels_db = levels_db[:, lines]
    if not np.isfinite(levels_db).all() or not np.ptp(levels_db, axis=1).all():
        raise InputError(
            "A spectrum is flat or lacks lines in this band. Choose a band that all of them hold."
        )
    names = names or [str(row + 1) for row in range(len(levels_db))]
    data = Spectra(
        tuple(names), tuple(map(str, speakers)), tuple(map(str, languages)), LINES_HZ[lines], levels_db
    )
    _check_design(data.speakers, data.languages, by)
    (_, speaker), (tongues, tongue) = numbered(data.speakers), numbered(data.languages)
    rows = {name: np.flatnonzero(tongue == number) for number, name in enumerate(tongues)}
    conditions, leads, empty = list[Condition](), list[Lead](), list[str]()
    for a, b in [*zip(tongues, tongues, strict=True), *combinations(tongues, 2)]:
        sides = [rows[a]] if a == b else [rows[a], rows[b]]
        if found := measure_condition((a, b), [levels_db[s] for s in sides], [speaker[s] for s in sides]):
            conditions += found[0]
            leads.append(found[1])
        else:
            empty.append(f"{a}/{b}")
    if not conditions:
        raise InputError(f"No {by} has both intra- and inter-speaker pairs. Record a second speaker in one.")
    return LanguageStudy(
        tuple(condition for condition in conditions if condition.index != "euclidean"),
        tuple(condition for condition in conditions if condition.index == "euclidean"),
        tuple(leads),
        measure_bands(levels_db, data.lines_hz, speaker, tongue),
        data,
        _cautions(data, leads, empty, by),
        by,
    )


def _lines(band_hz: tuple[float, float]) -> slice:
    lines = band_lines(*band_hz)
    if not band_hz[0] < band_hz[1] or lines.stop - lines.start < _MIN_LINES:
        raise InputError(
            f"The band {band_hz[0]:g} to {band_hz[1]:g} Hz is too narrow. "
            "Choose 100 Hz or more that the recordings hold, below 5000 Hz and with the lower edge first."
        )
    return lines


def _labels(entries: list[Entry], by: str, cautions: list[str]) -> dict[Entry, str]:
    """Each entry's value in the column, as it was first spelt; entries without one are left out."""
    cells = {entry: entry.cell(by).strip() for entry in entries}
    if not any(cells.values()):
        if by == "language":
            return dict.fromkeys(entries, _NO_LANGUAGE)
        columns = sorted(
            {name for e in entries for name, cell in e.columns.items() if cell} - {"path", "speaker"}
        )
        raise InputError(
            f"The corpus has no column '{by}' with values. Add one to its manifest"
            + (f", or choose from: {', '.join(columns)}." if columns else ".")
        )
    if blank := [str(entry.recording) for entry, cell in cells.items() if not cell]:
        cautions.append(f"Left out for having no {by}: {listed(blank)}.")
    spellings: dict[str, str] = {}
    return {e: spellings.setdefault(cell.casefold(), cell) for e, cell in cells.items() if cell}


def _check_design(speakers: Sequence[str], languages: Sequence[str], by: str) -> None:
    need_two_speakers(speakers)
    count = len(set(languages))
    if len(speakers) > MAX_RECORDINGS or count > MAX_LANGUAGES:
        raise InputError(
            f"The corpus has {len(speakers):,} recordings and {count:,} values of '{by}'. "
            f"A study takes up to {MAX_RECORDINGS:,} and {MAX_LANGUAGES}: choose a part of it."
        )
    if count > 1 and len(set(zip(speakers, languages, strict=True))) == len(set(speakers)):
        raise InputError(
            f"No speaker is recorded in more than one {by} ({listed(numbered(languages)[0])}), so its effect "
            f"cannot be told from the speaker's. Add a speaker in a second {by}, or study each {by} alone."
        )
    if len(set(speakers)) == len(speakers):
        raise InputError("No speaker has two recordings, so there is no intra-speaker pair. Add second ones.")


def _cautions(data: Spectra, leads: list[Lead], empty: list[str], by: str) -> tuple[str, ...]:
    cautions = []
    if len(set(data.languages)) == 1:
        cautions.append(
            f"No speaker is recorded in a second {by}, so nothing is compared across two. "
            f"That needs a '{by}' column with two values for one speaker."
        )
    if empty:
        cautions.append(f"Not measured, for lack of intra- or inter-speaker pairs: {listed(empty)}.")
    if thin := ["/".join(lead.languages) for lead in leads if lead.interval is None]:
        cautions.append(f"Fewer than {MIN_SPEAKERS} repeated speakers, so no intervals: {listed(thin)}.")
    copies = Counter(row.tobytes() for row in data.levels_db)
    if twins := [
        name for name, row in zip(data.names, data.levels_db, strict=True) if copies[row.tobytes()] > 1
    ]:
        cautions.append(
            f"The same audio is in the corpus twice, which flatters the indices: {listed(twins)}."
        )
    return tuple(cautions)
