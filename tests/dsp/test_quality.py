import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import idiovox
from idiovox.dsp.features import log_mel_of
from idiovox.dsp.spectrogram import SpectrogramAccumulator


@given(st.lists(st.integers(0, 50_000), max_size=4), st.integers(0, 50_000))
def test_where_blocks_are_cut_does_not_change_the_spectrogram(cuts, length):
    samples, spectra = (
        np.random.default_rng(0).normal(size=length).astype(np.float32),
        SpectrogramAccumulator(),
    )
    for block in np.split(samples, sorted(cuts)):
        spectra.add(block)
    mel = spectra.result(most_hz=8000).mel
    assert len(mel) == length // 160
    np.testing.assert_allclose(mel, log_mel_of(samples), atol=1e-4)


@pytest.mark.parametrize("top_hz", [3000, 3400, 4000, 5500])
def test_bandwidth_comes_from_the_signal(top_hz, voices):
    limited = soxr.resample(soxr.resample(voices["june-fr-1"], 16000, 2 * top_hz), 2 * top_hz, 48000)
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(limited))
    for samples in (limited, limited + hiss):
        assert idiovox.inspect((samples, 48000)).bandwidth_hz == pytest.approx(top_hz, rel=0.1)


def test_crudely_upsampled_telephone_speech_is_narrowband(voices):
    line = soxr.resample(voices["june-fr-1"], 16000, 8000)
    assert idiovox.inspect((line.repeat(2), 16000)).bandwidth_hz <= 4000


@pytest.mark.parametrize("snr_db", [10, 20, 30])
def test_snr_follows_added_noise(snr_db, voices):
    speech = voices["allison-en-2"]
    samples = np.pad(speech, 48000)
    noise = np.random.default_rng(0).normal(0, speech.std() * 10 ** (-snr_db / 20), len(samples))
    assert idiovox.inspect((samples + noise, 16000)).snr_db == pytest.approx(snr_db + 1, abs=2)


def test_a_filter_is_not_a_band_limit(voices):
    dull = signal.lfilter([0.1], [1, -0.9], voices["allison-en-1"])
    assert idiovox.inspect((dull, 16000)).bandwidth_hz > 6000
