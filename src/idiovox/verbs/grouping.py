"""`group`: which unlabelled recordings are probably of one person."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from idiovox.display import Displayed
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import System
from idiovox.engine.weighing import Scales
from idiovox.errors import InputError, SharedAudioError
from idiovox.names import naming
from idiovox.recording import Entry
from idiovox.runs.parallel import Run
from idiovox.runs.profiles import scales_of
from idiovox.stats.linkage import average_linkage
from idiovox.verbs.listing import (
    RecordingsLike,
    as_entries,
    entry_name,
    entry_path,
    selected,
    without_shared_folder,
)

_WIDE_THRESHOLD, _NARROW_THRESHOLD = 0.25, 0.75
"""The mean log10 LR at which two groups are joined. ``python -m benchmarks.grouping train`` chose them."""
MOST_RECORDINGS = 10_000
LEADS_ONLY = (
    "Groups are leads, and not evidence. Among many recordings some strangers sound alike by chance, "
    "so listen to a pair and compare it before you rely on it."
)

_PAIRS_AT_ONCE = 500_000
_LINKS_TRIED = 20


@dataclass(frozen=True)
class Link:
    """Two recordings, by their places in `Grouping.recordings`, with their LR and its cautions."""

    first: int
    second: int
    log10_lr: float
    cautions: tuple[str, ...]


@dataclass(frozen=True)
class Member:
    """A recording. ``name`` is without the folder that all of them share. A refused one has no group."""

    path: str
    name: str
    group: int | None
    mean_log10_lr: float | None
    refusal: str | None


@dataclass(frozen=True)
class Group:
    """``weakest_link`` is the pair of members with the lowest LR; None for one recording, or copies of it."""

    group: int
    members: tuple[int, ...]
    weakest_link: Link | None


@dataclass(frozen=True, eq=False)
class Grouping(Displayed):
    """Groups are numbered from 1, the largest first.

    Attributes:
        log10_lrs: (recordings, recordings); NaN on the diagonal and where there is no LR.
        order: The recordings that were not refused, with like ones together, as the heat map has them.
    """

    recordings: tuple[Member, ...]
    groups: tuple[Group, ...]
    threshold_log10_lr: float
    system: System
    cautions: tuple[str, ...]
    log10_lrs: np.ndarray = field(repr=False)
    order: np.ndarray = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        paths = [member.path for member in self.recordings]
        groups = [
            {
                "group": own.group,
                "paths": [paths[row] for row in own.members],
                "weakest_link": (link := own.weakest_link)
                and asdict(link) | {"first": paths[link.first], "second": paths[link.second]},
            }
            for own in self.groups
        ]
        return {
            "threshold_log10_lr": self.threshold_log10_lr,
            "system": self.system.name,
            "system_sha256": self.system.sha256,
            "recordings": [asdict(member) for member in self.recordings],
            "groups": groups,
            "cautions": list(self.cautions),
        }


def group(
    recordings: RecordingsLike,
    *,
    threshold: float | None = None,
    system: SystemLike = None,
    channel: int | None = None,
    one_voice: bool = False,
    run: Run | None = None,
) -> Grouping:
    """Sort recordings by voice. The groups are leads, and not evidence.

    Args:
        recordings: A folder of audio, a manifest, or a list of paths, `Recording` objects or (samples, rate_hz).
        threshold: Two groups are joined while the mean log10 LR between their members is at least this.
            By default it is 0.25, or 0.75 if there is telephone speech.
        channel: For the recordings that name none.
        one_voice: Vouch that one person speaks in each recording.
    """
    if not math.isfinite(threshold or 0):
        raise InputError(f"The threshold is {threshold}.", "Give {threshold} a log10 LR, such as 1.")
    system, entries = load_system(system), as_entries(recordings, by_layout=False)
    if not 2 <= len(entries) <= MOST_RECORDINGS:
        raise InputError(
            f"Grouping takes 2 to {MOST_RECORDINGS:,} recordings, and was given {len(entries):,}.",
            "Give a folder that has so many.",
        )
    scales = scales_of(selected(entries, channel=channel, one_voice=one_voice), system, run)
    return group_profiled(scales, entries, system, threshold)


def group_profiled(
    scales: Scales, entries: Sequence[Entry], system: System, threshold: float | None
) -> Grouping:
    """`group`, once the recordings are on the scales."""
    refusals = {row: naming(entries[row].recording, error) for row, error in sorted(scales.errors.items())}
    usable = np.setdiff1d(np.arange(len(entries)), list(refusals))
    if not len(usable):
        raise InputError(f"None of the recordings can be used. The first: {refusals[0]}")
    if threshold is None:
        threshold = _NARROW_THRESHOLD if scales.has_narrow else _WIDE_THRESHOLD
    lrs, nearest = _all_pairs(scales, usable, len(entries))
    numbers, order = average_linkage(lrs[np.ix_(usable, usable)], threshold)
    names, groups = without_shared_folder([entry_name(entry) for entry in entries]), []
    places: dict[int, tuple[int | None, float | None]] = dict.fromkeys(refusals, (None, None))
    for number in range(numbers.max() + 1):
        rows = usable[numbers == number]
        within = lrs[np.ix_(rows, rows)]
        groups.append(Group(number + 1, tuple(rows.tolist()), _weakest_link(scales, rows, within)))
        for row, own in zip(rows.tolist(), within, strict=True):
            known = own[~np.isnan(own)]
            places[row] = number + 1, round(float(known.mean()), 5) if len(known) else None
    members = tuple(
        Member(
            entry_path(entry) if entry.speaker else str(entry.recording.path or name),
            name,
            *places[row],
            refusals.get(row),
        )
        for row, (entry, name) in enumerate(zip(entries, names, strict=True))
    )
    highest = min(pairing.bounds[1] for pairing in system.pairings.values())
    lacking = (int(np.isnan(lrs).sum()) - len(lrs) ** 2 + len(usable) * (len(usable) - 1)) // 2
    cautions = [LEADS_ONLY]
    if threshold > highest:
        cautions.append(f"The system holds some log10 LRs at {highest:.2f}, below the threshold. Lower it.")
    if lacking:
        cautions.append(f"{lacking:,} pairs have no LR: the system is not calibrated for their bandwidths.")
    cautions += [*_copies(scales, nearest), *(f"Left out: {refusal}" for refusal in refusals.values())]
    return Grouping(members, tuple(groups), threshold, system, tuple(cautions), lrs, usable[order])


def _all_pairs(scales: Scales, usable: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The table of log10 LRs, and (2, n) each recording with the later one that it is most like."""
    table, nearest = np.full((count, count), np.nan, np.float32), [np.zeros((2, 0), int)]
    step = max(1, _PAIRS_AT_ONCE // len(usable))
    for start in range(0, len(usable) - 1, step):
        block = usable[start : start + step]
        above, later = np.nonzero(block[:, None] < usable)
        first, second = block[above], usable[later]
        found = scales.log10_lrs(first, second)
        table[first, second] = table[second, first] = found.bounded
        likeness = np.zeros((len(block), len(usable)))
        likeness[above, later] = np.nan_to_num(found.unbounded)
        nearest.append(np.array([block, usable[likeness.argmax(axis=1)]])[:, likeness.max(axis=1) > 0])
    return table, np.hstack(nearest)


def _copies(scales: Scales, nearest: np.ndarray) -> list[str]:
    """A search of every pair for shared audio would take longer than all the rest."""
    refusals = scales.weigh(*nearest, thorough=True).refusals.values()
    return [error.finding for error in refusals if isinstance(error, SharedAudioError)]


def _weakest_link(scales: Scales, rows: np.ndarray, within: np.ndarray) -> Link | None:
    """A pair that shares audio has no LR, so it is passed over."""
    first, second = np.triu_indices(len(rows), 1)
    for pair in np.argsort(within[first, second], kind="stable")[:_LINKS_TRIED]:
        one, other = int(rows[first[pair]]), int(rows[second[pair]])
        found = scales.weigh(np.array([one]), np.array([other]), thorough=True)
        if not found.refusals:
            cautions = scales.cautions(one, other, found.flags[0], ("first", "second"))
            return Link(one, other, round(float(found.log10_lr[0]), 5), cautions)
    return None
