"""The one path from two profiles to a likelihood ratio with its cautions, for one pair or for millions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idiovox.cues.ltas import LtasCue
from idiovox.engine.conditions import conditions
from idiovox.engine.model import AudioPrint, Profile, System
from idiovox.engine.scoring import Lrs, by_pairing, log10_lrs, prepare, uncovered
from idiovox.engine.shared_audio import shared_between_sides
from idiovox.errors import InputError

_CHUNK = 50_000  # pairs
_SHORT_S = 10
_UNCLEAR = 0.55
_UNFAMILIAR = 0.25  # of a silencing condition; the LR has then lost a fifth of its logarithm
_PAIR_CAUTIONS = (
    "Both sides are degraded or unclear. Calibrate on speech like the case's.",
    "The LR is held at the limit of what the system's calibration data can support.",
    "The LR is drawn toward 1, because the speech is unlike any that the system was validated on. Whisper, "
    "altered or synthetic voices and a wrong sample rate do this.",
    "The LR is drawn toward 1, because both voices are unlike the system's population, in which they would "
    "seem rare and so alike. Calibrate on speakers like them.",
)


@dataclass(frozen=True, eq=False)
class Prepared:
    """What weighing needs of a profile, which is far smaller."""

    records: np.ndarray
    prints: tuple[AudioPrint, ...]
    speech_s: float
    cautions: tuple[str, ...]


def prepared(profile: Profile, system: System) -> Prepared:
    return Prepared(prepare(profile, system), profile.prints, profile.speech_s, profile.cautions)


class Weights(NamedTuple):
    """The figures are NaN for the pairs in ``refusals``. ``flags`` are for `Scales.cautions`."""

    log10_lr: np.ndarray
    unbounded_log10_lr: np.ndarray
    sddd_db: np.ndarray
    r: np.ndarray
    flags: np.ndarray
    refusals: dict[int, InputError]


class Scales:
    """Holds ``count`` sides, or the errors that took their place, and weighs any pairs of them by position."""

    def __init__(self, system: System, count: int) -> None:
        self._system, self._records = system, np.zeros(0)
        self._usable = np.zeros(count, bool)
        self._prints: dict[int, tuple[AudioPrint, ...]] = {}
        self._cautions: dict[int, tuple[tuple[str, ...], float]] = {}
        self.errors: dict[int, InputError] = {}

    def __setitem__(self, row: int, side: Prepared | InputError) -> None:
        if isinstance(side, InputError):
            self.errors[row] = side
            return
        if not self._prints:
            self._records = np.zeros((len(self._usable), 2), side.records.dtype)
        self._records[row], self._prints[row], self._usable[row] = side.records, side.prints, True
        self._cautions[row] = side.cautions, side.speech_s

    @property
    def has_narrow(self) -> bool:
        return bool(self._prints and self._records["narrow"].any())

    def log10_lrs(self, first: np.ndarray, second: np.ndarray) -> Lrs:
        """The LRs alone, NaN where there is none. Shared audio is not sought, so `weigh` what is reported."""
        found, pairs = (
            np.full((2, len(first)), np.nan),
            np.flatnonzero(self._usable[first] & self._usable[second]),
        )
        for part in np.array_split(pairs, len(pairs) // _CHUNK + 1) if len(pairs) else ():
            found[:, part] = log10_lrs(self._records, first[part], self._records, second[part], self._system)
        return Lrs(*found)

    def weigh(self, first: np.ndarray, second: np.ndarray, *, thorough: bool = False) -> Weights:
        """Shared audio looks like one speaker, so unless ``thorough`` only such pairs are searched for it."""
        figures, flags = np.full((4, len(first)), np.nan), np.zeros(len(first), int)
        usable = self._usable[first] & self._usable[second]
        refusals = {pair: self._error(first[pair], second[pair]) for pair in np.flatnonzero(~usable).tolist()}
        if len(pairs := np.flatnonzero(usable)):
            sides = (self._records, first[pairs], self._records, second[pairs])
            lrs = log10_lrs(*sides, self._system)
            figures[:2, pairs] = lrs.bounded, lrs.unbounded
            for _, chosen, (a, rows_a, b, rows_b) in by_pairing(*sides, self._system):
                figures[2:, pairs[chosen]] = LtasCue().indices(a["ltas"], rows_a, b["ltas"], rows_b)
                unclear = np.maximum(a["clarity"][rows_a], b["clarity"][rows_b]) < _UNCLEAR
                unlike = conditions(a, rows_a, b, rows_b, ("unlike speech", "unlike people"), 0) > _UNFAMILIAR
                flags[pairs[chosen]] = unclear + 4 * unlike[:, 0] + 8 * (unlike[:, 1] > unlike[:, 0])
            flags[pairs] += 2 * (lrs.bounded != lrs.unbounded)
            refusals |= dict.fromkeys(pairs[np.isnan(lrs.bounded)].tolist(), uncovered(self._system))
            for pair in pairs[thorough | (lrs.bounded >= 0)].tolist():
                if error := shared_between_sides(self._prints[first[pair]], self._prints[second[pair]]):
                    figures[:, pair], refusals[pair] = np.nan, error
        return Weights(figures[0], figures[1], figures[2], figures[3], flags, refusals)

    def _error(self, one: int, other: int) -> InputError:
        errors = [self.errors[row] for row in dict.fromkeys((one, other)) if row in self.errors]
        return errors[0] if len(errors) == 1 else InputError(" ".join(map(str, errors)))

    def cautions(
        self, one: int, other: int, flags: int, names: tuple[str, str] = ("known", "questioned")
    ) -> tuple[str, ...]:
        """All that a reader of a weighed pair's LR should know."""
        found: list[str] = []
        for name, (own, speech_s) in zip(names, (self._cautions[one], self._cautions[other]), strict=True):
            found += own
            if speech_s < _SHORT_S:
                found.append(f"The {name} side has only {speech_s:.1f} s of speech.")
        return (*found, *(text for bit, text in enumerate(_PAIR_CAUTIONS) if flags >> bit & 1))


class Weight(NamedTuple):
    log10_lr: float
    unbounded_log10_lr: float
    cautions: tuple[str, ...]


def weigh(a: Profile, b: Profile, system: System, names: tuple[str, str] = ("known", "questioned")) -> Weight:
    """One pair. Raises InputError if the sides share audio, or the system lacks their bandwidths."""
    scales = Scales(system, 2)
    scales[0], scales[1] = prepared(a, system), prepared(b, system)
    found = scales.weigh(np.array([0]), np.array([1]), thorough=True)
    if found.refusals:
        raise found.refusals[0]
    cautions = scales.cautions(0, 1, found.flags[0], names)
    return Weight(float(found.log10_lr[0]), float(found.unbounded_log10_lr[0]), cautions)
