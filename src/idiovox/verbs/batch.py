"""Scores many pairs, profiling each recording once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import System
from idiovox.engine.weighing import Prepared, Scales, prepared
from idiovox.errors import InputError
from idiovox.io.outputs import claim, own_csv
from idiovox.io.tables.table import write_csv
from idiovox.io.tables.trials import Side, Trials
from idiovox.names import folded
from idiovox.recording import Recording, RecordingLike, StrPath, as_recording
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings
from idiovox.runs.profiles import scales_of

_CHUNK = 20_000
_DIGITS = 5
_NO_OPTIONS = " Those options belong to 'compare'; for 'score', export the speech that you want as a file."
COLUMNS = ("log10_lr", "unbounded_log10_lr", "sddd_db", "r", "cautions", "error")


class _Figures(NamedTuple):
    log10_lr: float | None
    sddd_db: float | None
    r: float | None
    error: str | None


class Score(_Figures):
    """A tuple of ``log10_lr``, ``sddd_db``, ``r`` and ``error``. The figures are None where there is an error."""

    unbounded_log10_lr: float | None = None
    cautions: tuple[str, ...] = ()


def _cautions(scales: Scales, names: Sequence[str], one: int, other: int, flags: int) -> tuple[str, ...]:
    """As in `compare`, two recordings of one name are told apart by their sides."""
    found = scales.cautions(one, other, flags)
    if not found or not names[one] or folded(names[one]) != folded(names[other]):
        return found
    known = len(scales.cautions(one, one, 0)) // 2  # the known side's come first
    return tuple(
        text.replace(f"{names[row]}: ", f"{names[row]} ({side}): ", 1)
        for row, side, texts in ((one, "known", found[:known]), (other, "questioned", found[known:]))
        for text in texts
    )


def _columns(scales: Scales, names: Sequence[str], first: Sequence[int], second: Sequence[int]) -> list[list]:
    """Each of `COLUMNS`, with a value for each pair of rows of ``scales``, whose files have those ``names``."""
    found = scales.weigh(np.array(first, int), np.array(second, int))
    figures = [column.round(_DIGITS).tolist() for column in found[:4]]
    pairs = enumerate(zip(first, second, found.flags.tolist(), strict=True))
    cautions = [() if pair in found.refusals else _cautions(scales, names, *sides) for pair, sides in pairs]
    errors: list[str | None] = [None] * len(first)
    for pair, error in found.refusals.items():
        errors[pair] = str(error)
        for column in figures:
            column[pair] = None
    return [*figures, cautions, errors]


def score(
    pairs: Iterable[tuple[RecordingLike, RecordingLike]], *, system: SystemLike = None, run: Run | None = None
) -> list[Score]:
    """A score for each (known, questioned), in order. A bad recording fills its pairs' ``error``."""
    places: dict[object, int] = {}
    recordings, rows = list[Recording](), []
    for audio in list(chain.from_iterable(pairs)):
        key = (id(audio[0]), audio[1]) if isinstance(audio, tuple) else audio
        if key not in places:
            places[key] = len(recordings)
            recordings.append(as_recording(audio))
        rows.append(places[key])
    scales, names = scales_of(recordings, load_system(system), run), [one.name for one in recordings]
    scores, columns = [], _columns(scales, names, rows[::2], rows[1::2])
    for log10_lr, unbounded, sddd_db, r, cautions, error in zip(*columns, strict=True):
        scores.append(found := Score(log10_lr, sddd_db, r, error))
        found.unbounded_log10_lr, found.cautions = unbounded, cautions
    return scores


def _scales(sides: list[Side], system: System, run: Run | None) -> Scales:
    """A side of several recordings is pooled as `compare` pools it, and the list vouches for it."""
    pooled = {row: side for row, side in enumerate(sides) if isinstance(side, tuple) and len(side) > 1}
    later = InputError("The side has not been pooled.")
    alone = [
        later if row in pooled else s if isinstance(s, InputError) else s[0] for row, s in enumerate(sides)
    ]
    scales = scales_of(alone, system, run)
    work, key = partial(_pooled, system), partial(_pooled_key, system)
    results = map_recordings(work, list(pooled.values()), run=run, label="Pooling", key=key) if pooled else ()
    for row, found in zip(pooled, results, strict=True):
        del scales.errors[row]
        scales[row] = found
    return scales


def _pooled(system: System, recordings: tuple[Recording, ...]) -> Prepared:
    from idiovox.verbs.comparing import measure_recording, one_person_side

    parts = [measure_recording(recording, system) for recording in recordings]
    return prepared(one_person_side(parts, system, vouched=True).profile, system)


def _pooled_key(system: System, recordings: tuple[Recording, ...]) -> str:
    return "".join(map(recording_key, recordings)) + system.sha256


def score_file(
    trials: StrPath,
    output: StrPath,
    *,
    system: SystemLike = None,
    run: Run | None = None,
    force: bool = False,
) -> tuple[int, int]:
    """Write a trial list's rows with their scores as CSV, in bounded memory. Returns (rows, rows with errors).

    Args:
        force: Replace a file at ``output`` that is not an earlier table of scores with these columns.
    """
    table = Trials(trials)
    sides = table.recordings()
    # Scores from an earlier run are replaced, so that no column stands twice.
    added = (*COLUMNS, "scored_by")
    kept = [column for column, name in enumerate(table.header) if name.strip().lower() not in added]
    header = [*(table.header[column] for column in kept), *added]
    claim(output, inputs=[*table.files, system, *sides.values()], force=force, own=own_csv(header))
    places = {side: place for place, side in enumerate(dict.fromkeys(sides.values()))}
    place_of = {key: places[side] for key, side in sides.items()}
    system = load_system(system)
    scales, scored_by = _scales(list(places), system, run), system.name
    names = [side[0].name if isinstance(side, tuple) and len(side) == 1 else "" for side in places]
    for error in scales.errors.values():
        error.remedy += _NO_OPTIONS * ("{" in error.remedy)
    counts = [0, 0]

    def rows() -> Iterator[Sequence[object]]:
        stream = iter(table)
        while chunk := list(islice(stream, _CHUNK)):
            found = _columns(scales, names, *([place_of[key] for key in keys] for keys in table.keys(chunk)))
            found[-2] = list(map(" ".join, found[-2]))
            if len(kept) < len(table.header):
                chunk = [[row[column] for column in kept] for row in chunk]
            counts[0] += len(chunk)
            counts[1] += len(chunk) - found[-1].count(None)
            yield from ([*row, *cells, scored_by] for row, *cells in zip(chunk, *found, strict=True))

    write_csv(output, header, rows())
    return counts[0], counts[1]
