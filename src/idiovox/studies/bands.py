"""Which frequency bands carry the speaker, and which the language."""

from dataclasses import dataclass

import numpy as np

from idiovox.stats.pairs import summed_squares

BAND_HZ = 250


@dataclass(frozen=True)
class Band:
    """A band's mean part of SDDD², in dB². Over all bands, each field adds up to the mean SDDD².

    Attributes:
        repeat_db2: In pairs of one speaker and one language.
        speaker_db2: In pairs of two speakers and one language.
        language_db2: In pairs of one speaker and two languages.
    """

    low_hz: float
    high_hz: float
    repeat_db2: float | None
    speaker_db2: float | None
    language_db2: float | None


def measure_bands(
    spectra: np.ndarray, lines_hz: np.ndarray, speakers: np.ndarray, languages: np.ndarray
) -> tuple[Band, ...]:
    """The bands of spectra (recordings, lines), from each recording's speaker and language number."""
    centred = spectra - spectra.mean(axis=1, keepdims=True)
    numbers, starts = np.unique(np.ceil(lines_hz / BAND_HZ), return_index=True)
    repeat, repeats = summed_squares(centred, speakers * (languages.max() + 1) + languages)
    kinds = [(repeat, repeats)]
    for labels in (languages, speakers):
        squares, pairs = summed_squares(centred, labels)
        kinds.append((squares - repeat, pairs - repeats))
    columns = [
        np.add.reduceat(squares / pairs / len(lines_hz), starts).tolist() if pairs else [None] * len(starts)
        for squares, pairs in kinds
    ]
    return tuple(
        Band(
            max(BAND_HZ * (number - 1), lines_hz[0].item()),
            min(BAND_HZ * number, lines_hz[-1].item()),
            *parts,
        )
        for number, *parts in zip(numbers.tolist(), *columns, strict=True)
    )
