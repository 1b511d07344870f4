"""From passages to a system, on made-up speakers."""

from dataclasses import replace

import numpy as np
import pytest

import idiovox
from idiovox import InputError
from idiovox.calibration import fitting, population
from idiovox.calibration.choosing import EFFECTS, chosen_cues, fused, unseen_cllr
from idiovox.calibration.fitting import TooFewSpeakersError, calibration_pairs, fit_system
from idiovox.calibration.profiled import Recipe
from idiovox.engine.weighing import weigh
from idiovox.io.packing import pack
from idiovox.stats.calibration import cllr
from idiovox.stats.fusion import ScoredPairs

CUES = ("traits", "prosody")


def fit(passages, base=None, paired=None):
    system = idiovox.load_system()
    return fit_system(
        passages,
        Recipe(system.networks, base.cues if base else CUES, (), None),
        paired=paired or {one.speaker for one in passages},
        base=base,
        population="made up",
        trained_on=system.trained_on,
        fitted_on=system.fitted_on,
    )


@pytest.fixture(scope="module")
def passages(made_up):
    return [made_up(speaker, session) for speaker in range(24) for session in (1, 2)]


@pytest.fixture(scope="module")
def fitted(passages):
    return fit(passages, paired={f"s{speaker}" for speaker in range(20)})


def test_a_system_says_what_it_rests_on(fitted):
    wide = fitted.pairings["wide"]
    assert (list(fitted.pairings), fitted.speakers, fitted.cues[:1]) == (["wide"], (24, 20), CUES[:1])
    assert (fitted.most_hz, fitted.neural_sha256, wide.longest_s) == (8000, None, 12)
    assert (wide.performance.same, wide.performance.different) == (20, 190 * 4)
    assert -np.log10(21) <= wide.bounds[0] < -0.5 and 1 < wide.bounds[1] <= np.log10(191)
    assert (wide.different_quantiles[0], wide.same_quantiles[-1]) == pytest.approx(wide.bounds)
    assert np.median(wide.different_quantiles) < 0 < np.median(wide.same_quantiles)
    assert all(np.array_equal(x, x.astype(np.float16)) for x in wide.models["traits"].values())


def test_its_lrs_hold_for_speakers_whom_it_never_met(fitted, made_up):
    same, different = (
        [weigh(made_up(n, 1).profile, made_up(n + step, 2).profile, fitted).log10_lr for n in range(50, 65)]
        for step in (0, 1)
    )
    assert cllr(same, different) < 0.4


def test_an_adapted_system_stays_near_its_base_and_needs_its_bandwidth(fitted, made_up):
    adapted = fit([made_up(n, session) for n in range(30, 46) for session in (1, 2)], base=fitted)
    assert adapted.cues == fitted.cues
    assert np.array_equal(*(one.pairings["wide"].fusion.centres for one in (adapted, fitted)))
    assert np.array_equal(*(one.pairings["wide"].models["traits"]["damping"] for one in (adapted, fitted)))
    calls = [made_up(n, session, bandwidth_hz=3400) for n in range(16) for session in (1, 2)]
    with pytest.raises(InputError, match="no models for this corpus's bandwidth"):
        fit(calls, base=fitted)
    own = fit(calls)
    assert list(own.pairings) == ["narrow"] and own.most_hz < 5000


def test_a_pairing_needs_enough_speakers_who_were_recorded_twice(passages):
    everyone, least = {one.speaker for one in passages}, fitting.LEAST_SPEAKERS
    assert list(calibration_pairs(passages[:32], everyone, least)) == ["wide"]
    for few, paired, count in ((passages[:31], everyone, 15), (passages, set(), 0)):
        with pytest.raises(TooFewSpeakersError, match=f"too small: {count} of its speakers.*needs 16"):
            calibration_pairs(few, paired, least)


def test_a_pair_s_scores_owe_nothing_to_its_speakers_other_passages(passages, made_up):
    def scores(extra):
        given = {"names": ["shortness"], "longest_s": 20}
        return population.cross_scored([*passages, extra], pairs, "wide", ["prosody"], None, **given).scores

    pairs = calibration_pairs(passages, {one.speaker for one in passages}, 2)["wide"]
    before, after = (scores(replace(made_up(voice, 3), speaker="s0")) for voice in (0, 99))
    own = pairs.first < 2
    assert np.array_equal(before[own], after[own]) and not np.array_equal(before, after)


def test_the_population_is_whole_passages_of_the_pairing_s_bands_off_the_shared_lines(passages, made_up):
    odd = made_up(0, 9)
    unused = [replace(odd, whole=False), replace(odd, line=1), made_up(0, 9, bandwidth_hz=3400)]
    models = [
        pack(population.fit_models(passages + more, "wide", ["prosody"], None).cues)
        for more in ([], unused, [odd])
    ]
    assert models[0] == models[1] != models[2]


def trials(strengths, corpora=1):
    """Independent cues. ``strengths`` is (cues,), or (corpora, cues)."""
    same, corpus = np.arange(600) % 2 == 0, np.arange(600) * corpora // 600
    means = (
        np.where(same, 1, -1)[:, None]
        * np.broadcast_to(strengths, (corpora, np.shape(strengths)[-1]))[corpus]
    )
    scores = np.random.default_rng(0).normal(means)
    return ScoredPairs(scores, np.zeros((600, len(EFFECTS))), same, *np.ones((2, 600)), corpus)


def test_a_cue_gets_weight_if_it_earns_it():
    groups, cues = [trials([0, 0.5, 0, 1])], ["phones", "weak", "noise", "strong"]
    kept, worth = chosen_cues(groups, cues, all_kept=False)
    assert (kept, [cue.weighted for cue in worth]) == ([0, 1, 3], [True, True, False, True])
    assert [cue.eer_pct for cue in worth] == pytest.approx([50, 30.9, 50, 15.9], abs=5)
    assert worth[2].cllr_gain < 0.004 < worth[1].cllr_gain < worth[3].cllr_gain
    assert chosen_cues(groups, cues, all_kept=True)[0] == [0, 1, 2, 3]


def test_a_cue_that_works_in_one_corpus_alone_is_worth_nothing_in_the_others():
    apart = trials([[3], [0], [0]], corpora=3)
    assert unseen_cllr([replace(apart, corpora=apart.corpora % 2)]) < 0.9 < 1 < unseen_cllr([apart])


@pytest.mark.parametrize("name", ["shared wording", "shared vocabulary"])
def test_what_two_recordings_share_never_speaks_for_one_speaker(name):
    pairs = trials([0.5])
    pairs.conditions[::4, list(EFFECTS).index(name)] = 1  # in same-speaker trials only
    (fusion,) = fused([pairs])
    assert not fusion.shifts.any()
