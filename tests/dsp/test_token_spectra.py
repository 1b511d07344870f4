import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call
from scipy import linalg, signal
from single_tokens import token_spectra

from idiovox.dsp.lpc import autocorrelation, lpc, lpc_power
from idiovox.dsp.token_spectra import channels, token_frames
from idiovox.errors import InputError

POLES = 0.96 * np.exp(2j * np.pi * np.array([700, -700, 2200, -2200]) / 16_000)
FILTER = np.poly(POLES).real
SAMPLES = 0.01 * signal.lfilter([1], FILTER, np.random.default_rng(0).normal(size=48_000))


def test_lpc_recovers_a_known_filter():
    assert np.allclose(lpc(SAMPLES * np.hanning(len(SAMPLES)), 4)[0], FILTER, atol=0.02)


def test_lpc_solves_the_normal_equations_and_keeps_the_power():
    frames = SAMPLES[:3072].reshape(2, 3, 512) * np.hamming(512)
    coefficients, error = lpc(frames, 14)
    lags = np.correlate(frames[1, 2], frames[1, 2], "full")[511:526]
    assert np.allclose(autocorrelation(frames, 14)[1, 2], lags)
    assert np.allclose(-coefficients[1, 2, 1:], linalg.solve_toeplitz(lags[:-1], lags[1:]), atol=1e-4)
    assert lpc_power(coefficients, error, 8192).mean(axis=-1)[1, 2] == pytest.approx(lags[0], rel=0.01)


def test_lpc_agrees_with_praat():
    sound = parselmouth.Sound(SAMPLES[:800], 16_000)  # one frame: Praat's Gaussian window is twice as long
    theirs = call(call(sound, "To LPC (autocorrelation)", 14, 0.025, 0.01, 1e6), "Down to Matrix (lpc)")
    window = np.exp(-48 * ((np.arange(800) - 399.5) / 801) ** 2) - np.exp(-12)
    ours, _ = lpc((SAMPLES[:800] - SAMPLES[:800].mean()) * window, 14)
    assert np.allclose(ours[1:], theirs.values[:, 0], atol=0.01)


def test_lpc_is_stable_on_silence_and_on_a_tone():
    coefficients, error = lpc(np.stack([np.zeros(512), np.sin(np.arange(512)) * np.hanning(512)]), 21)
    assert coefficients[0].tolist() == [1] + [0] * 21
    assert error[0] == 0
    assert np.abs(np.roots(coefficients[1])).max() < 1


@pytest.mark.parametrize("spectrum", ["fft", "lpc14", "lpc21"])
@pytest.mark.parametrize("scale", ["mel24", "linear128"])
def test_tokens_show_the_pre_emphasised_filter(spectrum, scale):
    found = token_spectra(SAMPLES, np.arange(0.05, 2.9, 0.02), spectra=[spectrum], scales=[scale])
    centres_hz, triangles = channels(scale)
    _, response = signal.freqz([1, -0.97], FILTER, 257, include_nyquist=True)
    expected = 1e-4 * np.sum(np.hamming(512) ** 2) * np.abs(response) ** 2 @ triangles
    error_db = 10 * np.log10(np.mean(10 ** (found[spectrum, scale] / 10), axis=0) / expected)
    assert len(centres_hz) == {"mel24": 24, "linear128": 128}[scale]
    assert np.median(np.abs(error_db)) < 0.6
    assert np.abs(error_db[centres_hz > 300]).max() < 3  # LPC on 32 ms overshoots a sharp peak


@given(st.lists(st.integers(0, 8000), max_size=5))
def test_frames_do_not_depend_on_where_blocks_are_cut(cuts):
    padded = np.pad(signal.lfilter([1, -0.97], [1], np.append(SAMPLES[:8000], 0)), 256)
    cut, window = [padded[middle : middle + 512] for middle in (4000, 0, 7990, 160)], np.hamming(512)
    expected = [(frame - np.average(frame, weights=window)) * window for frame in cut]
    frames = token_frames(np.split(SAMPLES[:8000], sorted(cuts)), np.array([4000, 0, 7990, 160]) / 16_000)
    assert np.allclose(frames, expected)


def test_an_offset_changes_nothing():
    assert np.allclose(token_frames([SAMPLES + 0.3], [1]), token_frames([SAMPLES], [1]))


def test_gain_only_shifts_and_silence_is_not_a_number():
    samples = np.append(SAMPLES[:4000], np.zeros(4000))
    loud, soft = (token_spectra(samples * gain, [0.1, 0.4]) for gain in (1, 1e-4))
    for key in loud:
        assert np.allclose(loud[key][0] - soft[key][0], 80, atol=0.01)
        assert np.isnan(loud[key][1]).all()


@pytest.mark.parametrize("choice", [{"spectra": ["lpc0"]}, {"spectra": ["lpc100"]}, {"scales": ["bark"]}])
def test_unknown_representations_are_refused(choice):
    with pytest.raises(InputError, match="Choose"):
        token_spectra(SAMPLES, [1], **choice)
