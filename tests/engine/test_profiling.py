"""From a recording to a checked profile, and from several profiles to one side."""

from dataclasses import replace

import numpy as np
import pytest
import soxr

from idiovox import Recording, SeveralVoicesError, SharedAudioError, UnusableSpeechError
from idiovox.engine.examining import examine
from idiovox.engine.model import Provenance
from idiovox.engine.profiling import pool
from idiovox.engine.provenance import short
from idiovox.engine.shared_audio import refuse_repeats

RATE = 16000


@pytest.fixture(scope="module")
def june(voices):
    return voices["june-fr-1"][: 6 * RATE]


def test_clean_speech_gives_the_weighted_cues_and_no_caution(profile, system):
    found = profile("june-fr-1")
    assert (set(found.measurements), found.cautions) == ({*system.cues, "ltas"}, ())
    assert found.bandwidth_hz > 7000 and found.snr_db > 25 and 4 < found.speech_s < 6


def test_each_flaw_gives_its_own_caution(june, system):
    noise = np.random.default_rng(0).normal(0, june.std() / 3, len(june))
    for audio, words in (
        ((soxr.resample(june, RATE, 8000), 8000), "It is narrowband"),
        ((june + noise, RATE), "It is noisy: the SNR is 1"),
        (((june / np.quantile(np.abs(june), 0.99)).clip(-1, 1), RATE), "% of its samples are clipped"),
    ):
        caution = examine(audio, system).profile().cautions[-1]
        assert caution.startswith("array: ") and words in caution
    (caution,) = examine((0 * june, RATE), system).cautions
    assert "no likelihood ratio: it is silent. Check the file" in caution


def test_a_recording_that_the_system_was_fitted_on_says_so(june, system):
    found = examine((june, RATE), system)
    fitted = replace(system, fitted_on=Provenance(system.fitted_on.speakers, short([found.sha256])))
    assert "was fitted on it" in replace(found, system=fitted).cautions[0]


def test_a_narrowband_system_uses_no_more_of_a_wideband_recording(june, system):
    assert examine((june, RATE), replace(system, most_hz=3800)).profile().bandwidth_hz == 3800


@pytest.mark.parametrize(("times", "gap"), [(2, 0), (4, 77)])
def test_a_loop_counts_once(times, gap, june, profile, system):
    once = profile("june-fr-1")
    looped = examine((np.tile(np.pad(june, (0, gap)), times), RATE), system).profile()
    assert looped.speech_s == pytest.approx(once.speech_s, rel=0.25)
    for cue, own in once.measurements.items():
        assert looped.measurements[cue].counts.sum() == pytest.approx(own.counts.sum(), rel=0.25)
    (caution,) = looped.cautions
    assert "repeat earlier audio" in caution
    assert float(caution.split()[1]) == pytest.approx((times - 1) * once.speech_s, rel=0.25)


def test_two_voices_give_no_profile_unless_the_user_vouches(voices, system):
    man = soxr.resample(voices["june-fr-1"][: 6 * RATE], 12000, RATE)
    both = np.r_[voices["allison-en-2"][: 8 * RATE], man]
    with pytest.raises(SeveralVoicesError, match=r"array: .* they change at 0:0[78]\.\d\. "):
        examine((both, RATE), system).profile()
    (caution,) = examine(Recording(both, RATE, one_voice=True), system).profile().cautions
    assert "more than one voice" in caution


def test_a_side_has_all_the_speech_the_narrowest_band_and_every_caution(profile):
    a = replace(profile("june-fr-1"), speech_s=1.25, snr_db=10, clarity=0.5, cautions=("x",))
    b = replace(
        profile("june-fr-2"), speech_s=3.75, snr_db=30, clarity=0.9, cautions=("y",), bandwidth_hz=7000
    )
    side = pool([a, b])
    assert (side.speech_s, side.bandwidth_hz, side.snr_db, side.clarity) == pytest.approx((5, 7000, 25, 0.8))
    assert (side.cautions, side.prints) == (("x", "y"), a.prints + b.prints)
    assert set(side.triplets) == {*a.triplets, *b.triplets}
    assert side.outline == pytest.approx((a.outline + 3 * b.outline) / 4, abs=1e-5)
    for cue, own in side.measurements.items():
        assert own.counts == pytest.approx(a.measurements[cue].counts + b.measurements[cue].counts)


def test_a_side_needs_a_second_and_a_half_in_all(profile):
    enough, little = (replace(profile("june-fr-1"), speech_s=seconds) for seconds in (1.5, 0.7))
    assert pool([enough]) is enough
    with pytest.raises(UnusableSpeechError, match=r"array, array: it holds too little speech \(1\.4 s\)"):
        pool([little, little])


@pytest.mark.parametrize("order", ["aA", "abA", "baA"])
def test_no_audio_counts_twice_on_a_side(order, profile):
    found = {"a": profile("june-fr-1"), "b": profile("june-fr-2"), "A": profile("june-fr-1", 8000)}
    prints = [replace(found[name].prints[0], name=name) for name in order]
    refuse_repeats(prints[:-1])
    with pytest.raises(SharedAudioError, match="a and A hold the same audio, which would count twice"):
        refuse_repeats(prints)
