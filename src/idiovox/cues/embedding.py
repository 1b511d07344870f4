"""The trait network's embedding of speech, split by phone and by time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from idiovox.dsp.features import frequency_warp
from idiovox.dsp.network import run_in_blocks
from idiovox.dsp.quality import TELEPHONE_MELS, WIDEBAND_HZ
from idiovox.phones.inventory import UNITS
from idiovox.phones.speech import Speech

_STRIDE = 4
_WINDOW = 30  # the network's outputs
WINDOW_FRAMES = _STRIDE * _WINDOW
_VARIANCE_FLOOR = 1e-4


@dataclass(frozen=True, eq=False)
class Traits:
    """The trait network's embedding of the speech, split in two ways.

    Attributes:
        counts: (units,) outputs that fall in each unit.
        sums: (units, size) their terms; all of them together, over all the counts, are the embedding.
        windows: (windows, size) the embedding of each whole `WINDOW_FRAMES` of speech.
    """

    counts: np.ndarray
    sums: np.ndarray
    windows: np.ndarray


def traits(speech: Speech, graph: bytes, projection: np.ndarray, warps: tuple[float, ...]) -> Traits:
    """``projection`` maps the means and standard deviations of the network's outputs to an embedding."""
    units = speech.labelling.units[speech.spoken][::_STRIDE]
    counts = np.bincount(units, minlength=len(UNITS))
    heard = np.flatnonzero(counts)
    moments, windows = np.zeros((2, len(heard), len(warps), projection.shape[1] // 2)), []

    def projected(means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        pooled = np.concatenate([means, spreads], axis=2, dtype=np.float32)
        rows = pooled.reshape(-1, projection.shape[1]) @ projection.T
        return rows.reshape(len(pooled), len(warps) * len(projection))

    for block, outputs in _outputs(speech, graph, warps):
        for row, unit in enumerate(heard):
            moments[:, row] += _moments(outputs[units[block] == unit])
        whole = outputs[: len(outputs) // _WINDOW * _WINDOW].reshape(-1, _WINDOW, *outputs.shape[1:])
        mean, square = (total / _WINDOW for total in _moments(whole))
        windows.append(projected(mean, np.sqrt(np.abs(square - mean**2) + _VARIANCE_FLOOR)))
    # A standard deviation is a variance over itself, and a variance is a sum over frames.
    mean = moments[0].sum(axis=0) / len(units)
    squares = moments[1] - 2 * mean * moments[0] + counts[heard, None, None] * (mean**2 + _VARIANCE_FLOOR)
    sums = np.zeros((len(UNITS), len(warps) * len(projection)), np.float32)
    sums[heard] = projected(moments[0], squares / np.sqrt(squares.sum(axis=0) / len(units)))
    return Traits(counts.astype(float), sums, np.concatenate(windows))


def _outputs(speech: Speech, graph: bytes, warps: tuple[float, ...]) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of the network's (outputs, warps, width) for the frames of speech, with their place among all."""
    spectrogram, frames = speech.sound.spectrogram, np.flatnonzero(speech.spoken)
    bands = TELEPHONE_MELS | ((spectrogram.bandwidth_hz or 0) >= WIDEBAND_HZ)

    def warped(warp: float, block: slice) -> np.ndarray:
        return spectrogram.normalised(frames[block], speech.channel) @ (frequency_warp(warp) * bands)

    passes = (run_in_blocks(graph, partial(warped, warp), len(frames), stride=_STRIDE) for warp in warps)
    for results in zip(*passes, strict=True):
        blocks, outputs = zip(*results, strict=True)
        yield slice(first := blocks[0].start // _STRIDE, first + len(outputs[0])), np.stack(outputs, axis=1)


def _moments(outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of (..., outputs, warps, width) and of their squares, over the outputs."""
    return outputs.sum(axis=-3), np.einsum("...owd,...owd->...wd", outputs, outputs)
