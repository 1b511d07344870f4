"""Measures a case's exhibits, and remembers them from one run to the next."""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from idiovox.casework.model import Exhibit
from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings
from idiovox.verbs.comparing import Side, measure_recording

OnStep = Callable[[str], object]


class Bench:
    """Keeps in memory what the last two runs of `work_case` needed, so that the next does only what is new."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}
        self._needed: tuple[set[Hashable], set[Hashable]] = (set(), set())

    def start_run(self) -> None:
        self._kept = {key: self._kept[key] for key in self._kept.keys() & set.union(*self._needed)}
        self._needed = (self._needed[1], set())

    def kept[Kept](self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        self._needed[1].add(key)
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def measured(
        self, exhibits: Sequence[Exhibit], system: System, run: Run | None, on_step: OnStep
    ) -> tuple[dict[str, Side], dict[str, InputError]]:
        """By name: the exhibits that can be compared, and the refusals of the others."""
        keys = [(system.sha256, exhibit.path, recording_key(exhibit.recording)) for exhibit in exhibits]
        new = {
            key: exhibit.recording
            for key, exhibit in zip(keys, exhibits, strict=True)
            if key not in self._kept
        }
        work = functools.partial(measure_recording, system=system)
        results = map_recordings(work, list(new.values()), run=run, label="Measuring exhibits")
        parts, refusals = {}, {}
        for key, exhibit in zip(keys, exhibits, strict=True):
            if key not in self._kept:
                on_step(f"Measuring {exhibit.name}")
            found = self.kept(key, lambda: next(results))
            if isinstance(found, InputError):
                refusals[exhibit.name] = found
            else:
                parts[exhibit.name] = _named(found, exhibit)
        next(results, None)  # lets the workers and the progress bar end
        return parts, refusals


def _named(part: Side, exhibit: Exhibit) -> Side:
    """Its cautions and refusals will call it by the exhibit's name."""
    cautions = tuple(
        f"{exhibit.name}: {exhibit.without_folders(text)}" for text in part.recordings[0].cautions
    )
    return replace(part, profile=part.profile.called(exhibit.name, cautions))
