"""What `measure` finds, and the columns of its two tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from idiovox.display import Displayed
from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.recording import Entry
from idiovox.verbs.listing import entry_path

Columns = dict[str, np.ndarray]

MOMENTS = ("cog_hz", "spread_hz", "skewness", "kurtosis")
SPEAKER_FIGURES = (
    *("recordings", "tokens", "vowels", "speech_s", "articulation_rate_per_s", "ceiling_hz"),
    *("f0_mean_hz", "f0_median_hz", "f0_sd_hz", "f0_sd_semitones", "f0_p5_hz", "f0_p95_hz"),
    *("ltf1_hz", "ltf2_hz", "ltf3_hz"),
)

_LABELS = ("source", "system", "word", "label", "ipa", "class", "previous_ipa", "next_ipa")
_AT_POINTS = ("intensity_db", "f0_hz", "f1_hz", "f2_hz", "f3_hz", "b1_hz", "b2_hz", "b3_hz")
_NORMALISED = tuple(f"f{number}_{method}" for method in ("lobanov", "nearey") for number in (1, 2, 3))
_OF_A_RECORDING = ("path", "text", "labels", "turns", "start", "end", "channel", "tier", "alphabet")
_MOST_POINTS = 49
_MOST_TEXT = 1000  # characters; a long transcript in every row would make the table grow with its square


@dataclass(frozen=True, eq=False)
class Measurements(Displayed):
    """Two tables, as arrays by column: ``pandas.DataFrame(result.tokens)``. What cannot be measured is NaN.

    Attributes:
        system: The one whose labeller found phones; None if all came from the user's labels.
    """

    tokens: Columns = field(repr=False)
    speakers: Columns = field(repr=False)
    system: System | None
    cautions: tuple[str, ...]


class Layout:
    """The columns that a corpus and the options give, which are known before any audio is read.

    Attributes:
        shares: The points as shares of a token's length, from its middle on; ``suffixes`` end their columns' names.
        of_speakers: The manifest's columns that never change within a speaker.
    """

    def __init__(self, entries: Sequence[Entry], points: int, normalise: bool) -> None:
        if points not in range(_MOST_POINTS + 1):
            raise InputError(
                f"A token cannot be measured at {points} points.", f"Give {{points}} up to {_MOST_POINTS}."
            )
        self.normalise = normalise
        self.shares = (0.5, *(point / (points + 1) for point in range(1, int(points) + 1)))
        self.suffixes = ("", *(f"_{100 * share:.0f}" for share in self.shares[1:]))
        at_points = (*_AT_POINTS, *_NORMALISED * bool(normalise))
        own = [*_LABELS, "start", "end", "duration_s", *at_points, "ceiling_hz", "formants", *MOMENTS]
        own += [name + suffix for name in at_points for suffix in self.suffixes[1:]]
        given = ["path", "speaker", *(name for entry in entries for name in entry.columns)]
        given += [name for name in ("session", "language") if any(entry.cell(name) for entry in entries)]
        self._names = {name: name for name in given}
        for name in {"token", *own, *SPEAKER_FIGURES} & set(given):
            while self._names[name] in given:
                self._names[name] = f"manifest_{self._names[name]}"
        self.token_columns = ["token", *self._names.values(), *own]
        speakers = len({entry.speaker for entry in entries})
        self.of_speakers = [
            column
            for name, column in self._names.items()
            if name not in _OF_A_RECORDING and len({(e.speaker, e.cell(name)) for e in entries}) == speakers
        ]
        self.speaker_columns = [*self.of_speakers, *SPEAKER_FIGURES]

    def cells(self, entry: Entry) -> dict[str, str]:
        """The manifest's cells of a row, under their names in the tables."""
        cells = {column: entry.cell(name) for name, column in self._names.items()} | {
            "path": entry_path(entry)
        }
        if len(cells.get("text", "")) > _MOST_TEXT:
            cells["text"] = cells["text"][:_MOST_TEXT] + "…"
        return cells
