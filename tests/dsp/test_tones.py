import numpy as np
import pytest

from idiovox import Recording
from idiovox.dsp.tones import tone_frames
from idiovox.phones.speech import analyse_sound

RATE = 16000
TONES = {  # Hz; seconds on, and of a whole period
    "American ringing": ((440, 480), 2, 6),
    "British ringing": ((400, 450), 0.4, 0.6),
    "European ringing": ((425,), 1, 5),
    "busy": ((480, 620), 0.5, 1),
    "dial": ((350, 440), 4, 4),
}


def tone(name):
    """4 s of it over a faint hiss, and which frames it sounds in."""
    (frequencies_hz, on_s, period_s), time_s = TONES[name], np.arange(4 * RATE) / RATE
    on = time_s % period_s < on_s
    waves = np.sin(2 * np.pi * np.outer(frequencies_hz, time_s)).mean(axis=0)
    return 0.5 * waves * on + np.random.default_rng(0).normal(0, 1e-3, len(on)), on[::160]


def spectrogram(samples):
    return analyse_sound(Recording(samples, RATE)).spectrogram


@pytest.mark.parametrize("name", TONES)
def test_a_loud_tone_is_left_out_and_the_speech_after_it_is_kept(name, voices):
    (ringing, on), speech = tone(name), voices["june-fr-1"][: 5 * RATE] / 10
    found, alone = spectrogram(np.r_[ringing, speech]), spectrogram(speech)
    assert not found.live[: len(on)][on].any()
    assert found.live[len(on) :].sum() >= alone.live.sum() - 10
    assert found.loud[len(on) :].sum() == pytest.approx(alone.loud.sum(), rel=0.15)


def test_speech_noise_and_a_few_frames_hold_no_tone(voices):
    for samples in (*voices.values(), np.random.default_rng(0).normal(0, 0.1, RATE), tone("dial")[0][:3000]):
        found = spectrogram(samples)
        assert not tone_frames(found.mel, found.power).any()


def test_a_tone_alone_is_not_called_silence():
    assert spectrogram(tone("dial")[0]).live.all()
