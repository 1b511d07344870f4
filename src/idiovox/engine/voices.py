"""Finds a second voice in a recording, from the trait network's embedding of each stretch of speech."""

import numpy as np

from idiovox.cues.base import Model
from idiovox.cues.cosine import band_name, damp
from idiovox.cues.embedding import WINDOW_FRAMES
from idiovox.cues.source import Source
from idiovox.intervals import Interval
from idiovox.phones.labeller import runs
from idiovox.stats.subspaces import unit_length

LEAST_WINDOWS = 3
"""Of each voice."""
SHORT_AND_LONG_S = (16, 36)
"""Of speech. Between these, the check grows stricter, since chance splits grow rarer."""
_SEPARATIONS = (0.6, 0.47)  # groups of windows that are further apart may be two voices


def two_groups(windows: np.ndarray) -> tuple[float, np.ndarray]:
    """The best split of (n, d) unit vectors in time order: how far apart its halves are, and a mask of one.

    The separation is 0 if windows are as alike across the groups as within them, and 1 if the groups have
    nothing in common.
    """
    padded = np.pad(windows, ((1, 1), (0, 0)))
    smooth = windows + 0.4 * (padded[:-2] + padded[2:])  # people speak in turns
    smooth -= smooth.mean(axis=0)
    best = (0.0, np.zeros(len(windows), bool))
    for axis in np.linalg.svd(smooth[:: len(smooth) // 200 + 1], full_matrices=False)[2][:2]:
        group = smooth @ axis > 0
        for _ in range(6):
            if min(group.sum(), (~group).sum()) < LEAST_WINDOWS:
                break
            one, other = smooth[group].mean(axis=0), smooth[~group].mean(axis=0)
            group = (smooth - (one + other) / 2) @ (one - other) > 0
        sizes = np.array([group.sum(), (~group).sum()])
        if sizes.min() >= LEAST_WINDOWS:
            sums = np.stack([windows[group].sum(axis=0), windows[~group].sum(axis=0)])
            within = np.sum(np.vecdot(sums, sums) - sizes) / np.sum(sizes * (sizes - 1))
            across = sums[0] @ sums[1] / sizes.prod()
            # Small groups look apart by chance, since they were chosen to.
            separation = (within - across - 0.1 / sizes.min()) / max(within, 0.15)
            best = max(best, (float(separation), group), key=lambda found: found[0])
    return best


def window_vectors(source: Source, model: Model, *, narrow: bool) -> np.ndarray:
    traits = source.traits
    centre = traits.counts @ model[f"mean_{band_name(narrow)}"] / traits.counts.sum()
    return unit_length(damp(traits.windows - centre.astype(np.float32), model))


def likely_turns(source: Source, model: Model, *, narrow: bool) -> tuple[Interval, ...]:
    """Turns labelled ``voice 1`` and ``voice 2`` in file time; empty if the speech is all alike."""
    if source.speech.spoken.sum() < 2 * LEAST_WINDOWS * WINDOW_FRAMES:
        return ()
    separation, group = two_groups(window_vectors(source, model, narrow=narrow))
    if separation <= np.interp(source.speech.speech_s, SHORT_AND_LONG_S, _SEPARATIONS):
        return ()
    frames = np.flatnonzero(source.speech.spoken)
    firsts, _ = runs(group)
    # A change of speaker is likeliest at the longest pause near the edge of a window.
    gaps, reach = np.diff(frames, prepend=frames[0]), WINDOW_FRAMES // 2
    nearness = 1 - np.abs(np.arange(-reach, reach)) / (2 * reach)
    cuts = [
        edge - reach + (gaps[edge - reach : edge + reach] * nearness).argmax()
        for edge in firsts[1:] * WINDOW_FRAMES
    ]
    starts, ends = frames[[0, *cuts]], frames[np.array([*cuts, len(frames)]) - 1] + 1
    spans = source.speech.sound.file_times(starts, ends)
    return tuple(Interval(*span, f"voice {turn % 2 + 1}") for turn, span in enumerate(spans))
