"""`embed`: a vector for each recording."""

from dataclasses import dataclass, field

import numpy as np

from idiovox.display import Displayed
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import System
from idiovox.engine.scoring import voice_vector
from idiovox.errors import InputError
from idiovox.names import naming
from idiovox.recording import Entry
from idiovox.runs.parallel import Run
from idiovox.runs.profiles import profiles_of
from idiovox.verbs.listing import RecordingsLike, as_entries, entry_path, selected


@dataclass(frozen=True, eq=False)
class Embeddings(Displayed):
    """Vectors that may be compared only with others of the same system.

    Attributes:
        vectors: (recordings, width), each of unit length, in the corpus's order without the refused ones.
        rows: Each one's place in the corpus, from 0.
        entries: The whole corpus.
        refusals: Why each other place has no vector.
    """

    vectors: np.ndarray = field(repr=False)
    rows: tuple[int, ...] = field(repr=False)
    entries: tuple[Entry, ...] = field(repr=False)
    refusals: dict[int, str]
    system: System

    @property
    def paths(self) -> list[str]:
        return [entry_path(self.entries[row]) for row in self.rows]

    @property
    def speakers(self) -> list[str]:
        """Empty where they are unknown."""
        return [self.entries[row].speaker for row in self.rows]

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(f"Left out: {refusal}" for refusal in self.refusals.values())


def embed(
    corpus: RecordingsLike,
    *,
    system: SystemLike = None,
    channel: int | None = None,
    one_voice: bool = False,
    run: Run | None = None,
) -> Embeddings:
    """A vector for each recording. Their cosines rank pairs as the system's main cue does, and are no LRs.

    Args:
        corpus: A corpus, a folder of audio, or one or more paths, `Recording` objects or (samples, rate_hz).
        channel: For the recordings that name none.
        one_voice: Vouch that one person speaks in each recording.

    Raises:
        InputError: If every recording is refused.
    """
    system, entries = load_system(system), as_entries(corpus)
    vectors, refusals = {}, {}
    for row, found in enumerate(
        profiles_of(selected(entries, channel=channel, one_voice=one_voice), system, run)
    ):
        if isinstance(found, InputError):
            if len(entries) == 1:
                raise found
            refusals[row] = naming(entries[row].recording, found)
        else:
            vectors[row] = voice_vector(found, system)
    if not vectors:
        raise InputError(f"None of the recordings can be used. The first: {refusals[0]}")
    return Embeddings(
        np.array(list(vectors.values()), np.float32), tuple(vectors), tuple(entries), refusals, system
    )
