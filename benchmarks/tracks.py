"""CPU time of the F0 and formant tracks beside Praat's, on the example recordings."""

from functools import partial

import numpy as np
import parselmouth

from benchmarks.measuring import EXAMPLES, Row, cpu_s
from idiovox.dsp.formants import formant_track
from idiovox.dsp.pitch import CEILING_HZ, FLOOR_HZ, HOP_S, f0_track
from idiovox.io.audio.reader import read_samples


def run() -> list[Row]:
    rows = []
    for rate_hz in (8000, 16000, 44100):
        samples = np.concatenate([read_samples(path, rate_hz) for path in sorted(EXAMPLES.glob("*-1.flac"))])
        sound = parselmouth.Sound(samples.astype(float), rate_hz)
        count, ceiling_hz = (4, 4000) if rate_hz == 8000 else (5, 5500)
        for name, ours, praat in [
            ("F0", f0_track, partial(sound.to_pitch, HOP_S, FLOOR_HZ, CEILING_HZ)),
            ("Formant", formant_track, partial(sound.to_formant_burg, HOP_S, count, ceiling_hz)),
        ]:
            ours_ms, peer_ms = (
                1000 * cpu_s(work, 3) / sound.duration for work in (partial(ours, samples, rate_hz), praat)
            )
            work = f"{name} track at {rate_hz / 1000:g} kHz, beside Praat"
            rows.append(Row(work, ours_ms, peer_ms, "CPU ms per audio second"))
    return rows
