"""A recording's LTAS, as the language study takes it."""

from dataclasses import dataclass, replace

import numpy as np

from idiovox.dsp.harmonic_ltas import pitch_corrected_ltas
from idiovox.dsp.ltas import LtasAccumulator
from idiovox.errors import InputError
from idiovox.io.audio import AudioReader
from idiovox.recording import Entry

_RATE_HZ = 16_000


@dataclass(frozen=True, eq=False)
class LongTerm:
    levels_db: np.ndarray
    rate_hz: float
    cautions: tuple[str, ...]


def measure_long_term(entry: Entry, *, speech_only: bool, pitch_corrected: bool) -> LongTerm:
    recording = entry.recording
    if speech_only:
        from idiovox.system.phones import speech_spans

        if not (spans := tuple(speech_spans(recording))):
            raise InputError(f"{recording} has no speech. Take it out of the corpus.")
        recording = replace(recording, spans=spans, turns=None, speaker=None)
    reader = AudioReader(recording)
    if pitch_corrected:
        levels_db = pitch_corrected_ltas(reader.blocks(_RATE_HZ), _RATE_HZ)
    else:
        accumulator = LtasAccumulator(_RATE_HZ)
        for block in reader.blocks(_RATE_HZ):
            accumulator.add(block)
        levels_db = accumulator.result()
    return LongTerm(levels_db, reader.facts.rate_hz, reader.facts.cautions)
