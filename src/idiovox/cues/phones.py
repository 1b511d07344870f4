"""Each phone's spectrum and its movement, at onset, middle and offset, against the same phone's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.cues.base import Measurement, Model, means_of
from idiovox.cues.cellwise import CellwiseCue
from idiovox.cues.pieces import around
from idiovox.cues.source import Source
from idiovox.dsp.features import DB, INPUT_SCALE, MELS_HZ
from idiovox.dsp.quality import TELEPHONE_MELS, network_top_hz
from idiovox.phones.inventory import UNITS
from idiovox.phones.labeller import moving_spectra, runs
from idiovox.phones.viterbi import STATES

_CEPSTRA = (28, 24, 16)  # of the spectrum, and of its slope and curve in time
_BANDS = len(MELS_HZ)


def cepstral_map(bands: np.ndarray, count: int) -> np.ndarray:
    """(64, count) the orthonormal cosine transform of the mel bands in a mask."""
    size = bands.sum()
    cosines = np.zeros((_BANDS, count), np.float32)
    cosines[bands] = np.cos(np.outer(np.arange(size) + 0.5, np.arange(count)) * np.pi / size)
    return cosines / np.linalg.norm(cosines, axis=0)


def _shared_bands(pairing: str) -> np.ndarray:
    return np.ones(_BANDS, bool) if pairing == "wide" else TELEPHONE_MELS


@dataclass(frozen=True, eq=False)
class PhoneSpectra:
    """The middle of one phone on both sides, in dB from each side's mean speech spectrum."""

    ipa: str
    frequencies_hz: np.ndarray
    known_db: np.ndarray
    questioned_db: np.ndarray
    population_db: np.ndarray
    population_sd_db: np.ndarray


class PhonesCue(CellwiseCue):
    name = "phones"
    kept = 40

    def measure(self, source: Source) -> Measurement:
        labelling, bandwidth_hz = source.speech.labelling, source.speech.sound.spectrogram.bandwidth_hz
        counts, sums = labelling.counts[1:], labelling.sums[1:]
        measured = means_of(counts, sums)
        measured.values[:, :_BANDS] -= sums[:, :_BANDS].sum(axis=0) / counts.sum()  # the channel
        measured.values[:, np.tile(network_top_hz(bandwidth_hz or 0) < MELS_HZ, len(_CEPSTRA))] = np.nan
        return measured

    def pieces(self, source: Source) -> Measurement:
        speech, whole, count = source.speech, self.measure(source), source.piece_of[-1] + 1
        counts, sums = (np.zeros((count, *x.shape), np.float32) for x in (whole.counts, whole.values))
        for frames, steps, shares in speech.labelling.shares:
            spectra = moving_spectra(speech.sound.spectrogram, frames)
            chances = np.zeros((len(spectra), STATES), np.float32)
            chances.put(steps.cumsum(dtype=int), shares / 255)
            for start, end in zip(*runs(piece_of := source.piece_of[frames]), strict=True):
                counts[piece_of[start]] += chances[start:end, 1:].sum(axis=0)
                sums[piece_of[start]] += chances[start:end, 1:].T @ spectra[start:end]
        return around(means_of(counts, sums), whole)

    def smoothing(self, pairing: str) -> np.ndarray:
        from scipy.linalg import block_diag

        return block_diag(*(cepstral_map(_shared_bands(pairing), count) for count in _CEPSTRA))

    def fit_cells(self, centred: Measurement, speakers: np.ndarray, pairing: str) -> Model:
        weights = self.reliability(centred.counts[:, 1::3]) ** 2 + 1e-6
        squares = np.einsum("nc,ncd->cd", weights, centred.values[:, 1::3, :_BANDS] ** 2)
        return super().fit_cells(centred, speakers, pairing) | {
            "sd": np.sqrt(squares / weights.sum(0)[:, None])
        }

    def spectra(
        self, sides: tuple[Measurement, Measurement], model: Model, pairing: str, phones: Sequence[str]
    ) -> list[PhoneSpectra]:
        """Of each of these units, over the band that the sides share."""
        means = np.mean([model[key] for key in ("mean_wide", "mean_narrow") if key in model], axis=0)
        curves = np.stack(
            [*(side.values[1::3, :_BANDS] for side in sides), means[1::3, :_BANDS], model["sd"]]
        )
        bands = _shared_bands(pairing) & ~np.isnan(curves).any(axis=(0, 1))
        return [
            PhoneSpectra(UNITS[unit], MELS_HZ[bands], *(DB / INPUT_SCALE * curves[:, unit][:, bands]))
            for unit in map(UNITS.index, phones)
        ]
