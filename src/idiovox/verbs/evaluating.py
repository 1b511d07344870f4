"""`evaluate`: how well any system's scores tell one speaker from two."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from idiovox.errors import InputError
from idiovox.io.tables.keys import KnownTrials, known_trials
from idiovox.io.tables.scores import Column, read_key, read_scores
from idiovox.io.tables.table import column_name
from idiovox.names import folded, numbered
from idiovox.recording import StrPath
from idiovox.stats.bootstrap import DRAWS, MIN_SPEAKERS
from idiovox.stats.calibration import LN10, isotonic_log10_lrs
from idiovox.stats.performance import performance
from idiovox.stats.roc import Costs, eer, roc_curve
from idiovox.stats.uncertainty import FIGURES, LEAST_DRAWS, performance_intervals
from idiovox.verbs.evaluation import RANK_FIGURES, SCALES, EvaluatedSystem, Evaluation, Figures

MOST_VALUES = 100

_Found = tuple[str, str | None, KnownTrials]
"""A name, the SHA-256 of the system if the file gives it, and trials."""


def evaluate(
    scores: StrPath | Sequence[StrPath] | ArrayLike | Mapping[str, ArrayLike],
    key: StrPath | ArrayLike | None = None,
    *,
    by: str | Sequence[object] | None = None,
    column: str | Sequence[str] = (),
    scale: str | None = None,
    speakers: ArrayLike | None = None,
    p_target: float = 0.01,
    cost_miss: float = 1,
    cost_false_alarm: float = 1,
) -> Evaluation:
    """EER, minDCF, Cllr and its minimum, with 95% intervals. A higher score means more alike.

    Args:
        scores: One or more score files; or an array (trials,), or several by name. NaN is no score.
        key: With files, a key, unless they say the truth themselves. With arrays, True for one speaker.
        by: With files a column, and with arrays a value for each trial. Each value gets its own figures.
        column: The files' columns of scores; by default ``log10_lr``, ``score`` or ``llr``.
        scale: ``log10`` or ``ln`` if the scores are log LRs, and ``none`` if not, which leaves out Cllr.
            By default a column with ``log10`` in its name is that, ``llr`` and ``score`` are ``ln``, and other
            columns and arrays are ``none``.
        speakers: With arrays, each trial's two speakers, shape (trials, 2), for the intervals.
        p_target, cost_miss, cost_false_alarm: The application of minDCF.
    """
    if scale not in (None, *SCALES):
        raise InputError(f"There is no scale {scale!r}.", f"Give {{scale}} one of: {', '.join(SCALES)}.")
    if not (0 < p_target < 1 and 0 < cost_miss < math.inf and 0 < cost_false_alarm < math.inf):
        raise InputError(
            "minDCF needs a prior between 0 and 1, and costs above 0.",
            "Check {p-target}, {cost-miss} and {cost-false-alarm}.",
        )
    listed = scores if isinstance(scores, list | tuple) else [scores]
    if paths := [Path(item) for item in listed[:1000] if isinstance(item, str | os.PathLike)]:
        if not isinstance(by, str | None) or not isinstance(key, str | os.PathLike | None):
            raise InputError("With score files, the key is a file and 'by' is a column's name.")
        by = by and column_name(by)
        found = _from_files(paths, key, by, [column] if isinstance(column, str) else column)
    else:
        found, by = _from_arrays(scores, key, by, speakers), None if by is None else "value"
    costs, systems, cautions = Costs(p_target, cost_miss, cost_false_alarm), [], list[str]()
    for source, sha256, trials in found:
        cautions += trials.cautions
        for own in trials.scores:
            name = source if len(trials.scores) == 1 else f"{source} {own}".strip()
            systems.append(_evaluated(name, own, sha256, trials, scale, costs, cautions))
    if len({(system.overall.same, system.overall.different) for system in systems}) > 1:
        cautions.append("The systems were not scored on the same trials, so their figures do not compare.")
    return Evaluation(tuple(systems), costs, by or None, tuple(dict.fromkeys(cautions)))


def _from_files(
    paths: list[Path], key: StrPath | None, by: str | None, columns: Sequence[str]
) -> Iterator[_Found]:
    truth, distinct = read_key(key, by=by) if key else None, len({path.name for path in paths}) == len(paths)
    for path in dict.fromkeys(paths):
        table = read_scores(path, columns=[*dict.fromkeys(map(column_name, columns))], by=by)
        hashes = table.columns.get("system_sha256")
        sha256 = hashes.cells[0] if hashes and len(hashes.cells) == 1 else None
        yield path.name if distinct else str(path), sha256, known_trials(table, truth, by)


def _from_arrays(scores: object, key: object, by: object, speakers: ArrayLike | None) -> Iterator[_Found]:
    named = scores if isinstance(scores, Mapping) else {"scores": scores}
    arrays, same = {str(name): np.asarray(own, float) for name, own in named.items()}, np.asarray(key)
    if same.ndim != 1 or not np.isin(same, (0, 1)).all():
        raise InputError(
            "Scores in arrays need a key: True or 1 for each trial of one speaker, else False or 0."
        )
    shapes = [own.shape for own in arrays.values()] + [np.shape(np.asarray(by))] * (by is not None)
    if (
        not arrays
        or set(shapes) != {same.shape}
        or (speakers is not None and np.shape(speakers) != (len(same), 2))
    ):
        raise InputError(
            f"The key has {len(same):,} trials. Give one score, one value and two speakers for each."
        )
    if any(np.isinf(own).any() for own in arrays.values()):
        raise InputError("A score is infinite. Give a finite number, or NaN for none.")
    numbers = None if speakers is None else np.unique(speakers, return_inverse=True)[1].reshape(-1, 2).T
    cells, places = numbered(map(str, np.asarray(by))) if by is not None else ((), np.zeros(0, int))
    for name, own in arrays.items():
        values = Column(list(cells), places) if cells else None
        yield name, None, KnownTrials({"": own}, same.astype(bool), numbers, values=values)


def _evaluated(
    name: str,
    column: str,
    sha256: str | None,
    trials: KnownTrials,
    scale: str | None,
    costs: Costs,
    cautions: list[str],
) -> EvaluatedSystem:
    scored = ~np.isnan(trials.scores[column])
    scores, same = trials.scores[column][scored], trials.same[scored]
    if same.all() or not same.any():
        kind = "different-speaker" if same.any() else "same-speaker"
        raise InputError(
            f"{name} has no {kind} trial with a score.", "An evaluation needs trials of both kinds."
        )
    assumed, scale = not scale and column == "score", scale or _scale_of(column)
    lrs, speakers = scores / LN10 if scale == "ln" else scores, _speakers(trials)
    speakers = None if speakers is None else speakers[:, scored]

    def figures(rows: np.ndarray | slice, draws: int) -> Figures:
        own = None if speakers is None else speakers[:, rows]
        return _figures(lrs[rows], same[rows], own, costs, calibrated=scale != "none", draws=draws)

    overall, groups = figures(slice(None), DRAWS), {}
    if trials.values:
        cells, places = Column(trials.values.cells, trials.values.places[scored]).merged(folded)
        if len(used := np.unique(places)) > MOST_VALUES:
            raise InputError(
                f"{name} has {len(used):,} values to evaluate by, and the limit is {MOST_VALUES}.",
                "Give {by} a column of conditions.",
            )
        groups = {cells[at]: figures(places == at, LEAST_DRAWS) for at in sorted(used, key=cells.__getitem__)}
    doubts = []
    if not scored.all():
        doubts.append(f"{np.sum(~scored):,} trials have no score and are left out, which may flatter it.")
    if assumed:
        doubts.append(
            "Cllr takes the scores for natural-log LRs. If they are cosines or the like, it means nothing; "
            "the other figures hold for any scale. Say which they are with --scale."
        )
    if speakers is None:
        doubts.append(
            "No speakers are known, so the intervals take the trials for independent, and are too narrow."
        )
    if not any(overall.intervals.values()):
        doubts.append(f"Intervals need {MIN_SPEAKERS} speakers or more.")
    if overall.values["eer_pct"] > 55:
        doubts.append("It does worse than chance. If the scores are distances, negate them.")
    cautions += [f"{name}: {text}" for text in doubts]
    drawn = "trials" if speakers is None else "speakers"
    return EvaluatedSystem(
        name, column or None, sha256, scale, int(np.sum(~scored)), drawn, overall, groups, lrs, same
    )


def _scale_of(column: str) -> str:
    return "log10" if "log10" in column else "ln" if "llr" in column or column == "score" else "none"


def _speakers(trials: KnownTrials) -> np.ndarray | None:
    """As the files name them. Otherwise, recordings that same-speaker trials connect are of one speaker."""
    if trials.speakers is not None or trials.recordings is None:
        return trials.speakers
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, ends = int(trials.recordings.max()) + 1, trials.recordings[:, trials.same]
    links = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    return connected_components(links, directed=False)[1][trials.recordings]


def _figures(
    lrs: np.ndarray,
    same: np.ndarray,
    speakers: np.ndarray | None,
    costs: Costs,
    *,
    calibrated: bool,
    draws: int,
) -> Figures:
    counts = int(same.sum()), int(np.sum(~same))
    if not all(counts):
        return Figures(*counts, {}, {})
    values = vars(performance(lrs, same)) | {
        "min_dcf": roc_curve(lrs[same], lrs[~same]).min_dcf(costs),
        "eer_hull_pct": 100 * eer(*isotonic_log10_lrs(lrs[same], lrs[~same])),
    }
    values = {name: values[name] for name in (*RANK_FIGURES, *FIGURES * calibrated)}
    intervals = performance_intervals(lrs, same, speakers, costs=costs, most_draws=draws)
    return Figures(*counts, values, {name: ends for name, ends in intervals.items() if name in values})
