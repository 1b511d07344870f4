"""Speed and memory of the two studies' arithmetic, in CPU time on one thread."""

import tracemalloc

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

from benchmarks.measuring import Row, cpu_s
from idiovox.dsp.ltas import ltas
from idiovox.dsp.token_spectra import frame_spectra, token_frames
from idiovox.stats.pairs import all_pairs
from idiovox.studies.languages import study_spectra

RECORDINGS = 10_000
TOKENS = 1000


def praat_token_spectra(samples: np.ndarray, middles_s: np.ndarray) -> None:
    """Each token's FFT, LPC-14 and LPC-21 spectrum, without even pooling them into channels."""
    sound = parselmouth.Sound(samples, 16_000)
    for middle_s in middles_s:
        part = sound.extract_part(middle_s - 0.016, middle_s + 0.016)
        spectra = [part.to_spectrum()]
        for order in (14, 21):
            model = call(part, "To LPC (autocorrelation)", order, 0.016, 0.01, 50)
            spectra.append(call(model, "To Spectrum (slice)", 0.016, 31.25, 0, 50))
        for spectrum in spectra:
            np.square(spectrum.values).sum(axis=0)


def whole_study(spectra: np.ndarray) -> list[Row]:
    """One language, so that all the pairs fall in one condition, which takes the most memory."""
    speakers = [str(row // 10) for row in range(len(spectra))]
    tracemalloc.start()
    seconds = cpu_s(lambda: study_spectra(spectra, speakers, ["en"] * len(spectra)))
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    work = f"Language study of {len(spectra):,} spectra"
    return [Row(work, seconds), Row(f"{work}, peak allocation", peak_mb, unit="MB")]


def run() -> list[Row]:
    rng = np.random.default_rng(0)
    samples = rng.normal(size=60 * 44_100) / 10
    sound, middles_s = parselmouth.Sound(samples, 44_100), 0.08 * np.arange(1, TOKENS + 1)
    speech = samples[: round(middles_s[-1] + 1) * 16_000]
    spectra = rng.normal(size=(RECORDINGS // 10, 400)).repeat(10, 0) + 3 * rng.normal(size=(RECORDINGS, 400))
    with threadpool_limits(1):
        return [
            Row(
                "LTAS of 60 s at 44.1 kHz, against Praat's To Ltas",
                cpu_s(lambda: ltas(samples, 44_100), 3),
                cpu_s(lambda: call(sound, "To Ltas", 12.5), 3),
            ),
            Row(
                f"FFT, LPC-14 and LPC-21 of {TOKENS:,} tokens, against a Parselmouth loop",
                cpu_s(lambda: frame_spectra(token_frames([speech], middles_s)), 3),
                cpu_s(lambda: praat_token_spectra(speech, middles_s)),
            ),
            Row(
                f"SDDD of all pairs of {RECORDINGS:,} spectra, against SciPy's pdist",
                cpu_s(lambda: all_pairs(spectra), 2),
                cpu_s(lambda: pdist(spectra - spectra.mean(axis=1, keepdims=True))),
            ),
            *whole_study(spectra),
        ]
