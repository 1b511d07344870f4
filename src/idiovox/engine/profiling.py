"""From speech to a Profile: one measurement for each cue, and the conditions that they were taken in."""

from collections.abc import Iterable, Sequence

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import Measurement, pooled
from idiovox.cues.source import Source
from idiovox.dsp.landmarks import landmarks, repeated_frames
from idiovox.engine.familiarity import outline
from idiovox.engine.model import AudioPrint, Profile
from idiovox.engine.refusals import LEAST_SPEECH_S, refusal
from idiovox.engine.wording import pooled_triplets, triplets
from idiovox.errors import UnusableSpeechError


def marks_and_repeats(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """The audio's landmarks, and which of its frames of speech repeat earlier ones."""
    mel, spoken = source.speech.sound.spectrogram.mel, source.speech.spoken
    marks = landmarks(mel, spoken)
    return marks, repeated_frames(marks, mel, spoken)[spoken]


def profile_of(source: Source, cues: Iterable[str]) -> Profile:
    """Without the search for other voices, which `Examination.profile` adds. Audio that repeats counts once."""
    speech = source.speech
    spectrogram = speech.sound.spectrogram
    if reason := refusal(speech):
        raise reason
    marks, repeated = source.once(marks_and_repeats)
    new = 1 - float(repeated.mean())
    measurements = {cue: CUES[cue].measure(source) for cue in dict.fromkeys([*cues, "ltas"])}
    return Profile(
        {cue: Measurement(found.counts * new, found.values) for cue, found in measurements.items()},
        round(speech.speech_s * new, 2),
        spectrogram.bandwidth_hz or 0,
        speech.snr_db or 0,
        speech.labelling.clarity,
        triplets(speech),
        outline(source),
        (AudioPrint(str(speech.sound.recording), marks),),
    )


def pool(profiles: Sequence[Profile]) -> Profile:
    """One side's profile, in the band that all its recordings have."""
    amounts_s = [profile.speech_s for profile in profiles]
    prints = tuple(one for profile in profiles for one in profile.prints)
    if sum(amounts_s) < LEAST_SPEECH_S:
        raise UnusableSpeechError(
            f"it holds too little speech ({sum(amounts_s):.1f} s).",
            f"Give {LEAST_SPEECH_S} s or more.",
            subject=", ".join(one.name for one in prints) or "The speech",
        )
    if len(profiles) == 1:
        return profiles[0]
    return Profile(
        {
            cue: pooled([profile.measurements[cue] for profile in profiles])
            for cue in profiles[0].measurements
        },
        round(sum(amounts_s), 2),
        min(profile.bandwidth_hz for profile in profiles),
        float(np.average([profile.snr_db for profile in profiles], weights=amounts_s)),
        float(np.average([profile.clarity for profile in profiles], weights=amounts_s)),
        pooled_triplets([profile.triplets for profile in profiles]),
        np.average([profile.outline for profile in profiles], axis=0, weights=amounts_s),
        prints,
        tuple(caution for profile in profiles for caution in profile.cautions),
    )
