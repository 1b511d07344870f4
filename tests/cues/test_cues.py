from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, norm

import idiovox
from idiovox.calibration.population import fit_models
from idiovox.calibration.profiled import ProfiledPassage
from idiovox.cues import CUES
from idiovox.cues.base import Measurement, Population, pooled
from idiovox.cues.cosine import PooledCue, damp
from idiovox.dsp import network
from idiovox.dsp.features import frequency_warp
from idiovox.engine.examining import examine
from idiovox.engine.profiling import profile_of
from idiovox.phones.labeller import moving_spectra, posteriors

FIRST = np.zeros(1, int)
OWN_CUES = [name for name in CUES if name != "neural"]


@pytest.fixture(scope="module")
def source(voices):
    return examine((voices["allison-en-1"], 16000), idiovox.load_system())


@pytest.fixture(scope="module")
def samples(voices):
    system, found = idiovox.load_system(), []
    for name, audio in sorted(voices.items()):
        for rate_hz in (14000, 16000, 18000):
            for part in np.array_split(audio, 3):
                profile = profile_of(examine((part, rate_hz), system), OWN_CUES)
                found.append(ProfiledPassage(f"{name[:4]} {rate_hz}", None, (), {}, profile))
    return [sample for sample in found if not sample.profile.narrow]


@pytest.mark.parametrize("name", OWN_CUES)
def test_every_cue_is_a_symmetric_sum_of_its_parts_and_favours_one_speaker(name, samples):
    cue, model = CUES[name], fit_models(samples, "wide", [name], None).cues[name]
    sides = [sample.profile.measurements[name] for sample in samples]
    vectors = np.vstack([cue.vectors(side[None], model, narrow=False) for side in sides])
    first, second = np.triu_indices(len(samples), 1)
    scores = cue.scores(vectors, first, vectors, second, model)
    assert scores == pytest.approx(cue.scores(vectors, second, vectors, first, model), abs=1e-9)
    for pair in (0, 7, 100):
        terms, shares = cue.explain((sides[first[pair]], sides[second[pair]]), model, (False, False))
        assert len(terms) == len(cue.parts)
        assert (terms.sum(), shares.sum()) == pytest.approx((scores[pair], 1), abs=1e-3)
    speakers = np.array([sample.speaker for sample in samples])
    same = speakers[first] == speakers[second]
    assert scores[same].mean() > scores[~same].mean()


class SmallCue(PooledCue):
    name, parts, measure, explain = "small", ("all",), None, None
    damped, cohort_rank, total_share = 2, 12, 0.0


@pytest.fixture(scope="module")
def crowd():
    """300 speakers with two takes each, which differ most in the first two of 12 dimensions; and their model."""
    rng, speakers = np.random.default_rng(0), np.arange(300).repeat(2)
    values = rng.normal(size=(300, 12))[speakers] + rng.normal(size=(600, 12)) * [3, 2, *[0.5] * 10] + 4
    takes = Measurement(np.ones((600, 1), np.float32), values[:, None].astype(np.float32))
    return takes, SmallCue().fit(Population(takes, speakers, np.zeros(600, bool)), "wide", None)


def test_damping_brings_the_largest_variations_down_to_the_next(crowd):
    takes, model = crowd
    centred = takes.values[:, 0] - takes.values.mean(axis=(0, 1))
    vectors = damp(centred / np.linalg.norm(centred, axis=1, keepdims=True), model)
    sizes = np.linalg.svd(vectors[::2] - vectors[1::2], compute_uv=False)
    assert sizes[:2] == pytest.approx(sizes[2], rel=0.01)


def test_a_cosine_score_is_adaptive_s_norm(crowd):
    takes, model = crowd
    voices = damp(takes.values[:, 0] - takes.values.mean(axis=(0, 1)), model)
    cosines = 1 - cdist(voices, voices, "cosine")
    vectors = SmallCue().vectors(takes, model, narrow=False)
    for pair in ([0, 1], [0, 2], [5, 40]):
        nearest = np.sort(cosines[pair])[:, -90:]
        expected = np.mean((cosines[*pair] - nearest.mean(axis=1)) / np.sqrt(nearest.var(axis=1) + 0.1 / 12))
        first, second = np.array(pair)[:, None]
        assert SmallCue().scores(vectors, first, vectors, second, model) == pytest.approx(
            [expected], abs=1e-3
        )


@given(st.integers(0, 1000), st.integers(200, 400), st.integers(200, 400))
def test_ltas_indices_cover_the_lines_that_both_have(seed, lines_a, lines_b):
    cue, spectra = CUES["ltas"], np.random.default_rng(seed).normal(-60, 8, (2, 1, 400)).astype(np.float32)
    spectra[0, :, lines_a:] = spectra[1, :, lines_b:] = np.nan
    found = cue.compared(tuple(Measurement(np.ones(1), x) for x in spectra), {"lines": np.array([23, 400])})
    a, b = spectra[:, 0, 23 : min(lines_a, lines_b)].astype(float)
    assert (found.sddd_db, found.r) == pytest.approx((np.std(a - b), np.corrcoef(a, b)[0, 1]), abs=1e-4)
    assert found.band_hz == (300, 12.5 * min(lines_a, lines_b))
    assert sum(band.share for band in found.bands) == pytest.approx(1, abs=1e-5)


def test_a_figure_s_score_is_the_ratio_of_two_normal_models():
    cue, model = CUES["formants"], {"moments": np.array([[5.0] * 3, [2] * 3, [1] * 3])}
    a, b = (
        cue.vectors(Measurement(np.array([[9, 0, 0]]), np.full((1, 3, 1), value)), model, narrow=False)
        for value in (7.0, 8.0)
    )
    ratio = multivariate_normal([5, 5], [[5, 4], [4, 5]]).pdf([7, 8]) / norm(5, 5**0.5).pdf([7, 8]).prod()
    assert cue.scores(a, FIRST, b, FIRST, model) == pytest.approx(np.log(0.05 + 0.95 * ratio))


def test_the_phones_terms_add_up_to_the_trait_network_s_embedding(source):
    speech, networks = source.speech, source.networks
    frames, whole = speech.sound.spectrogram.normalised(speech.spoken, speech.channel), []
    for warp in networks.warps:
        outputs = network.run(networks.traits, frames @ frequency_warp(warp))
        whole += list(networks.projection @ np.r_[outputs.mean(axis=0), np.sqrt(outputs.var(axis=0) + 1e-4)])
    assert source.traits.sums.sum(axis=0) / source.traits.counts.sum() == pytest.approx(whole, abs=2e-3)


def test_long_speech_splits_by_phone_and_by_window_across_blocks(source):
    samples = np.tile(np.concatenate(source.speech.sound.kept), 2)
    long = examine((samples, 16000), idiovox.load_system())
    speech, projection = long.speech, long.networks.projection
    frames = speech.sound.spectrogram.normalised(speech.spoken, speech.channel) @ frequency_warp(
        long.networks.warps[-1]
    )
    outputs, units = network.run(long.networks.traits, frames), speech.labelling.units[speech.spoken][::4]
    assert len(outputs) > 750
    own, variance = outputs[units == units[-1]], outputs.var(axis=0) + 1e-4
    spreads = ((own - outputs.mean(axis=0)) ** 2 + 1e-4).mean(axis=0) / np.sqrt(variance)
    found = long.traits.sums[units[-1], -len(projection) :] / long.traits.counts[units[-1]]
    assert found == pytest.approx(projection @ np.r_[own.mean(axis=0), spreads], abs=5e-3)
    window = outputs[720:730]
    expected = projection @ np.r_[window.mean(axis=0), np.sqrt(window.var(axis=0) + 1e-4)]
    assert long.traits.windows[72, -len(projection) :] == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize(("name", "stride"), [("labeller", 1), ("traits", 4)])
def test_blocks_give_what_one_long_run_gives(name, stride, source):
    graph = getattr(source.networks, name)
    frames = np.tile(source.speech.sound.spectrogram.normalised(slice(None)), (3, 1))[:5003]
    blocks = network.run_in_blocks(graph, frames.__getitem__, len(frames), stride=stride)
    joined = np.vstack([outputs for _, outputs in blocks])
    assert len(joined) == -(-len(frames) // stride)
    np.testing.assert_allclose(joined, network.run(graph, frames)[: len(joined)], atol=1e-5)


def test_the_phones_pieces_need_no_second_run_of_the_labeller(source, monkeypatch):
    speech, pieced = source.speech, replace(source, most_pieces=4)
    spectrogram = speech.sound.spectrogram
    chances = np.vstack([block for _, block in posteriors(spectrogram, source.networks.labeller)])[:, 1:]
    monkeypatch.delattr(network, "run")
    pieces, spectra = CUES["phones"].pieces(pieced), moving_spectra(spectrogram, slice(0, len(chances)))
    for piece in range(4):
        own = chances * (pieced.piece_of == piece)[:, None]
        counts, full = own.sum(axis=0), own.sum(axis=0) > 5
        assert pieces.counts[piece] == pytest.approx(counts, abs=0.5)
        slopes = (own.T @ spectra)[full, 64:] / counts[full, None]
        assert pieces.values[piece, full, 64:] == pytest.approx(slopes, abs=0.03)


def test_f0_level_agrees_with_praat(source, voices):
    side = CUES["prosody"].measure(source)
    level = next(found for found in CUES["prosody"].describe((side, side)) if found.part == "F0 level")
    track = (
        parselmouth.Sound(voices["allison-en-1"].astype(float), 16000).to_pitch().selected_array["frequency"]
    )
    assert level.known == pytest.approx(np.median(track[track > 0]), rel=0.02)


def test_vowels_lie_where_they_should(source):
    vowels = {vowel.ipa: vowel for vowel in CUES["formants"].vowels(CUES["formants"].measure(source))}
    assert vowels["i"].f1_hz < vowels["æ"].f1_hz
    assert vowels["i"].f2_hz > vowels["ə"].f2_hz + 400


def test_pooling_weighs_by_evidence():
    sides = [Measurement(np.array([n, 0.0]), np.array([[x], [0.0]])) for n, x in ((1, 2), (3, 6))]
    both = pooled(sides)
    assert (both.counts.tolist(), both.values.tolist()) == ([4, 0], [[5], [0]])
