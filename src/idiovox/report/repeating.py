"""What a reader needs to repeat a comparison: its files under names without real folders, and the command."""

import math
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from idiovox.engine.file import load_system
from idiovox.io.audio.reader import sha256
from idiovox.io.times import clock
from idiovox.report.comparison_tables import sides
from idiovox.verbs.comparison import Comparison
from idiovox.verbs.inspecting import Inspection

SYSTEM_NAME = "system.idiovox"
"""What the command calls a system that has not been saved."""


@dataclass(frozen=True)
class CaseFile:
    """A file that the result depends on. ``name`` is how the command calls it."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Exhibit:
    """One recording of a side. ``files`` holds its ``audio``, and any ``turns`` and ``labels``."""

    side: str
    number: int
    found: Inspection
    files: dict[str, CaseFile]


def exhibits(comparison: Comparison) -> list[Exhibit]:
    """Every recording in order. A file whose name an earlier, different file has gets a folder of its own."""
    digests: dict[str, str] = {}
    result = []
    for side, given in sides(comparison).items():
        for number, found in enumerate(given.recordings, 1):
            recording = found.recording
            named = {"audio": (recording.name, found.sha256)} | {
                role: (Path(path).name, sha256(path))
                for role, path in (("turns", recording.turns), ("labels", recording.labels))
                if path is not None
            }
            files = {}
            for role, (name, digest) in named.items():
                taken = digests.setdefault(name.casefold(), digest) != digest and recording.path
                files[role] = CaseFile(f"{side}-{number}-{role}/{name}" if taken else name, digest)
            result.append(Exhibit(side, number, found, files))
    return result


def command_words(comparison: Comparison, listed: list[Exhibit]) -> list[str] | None:
    """The command's words, quoted for this computer's shell; None if some audio was an array."""
    if any(exhibit.found.recording.path is None for exhibit in listed):
        return None
    words, options = ["idiovox", "compare"], []
    for exhibit in listed:
        name, recording = exhibit.files["audio"].name, exhibit.found.recording
        if exhibit.number == 1:
            words.append(f"./{name}" if name.startswith("-") else name)
        else:
            options += [f"--{exhibit.side}-also", name]
        selection = [
            ("channel", recording.channel),
            *(("span", _span(start, end)) for start, end in recording.spans),
            *((role, file.name) for role, file in exhibit.files.items() if role != "audio"),
            *((field, getattr(recording, field)) for field in ("speaker", "tier", "alphabet")),
        ]
        for option, value in selection:
            if value is not None:
                numbered = exhibit.number > 1 or re.match(r"\d+=", str(value))
                options += [f"--{exhibit.side}-{option}", f"{exhibit.number}=" * bool(numbered) + str(value)]
    if any(exhibit.found.recording.one_voice for exhibit in listed):
        options.append("--one-voice")
    if comparison.known.vouched or comparison.questioned.vouched:
        options.append("--one-person")
    if comparison.system.sha256 != load_system("default").sha256:
        options += ["--system", comparison.system.file.name if comparison.system.file else SYSTEM_NAME]
    return [(subprocess.list2cmdline if os.name == "nt" else shlex.join)([word]) for word in words + options]


def _span(start: float, end: float) -> str:
    return "-".join(
        "" if math.isinf(time_s) else clock(time_s, 9).rstrip("0").rstrip(".") for time_s in (start, end)
    )
