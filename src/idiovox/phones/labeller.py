"""Labels each 10 ms frame with a phone or a pause, by a small network."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from idiovox.dsp.network import run_in_blocks
from idiovox.dsp.spectrogram import Spectrogram
from idiovox.phones.inventory import CLASS_OF_UNIT, NO_UNIT, UNITS
from idiovox.phones.viterbi import PAUSE, STATES, UNIT_OF_STATE

_SAME_CLASS = np.roll(CLASS_OF_UNIT, 1)[:, None] == np.roll(CLASS_OF_UNIT, 1)
_WITH_CLASS = (np.eye(len(UNITS) + 1) + 0.5 * _SAME_CLASS).astype(np.float32)
_SHORTEST = 3  # frames
_LEAST_SHARE = 0.005  # of a frame; about six states have more


@dataclass(frozen=True, eq=False)
class Labelling:
    """What the labeller made of a recording.

    Attributes:
        units: (frames,) indices into `UNITS`, or `NO_UNIT`.
        counts: (STATES,) the frames that each state is expected to hold.
        sums: (STATES, 192) the sums of those frames' normalised spectra, and of their slopes and curves in time.
        shares: For each block of frames, the steps between the places where the (frames, STATES) shares are
            not slight, and those shares in 255ths.
        clarity: How sure the network was, on average, of the units that it chose; from 0 to 1.
        agreement: With the user's labels, the share of their frames in which the network finds the same class.
    """

    units: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    shares: list[tuple[slice, np.ndarray, np.ndarray]]
    clarity: float
    agreement: float | None = None


def posteriors(spectrogram: Spectrogram, graph: bytes) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of frames with their (frames, STATES) probabilities."""
    for frames, chances in run_in_blocks(graph, spectrogram.normalised, len(spectrogram.mel)):
        chances[~spectrogram.live[frames]] = UNIT_OF_STATE == NO_UNIT
        yield frames, chances


def label(spectrogram: Spectrogram, graph: bytes, given: np.ndarray | None = None) -> Labelling:
    """Label every frame. With ``given`` units, the network only finds each one's onset, middle and offset."""
    likeliest, sureness, shares = np.empty(len(spectrogram.mel), np.int8), 0.0, []
    counts, sums = np.zeros(STATES), np.zeros((STATES, 3 * spectrogram.mel.shape[1]))
    for frames, chances in posteriors(spectrogram, graph):
        by_unit = _by_unit(chances)
        likeliest[frames] = _elected(by_unit)
        sureness += float(by_unit.max(axis=1) @ (likeliest[frames] != NO_UNIT))
        if given is not None:
            chances = (chances + 1e-9) * (given[frames, None] == UNIT_OF_STATE)
            chances /= chances.sum(axis=1, keepdims=True)
        counts += chances.sum(axis=0)
        sums += chances.T @ moving_spectra(spectrogram, frames)
        places = np.flatnonzero(chances > _LEAST_SHARE)
        steps = np.diff(places, prepend=0).astype(np.uint16)  # every frame has a place, so they are short
        shares.append((frames, steps, np.rint(255 * chances.take(places)).astype(np.uint8)))
    clarity = sureness / max(int(np.sum(likeliest != NO_UNIT)), 1)
    if given is None:
        return Labelling(without_blips(likeliest), counts, sums, shares, clarity)
    agreed = (CLASS_OF_UNIT[likeliest] == CLASS_OF_UNIT[given])[given != NO_UNIT]
    return Labelling(given, counts, sums, shares, clarity, float(agreed.mean()) if len(agreed) else None)


def moving_spectra(spectrogram: Spectrogram, frames: slice) -> np.ndarray:
    """(frames, 192) what `Labelling.sums` adds up."""
    last = len(spectrogram.mel) - 1
    near = spectrogram.normalised(np.arange(frames.start - 2, frames.stop + 2).clip(0, last))
    slopes = 0.4 * (near[4:] - near[:-4]) + 0.2 * (near[3:-1] - near[1:-3])
    curves = 0.3 * (near[4:] + near[:-4]) - 0.6 * near[2:-2]
    return np.hstack([near[2:-2], slopes, curves])


def likeliest_units(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """`Labelling.units` alone, from blocks of (frames, STATES) probabilities."""
    return without_blips(np.hstack([np.zeros(0, np.int8), *(_elected(_by_unit(block)) for block in blocks)]))


def _by_unit(chances: np.ndarray) -> np.ndarray:
    """The probabilities of a pause and of each unit."""
    return np.column_stack([chances[:, PAUSE], chances[:, 1::3] + chances[:, 2::3] + chances[:, 3::3]])


def _elected(by_unit: np.ndarray) -> np.ndarray:
    """A unit also gains from its class, so that several likely vowels outvote one consonant."""
    votes = np.vstack([by_unit[:1], by_unit, by_unit[-1:]]) @ _WITH_CLASS
    return (votes[:-2] + votes[1:-1] + votes[2:]).argmax(axis=1) - 1


def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the runs of equal values."""
    edges = np.flatnonzero(np.diff(values.astype(int), prepend=-2, append=-2))
    return edges[:-1], edges[1:]


def without_blips(units: np.ndarray) -> np.ndarray:
    """Give each frame of a run too short for a phone to the nearest run that is long enough."""
    starts, ends = runs(units)
    kept = np.flatnonzero(np.repeat(ends - starts >= _SHORTEST, ends - starts))
    if not len(kept):
        return np.full_like(units, NO_UNIT)
    return units[kept[np.searchsorted((kept[:-1] + kept[1:]) / 2, np.arange(len(units)))]]
