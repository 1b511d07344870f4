import numpy as np
import pytest
from audio_files import RATE_HZ, hiss, speech
from scipy import signal

from idiovox import InputError
from idiovox.dsp.channels import Channel
from idiovox.dsp.codecs import CODECS
from idiovox.dsp.simulation import simulate

SPEECH = speech(seconds=2)


def through(channel, samples=SPEECH, seed=0, rate_hz=RATE_HZ):
    return simulate(samples, rate_hz, channel, np.random.default_rng(seed))


def snr_db(clean, changed):
    return 10 * np.log10(np.sum(clean**2) / np.sum((changed - clean) ** 2))


@pytest.mark.parametrize(
    "channel", [*CODECS, "telephone", "handset", "reverb:0.3", "babble:10", "noise:10,mp3:16k,g726:24k"]
)
def test_the_sound_changes_and_its_timing_does_not(channel):
    result = through(channel)
    assert (result.shape, result.dtype) == (SPEECH.shape, np.float32)
    cross = signal.csd(SPEECH, result, nperseg=4096)[1][80:800]
    assert np.fft.irfft(np.pad(cross / np.abs(cross), (80, 1249))).argmax() in (0, 1, 4095)
    assert snr_db(SPEECH, result) < 50


@pytest.mark.parametrize(
    ("low", "high"), [("opus:8k", "opus:48k"), ("mp3:8k", "mp3:64k"), ("g726:16k", "g726:40k")]
)
def test_a_higher_bit_rate_is_truer(low, high):
    assert snr_db(SPEECH, through(high)) > snr_db(SPEECH, through(low)) + 3


@pytest.mark.parametrize("noise", ["noise", "babble"])
def test_the_snr_is_that_of_the_speech_without_pauses(noise):
    samples = np.pad(hiss(RATE_HZ, -20, 5), (0, 3 * RATE_HZ))
    assert 20 * np.log10(np.std(through(f"{noise}:15", samples) - samples)) == pytest.approx(-35, abs=0.2)


def test_echoes_fall_60_db_in_the_reverberation_time():
    response = through("reverb:0.5", signal.unit_impulse(RATE_HZ))
    early, late = (np.sum(response[start : start + 1600] ** 2) for start in (400, 4400))
    assert 10 * np.log10(early / late) == pytest.approx(30, abs=1.5)


def test_each_telephone_is_narrow_and_has_its_own_handset():
    noise = hiss(2 * RATE_HZ, -20, 5)
    first, second = (
        10 * np.log10(signal.welch(through("telephone,alaw", noise, seed), nperseg=320)[1]) for seed in (1, 2)
    )
    for level_db in (first, second):  # lines are 50 Hz apart
        assert level_db[10:60].mean() > level_db[84:].max() + 50
    assert np.std((first - second)[10:60]) > 1
    assert (through("telephone") == through("telephone")).all()


@pytest.mark.parametrize("length", [0, 1, 100, 5001])
def test_any_length_at_any_rate(length):
    result = through("reverb:0.1,telephone,opus", hiss(length, -20), rate_hz=22050)
    assert len(result) == length and np.isfinite(result).all()


def test_text_is_read_as_people_type_it():
    channel = Channel.parse(" Noise: 15 dB, µ-law + G.726:24 kbps,reverb:0,4s, telephone")
    assert channel == Channel(reverb_s=0.4, snr_db=15, telephone=True, codecs=(("mulaw", None), ("g726", 24)))
    assert Channel.parse(str(channel)) == channel


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("amr", "no encoder for AMR"),
        ("amr:12k", "no encoder for AMR"),
        ("phone", "unknown"),
        ("", "unknown"),
        ("noise", "SNR"),
        ("noise:nan", "SNR"),
        ("reverb:400", "seconds"),
        ("opus:1k", "from 6"),
        ("g726:20k", "16k, 24k"),
        ("mulaw:32k", "one bit rate"),
    ],
)
def test_an_unusable_channel_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        Channel.parse(text)
