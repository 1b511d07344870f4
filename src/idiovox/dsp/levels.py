"""Faults of level in raw samples: DC offset and clipping."""

import numpy as np


def without_offset(block: np.ndarray, rate_hz: float) -> np.ndarray:
    """The block less its mean. Digital silence does not count toward the mean, and ends as zeros."""
    width = round(0.02 * rate_hz)
    cells = block[: len(block) // width * width].reshape(-1, width)
    flat = np.flatnonzero(cells[:, 0] == cells[:, -1])
    flat = flat[(cells[flat] == cells[flat, :1]).all(axis=1)]
    total = block.sum(dtype=float) - width * cells[flat, 0].sum(dtype=float)
    result = block - np.float32(total / max(1, len(block) - width * len(flat)))
    result[: cells.size].reshape(-1, width)[flat] = 0
    if len(flat) and flat[-1] == len(cells) - 1 and (block[cells.size :] == cells[-1, 0]).all():
        result[cells.size :] = 0
    return result


class ClippingMeter:
    """Counts samples that stay at the highest or the lowest value, so a later change of gain hides nothing.

    Args:
        ceiling: Full scale, for audio that a lossy codec has carried past it.
    """

    def __init__(self, *, ceiling: float) -> None:
        self._ceiling = ceiling
        self._sides: tuple[list[tuple[float, int]], ...] = ([], [])  # each chunk's peak and count

    def add(self, samples: np.ndarray) -> None:
        for side, extreme in zip(self._sides, (max(samples.max(), 0), min(samples.min(), 0)), strict=True):
            if peak := min(abs(float(extreme)), self._ceiling):
                edge = peak * (0.95 if peak == self._ceiling else 0.999)  # codecs add ripple
                at_peak = samples >= edge if extreme > 0 else samples <= -edge
                side.append((peak, int(np.count_nonzero(at_peak[1:] & at_peak[:-1]))))

    def count(self) -> int:
        total = 0
        for side in filter(None, self._sides):
            highest = max(side)[0]
            total += sum(count for peak, count in side if peak >= 0.999 * highest)
        return total
