import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call
from scipy import signal

from idiovox.dsp.harmonic_ltas import pitch_corrected_ltas
from idiovox.dsp.ltas import LINES_HZ, LtasAccumulator, band_lines, ltas
from idiovox.errors import InputError
from idiovox.stats.indices import sddd


def coloured(seconds, rate_hz):
    noise = np.random.default_rng(0).normal(size=round(seconds * rate_hz))
    return 0.01 * signal.lfilter([1], [1, -1.2, 0.6], noise)


def buzz(f0_hz, rate_hz=16_000):
    phase = np.cumsum(np.linspace(f0_hz * 0.9, f0_hz * 1.1, 2 * rate_hz)) / rate_hz
    pulses = sum(np.cos(2 * np.pi * k * phase) for k in range(1, int(7000 / f0_hz)))
    return 0.002 * signal.lfilter([1], [1, -1.5, 0.7], pulses)


@pytest.mark.parametrize("rate_hz", [11_025, 12_800, 16_000, 44_100])
def test_it_is_welchs_density_on_the_papers_lines(rate_hz):
    samples = coloured(2, rate_hz) + 0.2
    lines_hz, density = signal.welch(samples, rate_hz, nperseg=round(rate_hz / 12.5))
    assert np.allclose(lines_hz[1:401], LINES_HZ)
    assert np.allclose(ltas(samples, rate_hz), 10 * np.log10(density[1:401]), atol=0.01)


def test_it_agrees_with_praat():
    samples = coloured(30, 44_100)
    theirs = call(parselmouth.Sound(samples, 44_100), "To Ltas", 12.5)
    theirs_db = np.array([call(theirs, "Get value at frequency", hz, "Linear") for hz in LINES_HZ])
    difference = ltas(samples, 44_100) - 20 * np.log10(2e-5) - theirs_db
    assert abs(difference.mean()) < 0.05
    assert difference.std() < 0.2


@given(st.lists(st.integers(0, 32_000), max_size=6))
def test_where_blocks_are_cut_does_not_matter(cuts):
    samples, accumulator = coloured(2, 16_000), LtasAccumulator(16_000)
    for block in np.split(samples, sorted(cuts)):
        accumulator.add(block)
    assert np.allclose(accumulator.result(), ltas(samples, 16_000), atol=1e-3)


def test_silence_and_gain_leave_the_shape_alone():
    samples = np.pad(coloured(2, 16_000), 1280)
    plain = ltas(samples, 16_000)
    assert np.allclose(ltas(np.pad(samples, 640 * 500), 16_000), plain, atol=1e-3)
    assert np.allclose(ltas(samples * 1e-5, 16_000), plain - 100, atol=1e-3)


def test_any_rate_keeps_a_tone_on_its_line_and_no_line_is_made_up():
    tone = np.sin(2 * np.pi * 4800 * np.arange(22_254) / 22_254)
    assert LINES_HZ[ltas(tone, 22_254).argmax()] == 4800
    assert np.array_equal(np.isnan(ltas(coloured(1, 8000), 8000)), LINES_HZ >= 4000)


@pytest.mark.parametrize("samples", [np.zeros(9000), np.ones(100), np.full(9000, np.nan), np.ones((9000, 2))])
def test_audio_without_a_spectrum_is_refused(samples):
    with pytest.raises(InputError):
        ltas(samples, 16_000)


def test_a_band_includes_its_edges():
    assert LINES_HZ[band_lines(300, 3400)][[0, -1]].tolist() == [300, 3400]


def test_pitch_correction_removes_the_harmonics_and_agrees_with_praat():
    low, high, band = buzz(110), buzz(220), band_lines(250, 4900)
    corrected = pitch_corrected_ltas([high], 16_000)
    assert sddd(ltas(low, 16_000), ltas(high, 16_000), lines=band) > 5
    assert sddd(pitch_corrected_ltas([low], 16_000), corrected, lines=band) < 0.6
    options = (75, 600, 5000, 100, 0.0001, 0.02, 1.3)
    theirs = call(parselmouth.Sound(high, 16_000), "To Ltas (pitch-corrected)", *options)
    theirs_db = [call(theirs, "Get value at frequency", hz, "Linear") for hz in LINES_HZ]
    assert sddd(corrected, theirs_db, lines=band) < 1


def test_pitch_correction_needs_a_voice():
    with pytest.raises(InputError, match="voiced"):
        pitch_corrected_ltas([np.zeros(16_000, np.float32)], 16_000)
