"""Which speech to use. These objects are light: audio is read on demand."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

import numpy as np

from idiovox.errors import InputError

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Recording:
    """An audio file or array, and the part of it that one speaker says.

    Attributes:
        source: A path, or samples of shape (n,) or (n, channels).
        rate_hz: The sample rate of an array.
        channel: The channel to use, counted from 1.
        spans: (start, end) pairs in seconds; all of the audio when empty.
        turns: A TextGrid, ELAN, Audacity, RTTM, SRT, WebVTT or Whisper JSON file of speakers' turns.
        speaker: Whose turns to take from ``turns``.
        labels: A file of phone labels to use in place of the labeller's.
        tier: The tier of ``labels`` that holds the phones.
        alphabet: The alphabet of ``labels``.
        one_voice: The user has listened and vouches that one person speaks, whatever the check finds.
        given_as: The path as a table or a folder gives it, which messages and outputs repeat.
    """

    source: StrPath | np.ndarray
    rate_hz: float | None = None
    _: KW_ONLY
    channel: int | None = None
    spans: tuple[tuple[float, float], ...] = ()
    turns: StrPath | None = None
    speaker: str | None = None
    labels: StrPath | None = None
    tier: str | None = None
    alphabet: str | None = None
    one_voice: bool = False
    given_as: str | None = None

    @property
    def path(self) -> Path | None:
        return None if isinstance(self.source, np.ndarray) else Path(self.source)

    @property
    def name(self) -> str:
        """The file's name without its folders."""
        return self.path.name if self.path else "array"

    def __str__(self) -> str:
        return self.given_as or str(self.path or "array")

    @contextmanager
    def naming_files(self) -> Iterator[None]:
        """Errors in the block do not show the folders in which a table's labels and turns were found."""
        try:
            yield
        except InputError as error:
            for file in filter(None, (self.labels, self.turns) if self.given_as else ()):
                error.cause = error.cause.replace(str(file), Path(file).name)
            raise


RecordingLike = Recording | StrPath | tuple[np.ndarray, float]


def as_recording(audio: RecordingLike) -> Recording:
    """A `Recording` from a path or from ``(samples, rate_hz)``."""
    if isinstance(audio, Recording):
        return audio
    return Recording(*audio) if isinstance(audio, tuple) else Recording(audio)


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of a corpus. ``columns`` holds every cell as typed, under its lower-case header.

    ``files`` are the manifest and the transcript that it was read from, which no output may replace.
    """

    recording: Recording
    speaker: str
    session: str | None = None
    language: str | None = None
    text: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    files: tuple[StrPath, ...] = ()

    def cell(self, column: str) -> str:
        """The row's value in a column, or "" if it has none."""
        fields = {"speaker": self.speaker, "session": self.session, "language": self.language}
        return fields.get(column) or self.columns.get(column, "").strip()


def by_speaker(entries: Sequence[Entry]) -> dict[str, list[int]]:
    """The positions of each speaker's entries."""
    rows: dict[str, list[int]] = {}
    for row, entry in enumerate(entries):
        rows.setdefault(entry.speaker, []).append(row)
    return rows
