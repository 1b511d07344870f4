"""The case that the page edits. Its file is the only truth: each change is saved before the page is told of it."""

import filecmp
import hashlib
import itertools
import shutil
from dataclasses import replace
from pathlib import Path

from idiovox.casework.model import Case, Exhibit
from idiovox.casework.reading import read_case
from idiovox.casework.saving import save_case
from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim

EXHIBITS_FOLDER = "exhibits"
_MOST_STEPS = 1000


class OpenCase:
    """A case file, and its earlier states for undo. ``blank`` stands for a file that does not exist yet."""

    def __init__(self, path: Path, blank: Case) -> None:
        self.path, self._blank = path.absolute(), blank
        self._past: list[Case] = []
        self._undone: list[Case] = []
        self._current = self._read()

    def _read(self) -> Case:
        return read_case(self.path) if self.path.exists() else self._blank

    @property
    def case(self) -> Case:
        """As the file now has it. An edit in another program counts as a step."""
        if (found := self._read()).text != self._current.text:
            self._step(found)
        return self._current

    @property
    def revision(self) -> str:
        return hashlib.sha256(self.case.text.encode()).hexdigest()

    @property
    def steps(self) -> dict[str, bool]:
        return {"undo": bool(self._past), "redo": bool(self._undone)}

    def _step(self, case: Case) -> None:
        self._past, self._undone, self._current = [*self._past, self._current][-_MOST_STEPS:], [], case

    def change(self, case: Case) -> None:
        if case != self._current:
            self._step(save_case(case, self.path))

    def undo(self) -> None:
        self._move(self._past, self._undone)

    def redo(self) -> None:
        self._move(self._undone, self._past)

    def _move(self, source: list[Case], target: list[Case]) -> None:
        if source:
            saved = save_case(source[-1], self.path, over=self._current)
            source.pop()
            target.append(self._current)
            self._current = saved

    def kept(self, file: Path) -> Path:
        """A copy of a file in the case's folder. It keeps its name, by which RTTM and ELAN files know audio."""
        folder = self.path.parent / EXHIBITS_FOLDER
        if (beside := self.path.parent / file.name).is_file() and filecmp.cmp(file, beside, shallow=False):
            return beside
        for number in itertools.count(1):
            target = folder / (str(number) if number > 1 else "") / file.name
            if target.is_file() and filecmp.cmp(file, target, shallow=False):
                break
            if not target.exists() and not target.parent.is_file():
                with replacing(target, private=True) as temporary:
                    shutil.copyfile(file, temporary)
                break
        return target

    def saved_as(self, path: Path) -> OpenCase:
        """The case in a new file, with copies of its exhibits beside it. The file is written last."""
        try:
            claim(path)
        except InputError as error:
            raise InputError(error.finding, "Name another file.") from error
        new, case = OpenCase(path, self._blank), self.case

        def moved(exhibit: Exhibit) -> Exhibit:
            files = {role: new.kept(file) for role, file in exhibit.files.items()}
            return replace(exhibit, path=files["audio"], turns=files.get("turns"), labels=files.get("labels"))

        save_case(replace(case.with_each(moved), text=""), new.path)
        return OpenCase(path, self._blank)
