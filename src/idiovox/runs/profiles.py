"""Profiles many recordings, each once."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from idiovox.engine.examining import examine
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import pool
from idiovox.engine.weighing import Prepared, Scales, prepared
from idiovox.errors import InputError
from idiovox.recording import Recording
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings


def _profile(system: System, recording: Recording) -> Profile:
    return pool([examine(recording, system).profile()])


def _prepared(system: System, recording: Recording) -> Prepared:
    return prepared(_profile(system, recording), system)


def _key(system: System, recording: Recording) -> str:
    return recording_key(recording) + system.sha256


def profiles_of(
    recordings: Sequence[Recording], system: System, run: Run | None
) -> Iterator[Profile | InputError]:
    """Each recording's checked profile, as a side of its own."""
    work, key = functools.partial(_profile, system), functools.partial(_key, system)
    return map_recordings(work, recordings, run=run, label="Profiling", key=key)


def scales_of(recordings: Sequence[Recording | InputError], system: System, run: Run | None) -> Scales:
    """Recordings, ready to be weighed in any pairs by their positions."""
    scales = Scales(system, len(recordings))
    work, key = functools.partial(_prepared, system), functools.partial(_key, system)
    scales.errors |= {row: item for row, item in enumerate(recordings) if isinstance(item, InputError)}
    readable = {row: item for row, item in enumerate(recordings) if isinstance(item, Recording)}
    results = map_recordings(work, list(readable.values()), run=run, label="Profiling", key=key)
    for (row, recording), found in zip(readable.items(), results, strict=True):
        if isinstance(found, Prepared):  # a cached one has the path at which it was first met
            found = replace(found, prints=(replace(found.prints[0], name=str(recording)),))
        scales[row] = found
    return scales
