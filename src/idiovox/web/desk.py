"""All that the server holds: one open case, its sounds, and its last result."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from idiovox.casework.bench import Bench
from idiovox.casework.model import Case
from idiovox.casework.seals import fault, sealed
from idiovox.casework.working import work_case
from idiovox.engine.file import SystemLike, load_system
from idiovox.errors import ChannelNeededError, InputError
from idiovox.io.audio.reader import open_sound
from idiovox.io.outputs import claim
from idiovox.phones.labelled import read_phones
from idiovox.recording import Recording, StrPath
from idiovox.runs.parallel import Run
from idiovox.web import views, wording
from idiovox.web.edits import exhibit_of
from idiovox.web.open_case import OpenCase
from idiovox.web.results import Worked
from idiovox.web.sounds import Sounds
from idiovox.web.uploads import Uploads


class Desk:
    """``folder`` is private and temporary. A case that has not been saved lies there, with its exhibits."""

    def __init__(self, folder: Path, case: StrPath | None, system: SystemLike) -> None:
        self.folder, self._drafts = folder, folder / "draft"
        self.uploads, self.sounds = Uploads(folder / "uploads"), Sounds(folder / "sounds")
        named = isinstance(system, str | os.PathLike) and str(system) != "default"
        self._blank = Case(system=Path(str(system)).absolute() if named else None)
        self._system = None if system is None else load_system(system)
        self._editing, self._working = threading.RLock(), threading.Lock()
        self._open(Path(case) if case else None)

    def _open(self, path: Path | None) -> None:
        if path and not path.exists():
            claim(path)
        self.open = OpenCase(path or self._drafts / "case.toml", self._blank)
        self.bench = Bench()
        self.worked: Worked | None = None

    @property
    def saved(self) -> bool:
        return not self.open.path.is_relative_to(self._drafts)

    @property
    def case(self) -> Case:
        with self._editing:
            return self.open.case

    @contextmanager
    def editing(self, revision: str) -> Iterator[OpenCase]:
        """For one change to the case, as the page last saw it."""
        with self._editing:
            if revision != self.open.revision:
                raise InputError(
                    "The case was changed in another tab or program, and the page now shows that.",
                    "Make your change again.",
                )
            yield self.open

    def save_as(self, typed: str) -> None:
        path = Path(os.path.expanduser(typed.strip().strip('"')))  # noqa: PTH111 - leaves an unknown ~user alone
        if self.saved or path.suffix.lower() != ".toml" or "\0" in typed:
            cause = "The case is saved already." if self.saved else f"{typed!r} is no name for a case file."
            raise InputError(cause, "" if self.saved else "End it in .toml.")
        self.open = self.open.saved_as(path)
        shutil.rmtree(self._drafts, ignore_errors=True)

    def seal(self) -> None:
        self.open.change(sealed(self.case, self._system))

    def close(self) -> None:
        """Begin a new case. One that was not saved is deleted."""
        shutil.rmtree(self._drafts, ignore_errors=True)
        self.sounds.clear()
        self._open(None)

    def state(self) -> dict[str, Any]:
        with self._editing:
            case = self.case
            return views.case_view(case, self.message) | {
                "revision": self.open.revision,
                "steps": self.open.steps,
                "file": str(self.open.path) if self.saved else None,
                "suggested_file": str(Path("case.toml").absolute()),
                "result": self.worked.key if self.worked and self.worked.stamp == _stamp(case) else None,
            }

    def sound(self, key: str) -> dict[str, Any]:
        """An exhibit's waveform; or ``ask``, if its channel must be chosen."""
        exhibit = exhibit_of(self.case, key)
        if found := fault(replace(exhibit, turns=None, labels=None)):
            raise InputError(found, "Restore the file, or remove the exhibit.", subject=exhibit.name)
        recording = Recording(exhibit.path, channel=exhibit.channel)
        try:
            sound = self.sounds.add(recording)
        except ChannelNeededError as error:
            return {"ask": self.message(error), "channels": open_sound(recording).channels}
        return self.sounds[sound].to_dict() | {"key": sound}

    def inspection(self, key: str, sound: str) -> dict[str, Any]:
        """What is found in the whole channel, with the phones of the exhibit's label file if it has one."""
        case = self.case
        exhibit, facts = exhibit_of(case, key), self.sounds[sound].facts
        found = self.sounds.inspection(sound, exhibit.path, self._system or load_system(case.system))
        if not exhibit.labels:
            return found
        phones, cautions = read_phones(exhibit.recording, duration_s=facts.duration_s, rate_hz=facts.rate_hz)
        return found | {"phones": [p.to_dict() for p in phones], "cautions": [*found["cautions"], *cautions]}

    def work(self, on_step: Callable[[str], object]) -> None:
        with self._working:
            case = self.case
            stamp = _stamp(case)
            result = work_case(case, system=self._system, bench=self.bench, run=Run(jobs=1), on_step=on_step)
            self.worked = Worked(result, stamp, self.message)

    @contextmanager
    def result(self, key: str) -> Iterator[Worked]:
        with self._working:
            if not self.worked or self.worked.key != key:
                raise InputError("The case has been worked again.", "Reload the page.")
            yield self.worked

    def message(self, error: Exception) -> str:
        """An error in the page's terms."""
        return wording.message(error, self.folder)


def _stamp(case: Case) -> object:
    """Changes when the case or any file of an exhibit does."""
    files = [file for exhibit in case.exhibits for file in exhibit.files.values()]
    return case, [views.file_stamp(file) for file in files]
