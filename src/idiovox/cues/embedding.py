"""The trait network's embedding of speech, split by phone and by time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from idiovox.cues.pooling import embedding_terms, moments, projected
from idiovox.dsp.features import frequency_warp
from idiovox.dsp.network import run_in_blocks
from idiovox.dsp.quality import TELEPHONE_MELS
from idiovox.phones.inventory import UNITS
from idiovox.phones.speech import Speech

_STRIDE = 4
_WINDOW = 10  # the network's outputs
WINDOW_FRAMES = _STRIDE * _WINDOW
_VARIANCE_FLOOR = 1e-4


@dataclass(frozen=True, eq=False)
class Traits:
    """The trait network's embedding of the speech, split in two ways.

    Attributes:
        piece_counts: (pieces, units) outputs that fall in each unit of each piece of the speech.
        piece_sums: (pieces, units, size) their terms; all of them, over all the counts, are the embedding.
        windows: (windows, size) the embedding of each whole `WINDOW_FRAMES` of speech.
        moments: (2, width) the mean of the network's outputs at the first warp, and of their squares.
    """

    piece_counts: np.ndarray
    piece_sums: np.ndarray
    windows: np.ndarray
    moments: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return self.piece_counts.sum(axis=0)

    @property
    def sums(self) -> np.ndarray:
        return self.piece_sums.sum(axis=0)


def traits(
    speech: Speech, piece_of: np.ndarray, graph: bytes, projection: np.ndarray, warps: tuple[float, ...]
) -> Traits:
    """``projection`` maps the means and standard deviations of the network's outputs to an embedding."""
    cells = (piece_of * len(UNITS) + speech.labelling.units)[speech.spoken][::_STRIDE]
    shape, windows, totals = (piece_of[-1] + 1, len(UNITS)), [], []

    def blocks() -> Iterator[np.ndarray]:
        for outputs in _outputs(speech, graph, warps):
            whole, rest = np.split(outputs, [len(outputs) // _WINDOW * _WINDOW])
            mean, square = own = np.stack(moments(whole.reshape(-1, _WINDOW, *outputs.shape[1:]))) / _WINDOW
            windows.append(projected(mean, np.sqrt(np.abs(square - mean**2) + _VARIANCE_FLOOR), projection))
            totals.append((_WINDOW * own.sum(axis=1) + moments(rest))[:, 0])
            yield outputs

    counts, sums = embedding_terms(
        blocks(), cells, shape[0] * shape[1], projection, variance_floor=_VARIANCE_FLOOR
    )
    overall = np.sum(totals, axis=0) / len(cells)
    return Traits(counts.reshape(shape), sums.reshape(*shape, -1), np.concatenate(windows), overall)


def _outputs(speech: Speech, graph: bytes, warps: tuple[float, ...]) -> Iterator[np.ndarray]:
    """Blocks of the network's (outputs, warps, width) for the frames of speech."""
    spectrogram, frames = speech.sound.spectrogram, np.flatnonzero(speech.spoken)
    bands = TELEPHONE_MELS | (not spectrogram.narrow)

    def warped(warp: float, block: slice) -> np.ndarray:
        heard = spectrogram.normalised(frames[block], speech.channel)
        return heard * bands if warp == 1 else heard @ (frequency_warp(warp) * bands)

    passes = (run_in_blocks(graph, partial(warped, warp), len(frames), stride=_STRIDE) for warp in warps)
    for results in zip(*passes, strict=True):
        views = [outputs[:, None] for _, outputs in results]
        yield np.hstack(views) if len(views) > 1 else views[0]
