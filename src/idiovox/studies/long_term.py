"""A recording's LTAS, as the language study takes it."""

from dataclasses import dataclass, replace

import numpy as np

from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.harmonic_ltas import pitch_corrected_ltas
from idiovox.dsp.ltas import LtasAccumulator
from idiovox.errors import InputError
from idiovox.io.audio.reader import AudioReader
from idiovox.recording import Entry
from idiovox.studies.measuring import with_bandwidth
from idiovox.verbs.phones import speech_spans


@dataclass(frozen=True, eq=False)
class LongTerm:
    levels_db: np.ndarray
    rate_hz: float
    bandwidth_hz: float
    cautions: tuple[str, ...]


def measure_long_term(entry: Entry, *, speech_only: bool, pitch_corrected: bool) -> LongTerm:
    recording = entry.recording
    if speech_only:
        if not (spans := tuple(speech_spans(recording))):
            raise InputError(f"{recording} has no speech. Take it out of the corpus.")
        recording = replace(recording, spans=spans, turns=None, speaker=None)
    reader = AudioReader(recording)
    blocks, bandwidth_hz = with_bandwidth(reader)
    if pitch_corrected:
        levels_db = pitch_corrected_ltas(blocks, RATE_HZ)
    else:
        accumulator = LtasAccumulator(RATE_HZ)
        for block in blocks:
            accumulator.add(block)
        levels_db = accumulator.result()
    return LongTerm(levels_db, reader.facts.rate_hz, bandwidth_hz, reader.facts.cautions)
