"""Ranks a gallery's speakers for one recording, and allows for the size of the search."""

import dataclasses
import itertools
import math
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

import numpy as np

from idiovox.display import Displayed
from idiovox.engine import verbal
from idiovox.engine.examining import examine
from idiovox.engine.explaining import explain, pairing_of, phone_totals
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import pool
from idiovox.engine.scoring import log10_lrs, prepare, uncovered
from idiovox.engine.shared_audio import first_shared
from idiovox.engine.weighing import weigh
from idiovox.errors import InputError
from idiovox.gallery import rows
from idiovox.gallery.database import opened
from idiovox.gallery.excerpt import Origin
from idiovox.gallery.rebuilding import current, stamp_of
from idiovox.recording import RecordingLike, StrPath
from idiovox.runs.parallel import Run
from idiovox.verbs.inspecting import Inspection, inspection_of

TOP = 10
SUPPORTED = 1.0
"""The least log10 of LR / N. With calibrated LRs, at most one search in ten for a stranger reaches it."""
_PHONES = 3
_LEADS = "The top names are leads for a one-to-one examination, not identifications."


@dataclass(frozen=True)
class Candidate:
    """One speaker's place in a search. The figures are None where ``note`` says why.

    Attributes:
        log10_lr: As a one-to-one comparison gives it, within the system's bounds.
        search_log10_lr: Of that LR over the number of speakers searched. None for everybody if the audio is
            enrolled, since the search then has its answer.
        phones: For the top of the ranking, the phones that speak most for this speaker, with their log10 LR.
        same_audio: The name of the speaker's enrolled recording that holds the questioned audio.
    """

    speaker: str
    log10_lr: float | None = None
    unbounded_log10_lr: float | None = None
    search_log10_lr: float | None = None
    phones: tuple[tuple[str, float], ...] = ()
    same_audio: str | None = None
    note: str | None = None

    @property
    def supported(self) -> bool:
        return self.search_log10_lr is not None and self.search_log10_lr >= SUPPORTED

    def to_dict(self) -> dict[str, Any]:
        phones = [{"ipa": ipa, "log10_lr": value} for ipa, value in self.phones]
        return vars(self) | {"phones": phones, "supported": self.supported}


@dataclass(frozen=True, eq=False)
class Identification(Displayed):
    """Every speaker of the gallery: any who hold the questioned audio, then by LR, then any without one.

    Attributes:
        searched: How many speakers were scored.
        highest_log10_lr: The system's bound for this recording.
    """

    ranking: tuple[Candidate, ...]
    searched: int
    highest_log10_lr: float
    questioned: Inspection
    cautions: tuple[str, ...]
    system: System

    @property
    def supported(self) -> tuple[str, ...]:
        return tuple(candidate.speaker for candidate in self.ranking if candidate.supported)

    @property
    def sentence(self) -> str:
        best, among = self.ranking[0], f"{self.searched:,} speaker{'s' * (self.searched > 1)}"
        if best.same_audio:
            return (
                f"This audio is enrolled for {best.speaker} ({best.same_audio}), so it gives no likelihood "
                "ratio for that speaker. Search with another recording."
            )
        if len(self.supported) > 1:
            return f"Of {among}, {len(self.supported)} are supported, so nobody is singled out. {_LEADS}"
        if self.supported:
            return (
                f"The search among {among} supports {best.speaker}: allowing for its size, the speech is about "
                f"{verbal.times(best.search_log10_lr or 0)} times more likely if its speaker is in the gallery "
                "than if not. Confirm it in a one-to-one examination."
            )
        if self.highest_log10_lr - math.log10(self.searched) < SUPPORTED:
            return (
                f"Nobody is supported, and among {among} nobody could be: the system's likelihood ratios stop at "
                f"{verbal.times(self.highest_log10_lr)}, which a search of this size outweighs. {_LEADS}"
            )
        leads = f" {_LEADS}" * ((best.log10_lr or 0) > 0)
        return f"Nobody is supported, allowing for a search among {among}.{leads}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "sentence": self.sentence,
            "supported": list(self.supported),
            "searched": self.searched,
            "population": self.system.population,
            "system": self.system.name,
            "system_sha256": self.system.sha256,
            "questioned": self.questioned.summary(),
            "cautions": list(self.cautions),
            "ranking": [candidate.to_dict() for candidate in self.ranking],
        }

    def __repr__(self) -> str:
        return f"Identification({self.sentence})"


def _ranked(db: Connection, query: Profile, system: System) -> tuple[list[Candidate], list[Candidate]]:
    """The speakers who could be scored, best first, and those who could not."""
    own, scored = prepare(query, system)[None], []
    left_out = db.execute("SELECT name, problem FROM speakers WHERE problem IS NOT NULL").fetchall()
    for names, records in rows.records(db, own.dtype, narrow=query.narrow):
        both = np.broadcast_to(records[:, None], (len(names), 2))  # only this band's column is read
        sides = (both, np.arange(len(names)), own, np.zeros(len(names), int))
        lrs = (column.tolist() for column in log10_lrs(*sides, system))
        for name, lr, unbounded in zip(names, *lrs, strict=True):
            if math.isnan(lr):
                left_out.append((name, str(uncovered(system))))
            else:
                scored.append((name, lr, unbounded))
    scored.sort(key=lambda row: (-row[1], -row[2], row[0]))
    return (
        [Candidate(name, lr, unbounded, lr - math.log10(len(scored))) for name, lr, unbounded in scored],
        [Candidate(name, note=note) for name, note in left_out],
    )


def _twins(leads: dict[str, Profile]) -> list[str]:
    return [
        f"{one} and {other} were enrolled from the same audio. If they are one person, remove one of them."
        for one, other in itertools.combinations(leads, 2)
        if first_shared(leads[one].prints, leads[other].prints)
    ]


def search(
    gallery: StrPath,
    query: Profile,
    found: Inspection,
    system: System,
    *,
    top: int = TOP,
    run: Run | None = None,
) -> Identification:
    """`identify`, for a recording that has been profiled and inspected."""
    origin = Origin(found.recording.name, found.sha256, found.facts.channel, found.spans)
    stamp = stamp_of(system)
    with opened(gallery, "read") as db, current(db, gallery, system, run):
        ranking, left_out = _ranked(db, query, system)
        if left_out and not ranking:
            raise InputError(f"{gallery}: no speaker can be searched. {left_out[0].note}")
        if not ranking:
            raise InputError(f"{gallery}: no speaker is enrolled. Add some with idiovox enroll.")
        held = rows.holder(db, origin)
        copies, leads = {held.speaker: held.name} if held else {}, {}
        # Shared audio looks like one speaker, so it is sought only at the top, and where the LR agrees.
        for place, candidate in enumerate(ranking):
            if place >= max(top, TOP) and not candidate.supported:
                break
            profile = pool(rows.profiles(db, candidate.speaker, stamp))
            alike = (candidate.log10_lr or 0) > 0
            if alike and (shared := first_shared(profile.prints, query.prints)):
                copies.setdefault(candidate.speaker, shared[0].name)
            if not place or (place < TOP and alike):
                leads[candidate.speaker] = profile
            strongest = list(phone_totals(explain(profile, query, system)[1]).items())[:_PHONES]
            ranking[place] = dataclasses.replace(candidate, phones=tuple(p for p in strongest if p[1] > 0))
        best = ranking[0].speaker
        _, pairing = pairing_of(leads[best], query, system)
        cautions = [*query.cautions]
        if best not in copies:
            unmarked = dataclasses.replace(leads[best], prints=())  # shared audio was sought above
            cautions = [*weigh(query, unmarked, system, ("questioned", "best-ranked")).cautions]
        cautions += rows.cautions(db, best)
        unused = db.execute("SELECT problem FROM recordings WHERE problem IS NOT NULL").fetchall()
    cautions += [f"This system cannot use the enrolled {problem}" for (problem,) in unused]
    cautions += [f"{len(left_out):,} of the speakers could not be searched. {c.note}" for c in left_out[:1]]
    same = [
        Candidate(name, same_audio=file, note=f"The same audio as {file}.") for name, file in copies.items()
    ]
    others = [candidate for candidate in (*ranking, *left_out) if candidate.speaker not in copies]
    if same:
        others = [dataclasses.replace(candidate, search_log10_lr=None) for candidate in others]
    return Identification(
        (*same, *others), len(ranking), pairing.bounds[1], found, (*cautions, *_twins(leads)), system
    )


def identify(
    gallery: StrPath,
    audio: RecordingLike,
    *,
    system: SystemLike = None,
    top: int = TOP,
    run: Run | None = None,
) -> Identification:
    """Rank a gallery's speakers for a path, ``(samples, rate_hz)`` or a `Recording`.

    Args:
        top: How many of the first to give their strongest phones; ten at least.
        run: How to rebuild the profiles, if they were made by another system.
    """
    system = load_system(system)
    found = examine(audio, system)
    return search(gallery, pool([found.profile()]), inspection_of(found), system, top=top, run=run)
