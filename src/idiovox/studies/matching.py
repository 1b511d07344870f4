"""Which tokens are references, which are tests, and the distances between them (Bonastre and Méloni)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.names import numbered
from idiovox.stats.distances import SpectrumSet
from idiovox.studies.tokens import Token

CONTEXTS = ("triplet", "past", "next", "none")
MATCHINGS = ("explicit", "blind")


@dataclass(frozen=True, eq=False)
class Trials:
    """The tests of one context mode.

    A speaker's first token in a context is their reference, and the later ones are tests. A test needs
    a rival: another speaker with a reference in its context.

    Attributes:
        speakers, contexts: Every token's speaker and context, numbered from 0.
        firsts: The tokens that are references.
        tests: The tokens that are tests.
        references: (tests, speakers): each speaker's reference in the test's context, or -1.
    """

    speakers: np.ndarray
    contexts: np.ndarray
    firsts: np.ndarray
    tests: np.ndarray
    references: np.ndarray

    @property
    def truth(self) -> np.ndarray:
        return self.speakers[self.tests]

    def distances(self, spectra: SpectrumSet, matching: str) -> np.ndarray:
        """From each test to each speaker, (tests, speakers); NaN where the speaker is no rival.

        Blind matching takes the nearest of all a speaker's references. It meets the same rivals as
        explicit matching, so that the two differ in nothing else.
        """
        distances = np.full(self.references.shape, np.nan, np.float32)
        for speaker, references in enumerate(self.references.T):
            rows = np.flatnonzero(references >= 0)
            if matching == "explicit":
                distances[rows, speaker] = spectra.between(self.tests[rows], references[rows])
            elif len(rows):
                own = self.firsts[self.speakers[self.firsts] == speaker]
                distances[rows, speaker] = spectra.nearest(self.tests[rows], own)
        return distances


def plan_trials(tokens: Sequence[Token], context: str) -> Trials:
    """The `Trials` of one of `CONTEXTS`."""
    past, following = context in ("triplet", "past"), context in ("triplet", "next")
    names, speakers = numbered(token.speaker for token in tokens)
    keys, contexts = numbered(f"{t.past * past} {t.phone.ipa} {t.next * following}" for t in tokens)
    _, firsts = np.unique(contexts * len(names) + speakers, return_index=True)
    table = np.full((len(keys), len(names)), -1, np.int32)
    table[contexts[firsts], speakers[firsts]] = firsts
    is_test = (np.count_nonzero(table >= 0, axis=1) > 1)[contexts]
    is_test[firsts] = False
    return Trials(speakers, contexts, firsts, np.flatnonzero(is_test), table[contexts[is_test]])
