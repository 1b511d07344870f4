"""Compares two sides: the likelihood ratio and its reasons."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import pooled
from idiovox.cues.ltas import LtasCue
from idiovox.cues.pieces import MOST_PIECES, PiecedCue, joined_pieces
from idiovox.cues.segments import measure_segments, phone_figures
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.quality import NARROW_HZ
from idiovox.engine.consistency import disagreement
from idiovox.engine.examining import examine
from idiovox.engine.explaining import explain, pairing_of
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import System
from idiovox.engine.profiling import pool
from idiovox.engine.resampling import sound_terms
from idiovox.engine.shared_audio import refuse_repeats
from idiovox.engine.weighing import weigh
from idiovox.errors import InputError
from idiovox.names import folded
from idiovox.recording import Recording, RecordingLike, as_recording
from idiovox.verbs.comparison import Comparison, Side
from idiovox.verbs.inspecting import inspection_of

SideLike = RecordingLike | Sequence[RecordingLike]


def side_recordings(side: SideLike) -> list[Recording]:
    is_one = not isinstance(side, list | tuple) or (
        len(side) == 2 and isinstance(side[1], int | float | np.number)
    )
    several: Any = [side] if is_one else side
    return [as_recording(audio) for audio in several]


def role(side: str, number: int, count: int) -> str:
    """A recording's place in a comparison, as ``known`` or, among several, ``known 2``."""
    return f"{side} {number}" if count > 1 else side


def measure_recording(recording: Recording, system: System, *, narrowed: bool = False) -> Side:
    """One recording with every cue, also those without weight. It is a side once `pooled_side` has passed it.

    ``narrowed`` measures it again in the telephone band, without another search for voices.
    """
    found = examine(recording, system, most_hz=NARROW_HZ if narrowed else RATE_HZ / 2)
    found = replace(found, search_voices=not narrowed, most_pieces=MOST_PIECES)
    profile = found.profile(cue for cue in CUES if cue != "neural" or cue in system.cues)
    pieces = {name: cue.pieces(found) for name in system.cues if isinstance(cue := CUES[name], PiecedCue)}
    f0_hz = found.f0_hz[~np.isnan(found.f0_hz)]
    return Side((inspection_of(found),), profile, f0_hz, pieces, measure_segments(found))


def pooled_side(parts: Sequence[Side], system: System) -> Side:
    """One speaker's recordings as one side. If any is narrowband, the others are measured again in its band."""
    refuse_repeats([one for part in parts for one in part.profile.prints])
    if any(part.profile.narrow for part in parts):
        parts = [part if part.profile.narrow else _narrowed(part, system) for part in parts]
    profile = pool([part.profile for part in parts])
    if len(parts) == 1:
        return parts[0]
    return Side(
        tuple(found for part in parts for found in part.recordings),
        profile,
        np.concatenate([part.f0_hz for part in parts]),
        {cue: joined_pieces([part.pieces[cue] for part in parts]) for cue in parts[0].pieces},
        pooled([part.segments for part in parts]),
    )


def _narrowed(part: Side, system: System) -> Side:
    """One recording in the telephone band, with the phones that are heard there, and its own name and quality."""
    (found,), own = part.recordings, part.profile
    again = measure_recording(found.recording, system, narrowed=True)
    return replace(
        again,
        recordings=(replace(found, phones=again.recordings[0].phones),),
        profile=again.profile.called(own.prints[0].name, own.cautions),
    )


def compare_sides(known: Side, questioned: Side, system: System) -> Comparison:
    a, b = known.profile, questioned.profile
    weight, (name, pairing) = weigh(a, b, system), pairing_of(a, b, system)
    _, contributions, by_pieces = explain(a, b, system, (known.pieces, questioned.pieces))
    both = {cue: (a.measurements[cue], b.measurements[cue]) for cue in a.measurements}
    return Comparison(
        weight.log10_lr,
        weight.unbounded_log10_lr,
        weight.unbounded_log10_lr - sum(term.log10_lr for term in contributions),
        contributions,
        *sound_terms(by_pieces, (known.token_counts, questioned.token_counts)),
        phone_figures((known.segments, questioned.segments), system.norms, (a.bandwidth_hz, b.bandwidth_hz)),
        LtasCue().compared(both["ltas"], pairing.models["ltas"]),
        weight.cautions,
        tuple(figure for cue, measurements in both.items() for figure in CUES[cue].describe(measurements)),
        name,
        known,
        questioned,
        system,
    )


def compare(
    known: SideLike, questioned: SideLike, *, system: SystemLike = None, one_person: bool = False
) -> Comparison:
    """How much likelier the speech is from one speaker than from two of the system's population, and why.

    Args:
        known, questioned: A path, ``(samples, rate_hz)`` or a `Recording`, or a list of them from one speaker.
        system: A system or its file; the default one if None.
        one_person: Vouch that each side's recordings are of one person, even if they seem not to be.

    Raises:
        InputError: A side cannot be used, its recordings disagree, or the sides share audio. If the error is
            about one recording, its ``place`` says which.
    """
    system, sides = load_system(system), []
    given = {"known": side_recordings(known), "questioned": side_recordings(questioned)}
    names = Counter(folded(recording.name) for recordings in given.values() for recording in recordings)
    for side, recordings in given.items():
        if not recordings:
            raise InputError(f"The {side} side has no recording.", "Give one or more.")
        parts = []
        for number, recording in enumerate(recordings, 1):
            try:
                part = measure_recording(recording, system)
            except InputError as error:
                error.place = side, number
                raise
            shared_name = names[folded(recording.name)] > 1
            parts.append(_marked(part, role(side, number, len(recordings))) if shared_name else part)
        sides.append(one_person_side(parts, system, vouched=one_person))
    return compare_sides(sides[0], sides[1], system)


def _marked(part: Side, mark: str) -> Side:
    """Cautions and refusals will tell this recording from others of its name."""
    name, profile = part.recordings[0].recording.name, part.profile
    cautions = tuple(text.replace(name, f"{name} ({mark})", 1) for text in profile.cautions)
    return replace(part, profile=profile.called(f"{profile.prints[0].name} ({mark})", cautions))


def one_person_side(parts: Sequence[Side], system: System, *, vouched: bool) -> Side:
    """`pooled_side`, refused if the recordings seem to be different people, or with a caution if ``vouched``."""
    side = pooled_side(parts, system)
    if not (error := disagreement([part.profile for part in parts], system)):
        return side
    if not vouched:
        raise error
    cautions = (*side.profile.cautions, f"{error.cause} The user vouched that they are one person.")
    return replace(side, profile=replace(side.profile, cautions=cautions), vouched=True)
