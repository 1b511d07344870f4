import numpy as np
import parselmouth
import pytest
import soxr
from scipy.signal import firwin, oaconvolve
from scipy.stats import percentileofscore

import idiovox
from idiovox.cues.base import Measurement, Population
from idiovox.cues.segments import FIGURES, fit_norms, measure_segments, phone_figures
from idiovox.engine.examining import examine
from idiovox.phones.inventory import UNITS

CELLS = len(UNITS) * len(FIGURES)


@pytest.fixture(scope="module")
def described(voices):
    source = examine((voices["allison-en-1"], 16000), idiovox.load_system())
    side = measure_segments(source)
    figures = phone_figures((side, side), {}, (8000, 8000))
    return source.speech.phones, {(found.ipa, found.figure): found for found in figures}


@pytest.mark.parametrize("ipa", ["s", "z"])
def test_a_fricative_s_centre_agrees_with_praat(ipa, described, voices):
    phones, figures = described
    sound, centres_hz = parselmouth.Sound(voices["allison-en-1"].astype(float), 16000), []
    for middle in ((phone.start + phone.end) / 2 for phone in phones if phone.ipa == ipa):
        spectrum = sound.extract_part(
            middle - 0.025, middle + 0.025, parselmouth.WindowShape.HANNING
        ).to_spectrum()
        parselmouth.praat.call(spectrum, "Filter (pass Hann band)", 500, 7450, 1)
        centres_hz.append(spectrum.get_centre_of_gravity())
    assert figures[ipa, "spectral centre"].known == pytest.approx(np.median(centres_hz), rel=0.03)


def test_each_phone_has_the_figures_of_its_class(described):
    phones, figures = described
    for vowel in ("i", "aɪ"):
        assert [figure for ipa, figure in figures if ipa == vowel] == ["F1", "F2", "duration"]
    assert [figure for ipa, figure in figures if ipa == "n"] == ["duration"]
    assert figures["i", "F1"].known < 550 < 2000 < figures["i", "F2"].known
    durations_ms = [1000 * (phone.end - phone.start) for phone in phones if phone.ipa == "i"]
    assert figures["i", "duration"].known == pytest.approx(np.exp(np.log(durations_ms).mean()), rel=1e-3)
    assert figures["i", "F1"].known_percentile is None


def test_a_percentile_counts_each_speaker_once_in_the_side_s_own_band():
    own = np.random.default_rng(0).normal(6, 0.2, 200)
    speakers = np.r_[np.arange(200), np.full(300, own.argmax()), np.arange(200)]
    narrow, counts = np.arange(700) >= 500, np.zeros((700, CELLS))
    counts[:, 0], counts[200:500, 1], counts[:10, 1] = 3, 3, 3
    values = np.broadcast_to((own[speakers] + 0.2 * narrow)[:, None, None], (700, CELLS, 1))
    norms = fit_norms(Population(Measurement(counts, values), speakers, narrow))
    side = Measurement(counts[0], np.full((CELLS, 1), 6.1))
    common, rare = phone_figures((side, side), norms, (8000, 3600))
    assert (common.known_percentile, common.questioned_percentile) == pytest.approx(
        (percentileofscore(own, 6.1), percentileofscore(own + 0.2, 6.1)), abs=2
    )
    assert rare.known_percentile is rare.questioned_percentile is None


@pytest.mark.parametrize(
    ("bandwidth_hz", "placed"), [(3400, True), (5000, False), (6900, False), (7000, True)]
)
def test_a_centre_that_the_band_cut_short_is_not_called_unusual(bandwidth_hz, placed):
    side = Measurement(np.ones(CELLS), np.zeros((CELLS, 1)))
    norms = dict.fromkeys(("wide", "narrow"), np.tile(np.linspace(-1, 1, 50), (CELLS, 1)))
    for found in phone_figures((side, side), norms, (8000, bandwidth_hz)):
        assert found.known_percentile == 50
        assert found.questioned_percentile == (50 if placed or found.figure != "spectral centre" else None)


def test_a_telephone_s_edge_does_not_move_a_centre(voices):
    whole, system = soxr.resample(voices["allison-en-1"], 16000, 9600), idiovox.load_system()
    lines = [oaconvolve(whole, firwin(301, edge_hz, fs=9600), "same") for edge_hz in (3500, 4400)]
    sides = tuple(measure_segments(examine((line, 9600), system)) for line in lines)
    figures = {(found.ipa, found.figure): found for found in phone_figures(sides, {}, (3500, 4400))}
    assert figures["s", "spectral centre"].known == pytest.approx(
        figures["s", "spectral centre"].questioned, rel=0.15
    )
