from dataclasses import replace

import numpy as np
import pytest

import idiovox
from idiovox.calibration.profiled import ProfiledPassage
from idiovox.cues.base import Measurement
from idiovox.cues.segments import measure_segments
from idiovox.engine.examining import examine
from idiovox.engine.model import AudioPrint


@pytest.fixture(scope="session")
def made_up(voices):
    """Gives passages without audio: one real profile, moved by a draw for the speaker and one for the session."""
    found = examine((voices["june-fr-1"][:96000], 16000), idiovox.load_system())
    real, segments = found.profile(["phones", "traits", "prosody"]), measure_segments(found)

    def passage(speaker, session, *, sex="f", corpus="", bandwidth_hz=8000, audio=None):
        voice, day = np.random.default_rng(speaker), np.random.default_rng([speaker, session, 1])
        measurements = dict(real.measurements)
        for cue, spread in (("traits", 1.5), ("prosody", 0.3)):
            counts, values = measurements[cue].counts, measurements[cue].values
            shape = values.shape[-1] if cue == "traits" else values.shape
            moved = voice.normal(size=shape) + spread * day.normal(size=shape)
            measurements[cue] = Measurement(counts, (values + values.std() * moved).astype(np.float32))
        marks = np.random.default_rng(audio or [speaker, session]).integers(1 << 14, size=300)
        prints = (AudioPrint(f"{speaker}-{session}", np.sort(marks << 24 | np.arange(300))),)
        profile = replace(
            real, measurements=measurements, bandwidth_hz=bandwidth_hz, speech_s=10 + session, prints=prints
        )
        columns = {"sex": sex, "corpus": corpus}
        return ProfiledPassage(f"s{speaker}", str(session), (session,), columns, profile, segments=segments)

    return passage
