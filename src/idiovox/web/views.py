"""A case as the page is given it."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from idiovox.casework.model import Case, Exhibit
from idiovox.errors import InputError
from idiovox.io.audio.sound import MAX_DURATION_S
from idiovox.io.labels import read_turns, turn_speakers
from idiovox.timeline import Spans, merged, overlap
from idiovox.web.edits import DETAILS, FIELDS, keyed

Wording = Callable[[Exception], str]


def case_view(case: Case, worded: Wording) -> dict[str, Any]:
    return {
        "details": {key: getattr(case, key) for key in DETAILS} | dataclasses.asdict(case.propositions),
        "exhibits": [
            {"key": key, "side": side} | _exhibit_view(exhibit, worded)
            for key, (side, exhibit) in keyed(case).items()
        ],
        "sealed": all([case.system_sha256, *(exhibit.sha256 for exhibit in case.exhibits)]),
        "questioned_as_one": len(case.speakers("questioned")) == 1,
    }


def _exhibit_view(exhibit: Exhibit, worded: Wording) -> dict[str, Any]:
    """``used`` is what lies in both the selection and the speaker's turns."""
    selection = merged((start, min(end, MAX_DURATION_S)) for start, end in exhibit.selection)
    used: Spans = selection or ((0, MAX_DURATION_S),)
    speakers, problem, stem = [], None, exhibit.path.stem
    if exhibit.turns:
        try:
            speakers = turn_speakers(exhibit.turns, audio_name=stem)
            used = overlap(used, merged(read_turns(exhibit.turns, exhibit.speaker, audio_name=stem)))
            problem = None if used else "None of the speaker's turns lies in the selection."
        except InputError as error:
            problem = worded(error)
    return {field: getattr(exhibit, field) for field in FIELDS} | {
        "files": {
            role: {"name": file.name, "stamp": file_stamp(file)} for role, file in exhibit.files.items()
        },
        "selection": selection,
        "used": used,
        "speakers": speakers,
        "problem": problem,
    }


def file_stamp(file: Path) -> str:
    """Changes when the file does; empty if it is missing."""
    try:
        facts = file.stat()
    except OSError:
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns}"
