"""What keeps a recording from giving a likelihood ratio."""

import numpy as np

from idiovox.errors import UnusableSpeechError
from idiovox.phones.inventory import CLASS_OF_UNIT, CLASSES
from idiovox.phones.speech import Speech

LEAST_SPEECH_S = 1.5
"""For one side of a comparison."""
_LEAST_IN_A_FILE_S = 0.5
_LEAST_BANDWIDTH_HZ = 2400
_LEAST_SNR_DB = 2
_LEAST_AGREEMENT = 0.45
_VOWEL_SHARES = (0.12, 0.9)


def refusal(speech: Speech) -> UnusableSpeechError | None:
    """Why this audio can give no likelihood ratio, if there is a reason."""
    found = _cause_and_remedy(speech)
    return UnusableSpeechError(*found, subject=speech.sound.recording) if found else None


def _cause_and_remedy(speech: Speech) -> tuple[str, str] | None:
    spectrogram, agreement = speech.sound.spectrogram, speech.labelling.agreement
    if not spectrogram.live.any():
        return "it is silent.", "Check the file and its channel."
    if speech.speech_s < _LEAST_IN_A_FILE_S:
        found = f"too little speech ({speech.speech_s:.1f} s)" if speech.speech_s else "no speech"
        return (
            f"it holds {found}, besides pauses, noise or tones.",
            f"Give {LEAST_SPEECH_S} s of speech or more.",
        )
    if (speech.snr_db or 0) < _LEAST_SNR_DB:
        return "it is steady noise, or its speech is no louder than the noise.", "Give a clearer recording."
    if (spectrogram.bandwidth_hz or 0) < _LEAST_BANDWIDTH_HZ:
        return (
            f"it holds no speech above {spectrogram.bandwidth_hz:.0f} Hz, only noise, tones or nothing.",
            "Give a recording with the telephone band or more.",
        )
    vowels = np.mean(CLASS_OF_UNIT[speech.labelling.units[speech.spoken]] == CLASSES.index("vowel"))
    if not _VOWEL_SHARES[0] <= vowels <= _VOWEL_SHARES[1]:
        remedy = (
            "Give running speech." if agreement is None else "Label all the phones, or leave out the labels."
        )
        return f"it is not ordinary speech: vowels make {vowels:.0%} of it.", remedy
    if agreement is not None and agreement < _LEAST_AGREEMENT:
        return (
            f"its labels do not match its sound: only {agreement:.0%} of the labelled time sounds like that "
            "class of phone.",
            "Check that they belong to this file, or leave them out.",
        )
    return None
