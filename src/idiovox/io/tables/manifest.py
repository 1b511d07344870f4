"""A table of recordings, checked row by row."""

import math
import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.tables.sidecars import Sidecars, read_transcript
from idiovox.io.tables.table import Table, open_table, raise_problems, table_column
from idiovox.io.times import parse_seconds
from idiovox.recording import Entry, Recording

MAX_ROWS = 2_000_000
_OPTIONAL = ("session", "language", "labels", "text", "start", "end", "channel", "tier", "alphabet", "turns")
_TIME_COLUMN = re.compile(r"(start|end)[ _]?(?:time)?[ _]?[(\[]?(ms|s|secs?|seconds|(?:h+:)?mm:ss)?[)\]]?")
_FORMULA_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
_CHANNELS = {"left": 1, "l": 1, "a": 1, "right": 2, "r": 2, "b": 2}
_TRANSCRIPTS = (".txt", ".srt", ".vtt", ".json")


def read_manifest(path: Path) -> list[Entry]:
    table = open_table(path, ("path", "speaker"))
    problems: list[tuple[int, str]] = []
    rows: dict[int, list[str]] = {}
    for lines, chunk in table.chunks(problems):
        rows.update(zip(lines, chunk, strict=True))
        if len(rows) > MAX_ROWS:
            raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    reader = _RowReader(table, list(rows.values()))
    entries: dict[tuple, tuple[int, Entry]] = {}
    for line, row in rows.items():
        entry, causes = reader.read(row)
        problems += [(line, cause) for cause in causes]
        if entry:
            audio = entry.recording
            speech = (
                os.path.normpath(str(audio.path)),
                audio.channel,
                audio.spans,
                audio.turns,
                audio.speaker,
            )
            first_line, first = entries.setdefault(speech, (line, entry))
            if first.columns != entry.columns:  # a row that is simply repeated counts once
                problems.append((line, f"the same audio as line {first_line}; give start and end, or turns"))
    raise_problems(path, problems)
    if not entries:
        raise InputError(f"{path} has a header but no rows. Add a row for each recording.")
    return [entry for _, entry in entries.values()]


class _RowReader:
    def __init__(self, table: Table, rows: list[list[str]]) -> None:
        self.path, self.names = table.path, table.names
        self.positions = {name: table_column(table, name) for name in ("path", "speaker", *_OPTIONAL)}
        for position, name in enumerate(self.names):
            if (match := _TIME_COLUMN.fullmatch(name)) and self.positions[match[1]] is None:
                if match[2] == "ms":
                    raise InputError(f"{table.path}: the column {name!r} is in milliseconds. Give seconds.")
                self.positions[match[1]] = position
        self.locator = Locator(table.path.parent)
        self.sidecars = Sidecars(self.locator)
        self.languages: dict[str, str] = {}
        self.sessions: dict[str, str] = {}
        times = [row[at].strip() for name in ("start", "end") if (at := self.positions[name]) is not None
                 for row in rows]  # fmt: skip
        self.doubtful_times = _doubtful_times(times, table)

    def read(self, row: list[str]) -> tuple[Entry | None, list[str]]:
        """The row's entry, or all that is wrong with it."""
        cells = {name: "" if at is None else row[at] for name, at in self.positions.items()}
        causes = [f"no {name}" for name in ("path", "speaker") if not _tidy(cells[name])]
        causes += [f"{name} is {cell}" for name, cell in cells.items() if _FORMULA_ERROR.fullmatch(cell)]

        def parsed[T](name: str, parse: Callable[[str], T]) -> T | None:
            try:
                return parse(cells[name]) if cells[name].strip() else None
            except InputError as error:
                causes.append(f"{name}: {error}")
                return None

        audio, labels, turns = (parsed(name, self._file) for name in ("path", "labels", "turns"))
        start, end = parsed("start", self._time), parsed("end", self._time)
        channel, text = parsed("channel", parse_channel), _tidy(cells["text"]) or None
        transcript = parsed("text", self._file) if (text or "").lower().endswith(_TRANSCRIPTS) else None
        if end is not None and end <= (start or 0):
            causes.append(f"end ({end:g} s) is not after start ({start or 0:g} s)")
        if causes or audio is None:
            return None, causes
        spans = ((start or 0.0, end or math.inf),) if start or end else ()
        speaker = _name(cells["speaker"])
        language = unicodedata.normalize("NFKC", _name(cells["language"])).rstrip(".")
        recording = Recording(
            audio,
            channel=channel,
            spans=spans,
            turns=turns,
            speaker=speaker if turns else None,
            labels=labels,
            tier=_name(cells["tier"]) or None,
            alphabet=_name(cells["alphabet"]) or None,
            given_as=cells["path"].strip(),
        )
        files: tuple[Path, ...] = ()
        try:
            recording = replace(recording, labels=labels or self.sidecars.labels(audio))
            if transcript:
                text, files = read_transcript(transcript, recording), (transcript,)
            elif not (text or spans or turns or channel):  # a transcript beside the audio is of all of it
                text, files = self.sidecars.text(audio)
        except InputError as error:
            return None, [str(error)]
        language = self.languages.setdefault(language.casefold(), language)
        columns = {name: _tidy(cell) for name, cell in zip(self.names, row, strict=True) if name}
        columns["speaker"] = speaker
        session = re.sub(r"^(\d+)\.0$", r"\1", _name(cells["session"]))  # as pandas writes a column with gaps
        session = self.sessions.setdefault(session.casefold(), session)
        return Entry(
            recording, speaker, session or None, language or None, text, columns, (self.path, *files)
        ), []

    def _file(self, cell: str) -> Path:
        path = self.locator.find(cell)
        if not os.path.isfile(path):  # noqa: PTH113 - False, not an error, for a name that is too long
            raise InputError(f"there is no file {cell.strip()} (paths are relative to the table)")
        return path

    def _time(self, cell: str) -> float:
        if doubt := self.doubtful_times.get(cell.strip()):
            raise InputError(f"{cell.strip()!r} is ambiguous: {doubt}. Give plain seconds, such as 1250.5")
        return parse_seconds(cell)


def _doubtful_times(times: list[str], table: Table) -> dict[str, str]:
    """The times that have two readings in this table, each with the reason."""
    grouped = {time for time in times if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", time)}
    decimal_marks = {mark for time in times if time not in grouped for mark in re.findall("[.,]", time)[-1:]}
    decimal_marks = decimal_marks or ({"."} if table.delimiter == "," else {".", ","})
    doubts = {time: "thousands or decimals" for time in grouped if time[-4] not in decimal_marks}
    clocks = [time for time in times if time.count(":") == 2]
    if table.sheet_rows is not None and all(time.endswith(":00") for time in clocks):
        doubts |= {time: "a spreadsheet stores mm:ss as h:mm" for time in clocks if time.strip("0:")}
    return doubts


def parse_channel(cell: str) -> int:
    typed = cell.strip().lower()
    if match := re.fullmatch(r"0?([1-9]\d?)(?:[.,]0+)?", typed):
        return int(match[1])
    if typed not in _CHANNELS:
        raise InputError(f"{cell!r} is not a channel. Count from 1, or give left or right")
    return _CHANNELS[typed]


def _tidy(cell: str) -> str:
    return (
        unicodedata.normalize("NFC", cell)
        .replace("\xa0", " ")
        .replace("\0", "")
        .replace("\u200b", "")
        .strip()
    )


def _name(cell: str) -> str:
    """A cell that groups rows, where a stray quote would make a group of its own."""
    return _tidy(cell.strip().strip('"') if cell.count('"') == 1 else cell)
