"""F0 and formants against Praat, and against synthetic voices whose values are known."""

import itertools

import numpy as np
import parselmouth
import pytest
import soxr
from audio_files import RATE_HZ, hiss, speech
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from idiovox.dsp.formants import formant_track, roots
from idiovox.dsp.pitch import best_path, f0_track
from idiovox.dsp.simulation import simulate

FORMANTS_HZ = (600, 1400, 2500, 3500, 4600)


def vowel(f0_hz, rate_hz=RATE_HZ, lowest_hz=0):
    """One second of harmonics that follow ``f0_hz(t)``, through five resonances."""
    f0_hz = f0_hz(np.arange(rate_hz) / rate_hz)
    phase = 2 * np.pi * np.cumsum(f0_hz) / rate_hz
    samples = sum(
        np.sin(k * phase) / k * (lowest_hz < k * f0_hz) * (k * f0_hz < rate_hz / 2) for k in range(1, 90)
    )
    for formant_hz in FORMANTS_HZ:
        if formant_hz < rate_hz / 2:
            pole = np.exp((-np.pi * 90 + 2j * np.pi * formant_hz) / rate_hz)
            samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return samples / np.abs(samples).max()


def at_rate(name, rate_hz):
    samples = soxr.resample(speech(name, seconds=8.001), RATE_HZ, rate_hz)  # Praat then has our frame times
    return samples, parselmouth.Sound(samples.astype(float), rate_hz), (np.arange(800) + 0.5) / 100


@pytest.mark.parametrize("rate_hz", [8000, 16000, 22050])
@pytest.mark.parametrize("name", ["allison-en-1", "june-fr-1"])
def test_f0_agrees_with_praat(name, rate_hz):
    samples, sound, times = at_rate(name, rate_hz)
    pitch = sound.to_pitch(0.01, 60, 600)
    praat, ours = np.array([pitch.get_value_at_time(time) for time in times]), f0_track(samples, rate_hz)
    errors = np.abs(ours / praat - 1)[(ours > 0) & (praat > 0)]
    assert np.mean((ours > 0) == (praat > 0)) > 0.92
    assert np.median(errors) < 0.005
    assert np.mean(errors > 0.2) < 0.03


@pytest.mark.parametrize("f0_hz", [70, 110, 220, 350, 500])
@pytest.mark.parametrize(("rate_hz", "lowest_hz"), [(16000, 0), (8000, 300)])
def test_f0_follows_a_glide_from_bass_to_child_also_without_the_fundamental(f0_hz, rate_hz, lowest_hz):
    def glide(times):
        return f0_hz * (0.92 + 0.2 * times)

    found = f0_track(vowel(glide, rate_hz, lowest_hz) + hiss(rate_hz, -45), rate_hz)
    np.testing.assert_allclose(found[3:-3], glide((np.arange(100) + 0.5) / 100)[3:-3], rtol=0.012)


def test_frames_are_centred_on_their_times():
    voiced = np.flatnonzero(f0_track(np.pad(vowel(lambda t: 200 + 0 * t), RATE_HZ), RATE_HZ) > 0)
    assert voiced.mean() == pytest.approx(149.5, abs=0.5)


def test_f0_survives_a_telephone_and_any_gain():
    samples = speech(seconds=8)
    wide = f0_track(samples, RATE_HZ)
    ratios = f0_track(simulate(samples, RATE_HZ, "telephone", np.random.default_rng(0)), RATE_HZ) / wide
    assert np.mean(np.abs(ratios - 1) < 0.05) > 0.85 * np.mean(wide > 0)
    np.testing.assert_allclose(f0_track(samples / 1000, RATE_HZ), wide, rtol=1e-4)


def test_noise_and_silence_are_unvoiced():
    assert np.isnan(f0_track(hiss(5 * RATE_HZ, -20), RATE_HZ)).mean() > 0.97
    assert np.isnan(f0_track(np.zeros(RATE_HZ), RATE_HZ)).all()
    assert np.isnan(formant_track(np.zeros(RATE_HZ), RATE_HZ)).all()


@given(st.integers(0, 3000), st.sampled_from([8000, 11025, 16000, 44100]))
def test_both_tracks_have_one_frame_for_each_whole_10_ms(length, rate_hz):
    samples, count = hiss(length, -20), length * 100 // rate_hz
    assert (f0_track(samples, rate_hz).shape, formant_track(samples, rate_hz).shape) == ((count,), (count, 4))


@given(st.integers(1, 7), st.integers(0, 1000))
def test_the_best_path_is_the_best_of_all(steps, seed):
    gain = np.random.default_rng(seed).normal(size=(3, 3, steps))
    paths = np.array(list(itertools.product(range(3), repeat=steps + 1)))
    totals = gain[paths[:, :-1], paths[:, 1:], np.arange(steps)].sum(axis=1)
    assert best_path(gain).tolist() == paths[totals.argmax()].tolist()


@pytest.mark.parametrize(
    ("rate_hz", "count", "ceiling_hz"), [(8000, 4, 4000), (16000, 5, 5500), (44100, 5, 5000)]
)
@pytest.mark.parametrize("name", ["allison-en-1", "june-fr-1"])
def test_formants_agree_with_praat(name, rate_hz, count, ceiling_hz):
    samples, sound, times = at_rate(name, rate_hz)
    voiced = f0_track(samples, rate_hz) > 0
    formants = sound.to_formant_burg(0.01, count, ceiling_hz)
    praat = np.array([[formants.get_value_at_time(n, time) for n in (1, 2, 3)] for time in times[voiced]])
    ours = formant_track(samples, rate_hz, ceiling_hz=ceiling_hz, frames=voiced)
    errors = np.abs(ours[:, :3] / praat - 1)
    assert np.nanmedian(errors, axis=0).max() < 0.005
    assert np.mean(errors < 0.05, axis=0).min() > 0.9


@pytest.mark.parametrize("rate_hz", [8000, 16000])
def test_formants_of_a_synthetic_vowel(rate_hz):
    found = formant_track(vowel(lambda t: 95 + 20 * t, rate_hz), rate_hz, ceiling_hz=5000)
    np.testing.assert_allclose(np.median(found, axis=0), FORMANTS_HZ[:4], rtol=0.04)


def test_chosen_frames_equal_those_of_the_whole_track():
    samples, frames = speech(seconds=4), np.array([399, 0, 120])
    np.testing.assert_allclose(
        formant_track(samples, RATE_HZ, frames=frames), formant_track(samples, RATE_HZ)[frames]
    )


def test_roots_are_found_whether_real_or_complex():
    rng = np.random.default_rng(0)
    pairs = rng.uniform(0.3, 0.999, (500, 4)) * np.exp(1j * rng.uniform(0, np.pi, (500, 4)))
    true = np.hstack([pairs, pairs.conj(), rng.uniform(-1, 1, (500, 2))])
    found = roots(np.array([np.poly(row).real for row in true]))
    assert np.abs(found[:, None] - true[:, :, None]).min(axis=2).max() < 1e-3


def test_a_harmonic_under_the_first_formant_seldom_passes_for_a_telephone_voices_f0():
    band = signal.butter(8, (300, 3400), "band", fs=RATE_HZ, output="sos")
    samples = np.concatenate([speech(name) for name in ("june-fr-1", "june-fr-2", "allison-es")])
    ratios = f0_track(signal.sosfilt(band, samples), RATE_HZ) / f0_track(samples, RATE_HZ)
    assert np.mean(ratios[ratios > 0] > 1.5) < 0.02
