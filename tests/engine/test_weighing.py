"""From two profiles to a likelihood ratio with its cautions, and its split into terms."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from idiovox import InputError, SharedAudioError
from idiovox.cues import CUES
from idiovox.cues.base import Measurement
from idiovox.engine import weighing
from idiovox.engine.consistency import check_consistency, disagreement
from idiovox.engine.explaining import Contribution, explain, phone_totals
from idiovox.engine.scoring import voice_vector
from idiovox.engine.weighing import Scales, prepared, weigh
from idiovox.phones.inventory import UNIT_CLASS, UNITS


@pytest.fixture(scope="module")
def good(profile):
    """Two sides of one speaker that call for no caution."""
    return [replace(profile(name), speech_s=10, clarity=0.55) for name in ("allison-en-1", "allison-en-2")]


@pytest.fixture(scope="module")
def unbounded(system):
    return with_pairings(system, bounds=(-99, 99))


def with_pairings(system, *names, **changes):
    return replace(
        system, pairings={n: replace(system.pairings[n], **changes) for n in names or system.pairings}
    )


def scales_of(sides, system):
    scales = Scales(system, len(sides))
    for row, side in enumerate(sides):
        scales[row] = side if isinstance(side, InputError) else prepared(side, system)
    return scales


def test_a_pair_has_its_sides_cautions_and_its_own(good, unbounded):
    a, b = good
    assert weigh(a, b, unbounded).cautions == weigh(a, replace(b, clarity=0.4), unbounded).cautions == ()
    found = weigh(replace(a, cautions=("x",)), replace(b, speech_s=9.9, cautions=("y",)), unbounded)
    assert found.cautions == ("x", "y", "The questioned side has only 9.9 s of speech.")
    (caution,) = weigh(replace(a, clarity=0.54), replace(b, clarity=0.54), unbounded).cautions
    assert "Both sides are degraded" in caution


@pytest.mark.parametrize(("low", "high", "held"), [(-2, -1, -1), (1, 2, 1)])
def test_an_lr_past_a_bound_is_held_there_with_a_caution(low, high, held, good, unbounded):
    lr = weigh(*good, unbounded).log10_lr
    found = weigh(*good, with_pairings(unbounded, bounds=(lr + low, lr + high)))
    assert (found.log10_lr, found.unbounded_log10_lr) == (lr + held, lr)
    (caution,) = found.cautions
    assert "held at the limit" in caution


@pytest.mark.parametrize(
    ("unlike", "words"),
    [
        ((0.7, 2.9), []),
        ((0.8, 0), ["the speech is"]),
        ((0, 3.1), ["both voices"]),
        ((2, 3.5), ["the speech is"]),
    ],
)
def test_an_lr_that_is_drawn_toward_1_says_why(unlike, words, good, unbounded, monkeypatch):
    monkeypatch.setattr("idiovox.engine.scoring.unfamiliarity", lambda *given: np.array([unlike]))
    for caution, expected in zip(weigh(*good, unbounded).cautions, words, strict=True):
        assert f"toward 1, because {expected}" in caution


def test_many_pairs_get_what_each_gets_alone_in_either_order(profile, system, monkeypatch):
    sides = [
        profile("allison-en-1"),
        profile("june-fr-1"),
        profile("allison-en-2", 8000),
        profile("june-fr-2", 8000),
    ]
    scales, pairs = scales_of(sides, system), list(itertools.permutations(range(4), 2))
    found, lrs = scales.weigh(*np.transpose(pairs)), {}
    for row, (i, j) in enumerate(pairs):
        alone = lrs[i, j] = weigh(sides[i], sides[j], system)
        assert alone == (
            found.log10_lr[row],
            found.unbounded_log10_lr[row],
            scales.cautions(i, j, found.flags[row]),
        )
    assert [lrs[i, j][1] for i, j in pairs] == pytest.approx([lrs[j, i][1] for i, j in pairs], abs=1e-4)
    assert min(lrs[0, 2][1], lrs[1, 3][1]) > max(lrs[0, 3][1], lrs[1, 2][1])
    ltas = CUES["ltas"].compared(
        [x.measurements["ltas"] for x in sides[:2]], system.pairings["wide"].models["ltas"]
    )
    assert (found.sddd_db[0], found.r[0]) == pytest.approx((ltas.sddd_db, ltas.r))
    monkeypatch.setattr(weighing, "_CHUNK", 5)
    assert np.array_equal(scales.log10_lrs(*np.transpose(pairs)), found[:2])


def test_a_refused_pair_has_no_figure_and_leaves_the_others_theirs(good, profile, system):
    x, y, wide = InputError("x is bad."), InputError("y is bad."), with_pairings(system, "wide", "mixed")
    scales = scales_of([*good, x, y, profile("june-fr-1", 8000), profile("june-fr-2", 8000)], wide)
    pairs = np.transpose([(2, 0), (0, 1), (2, 3), (3, 3), (4, 5), (0, 0)])
    found = scales.weigh(*pairs)
    assert np.isnan(found[:4]).tolist() == [[True, False, True, True, True, True]] * 4
    assert np.isnan(scales.log10_lrs(*pairs).bounded).tolist() == [True, False, True, True, True, False]
    assert (found.refusals[0], str(found.refusals[2]), found.refusals[3]) == (x, "x is bad. y is bad.", y)
    assert "not calibrated on this combination" in str(found.refusals[4])
    assert type(found.refusals[5]) is SharedAudioError and 1 not in found.refusals


def test_one_pair_is_searched_for_shared_audio_whatever_its_lr(profile, system):
    with pytest.raises(SharedAudioError, match="says nothing about the speakers"):
        weigh(profile("june-fr-1"), profile("june-fr-1", 8000), with_pairings(system, bounds=(-2, -1)))


@pytest.mark.parametrize("function", [weigh, explain])
@pytest.mark.parametrize("covered", ["wide", "narrow"])
def test_no_lr_comes_from_another_bandwidth_s_calibration(function, covered, profile, system):
    with pytest.raises(InputError, match="not calibrated on this combination"):
        function(profile("june-fr-1"), profile("june-fr-2", 8000), with_pairings(system, covered))


@pytest.mark.parametrize("rates", [(16000, 16000), (8000, 16000), (8000, 8000)])
def test_the_offset_and_the_terms_add_up_to_the_lr(rates, profile, system):
    a, b = map(profile, ("allison-en-1", "june-fr-1"), rates, strict=True)
    offset, terms, by_pieces = explain(a, b, system)
    lr, totals = weigh(a, b, system).unbounded_log10_lr, phone_totals(terms)
    assert offset + sum(term.log10_lr for term in terms) == pytest.approx(lr, abs=1e-3)
    assert by_pieces[0, 0] == pytest.approx([totals.get(unit, 0) for unit in UNITS])


@pytest.mark.parametrize("ipa", ["ɪ", "s", "n"])
def test_a_phone_s_evidence_is_credited_to_it_and_to_its_class_alone(ipa, good, system, monkeypatch):
    def only_there(sides, pieces, model, narrow):
        return np.array([[[float(unit == ipa) for unit in UNITS]]]), np.zeros((1, 1, len(UNITS)))

    counts = good[0].measurements["traits"].counts * 0 + 12
    measured = {"traits": Measurement(counts, good[0].measurements["traits"].values)}
    a = replace(good[0], measurements=good[0].measurements | measured)
    monkeypatch.setattr(CUES["traits"], "explain_pieces", only_there)
    terms = {term.part: term.log10_lr for term in explain(a, a, system)[1] if term.cue == "traits"}
    assert set(terms) == {unit for unit in UNITS if UNIT_CLASS[unit] == UNIT_CLASS[ipa]}
    assert terms[ipa] / sum(terms.values()) == pytest.approx(0.75 + 0.25 / len(terms))


def test_phones_are_totalled_over_cues_from_most_for_to_most_against():
    rows = [("a", "s", -1), ("a", "n", 1), ("b", "i", 2), ("b", "n", 3), ("c", "F0 level", 9)]
    assert list(phone_totals([Contribution(*row) for row in rows]).items()) == [("n", 4), ("i", 2), ("s", -1)]


def test_voice_vectors_find_a_speaker_across_bands(profile, system):
    call, own, other = (
        voice_vector(profile(*side), system)
        for side in (("june-fr-1", 8000), ("june-fr-2",), ("allison-en-1",))
    )
    assert call @ call == pytest.approx(1, abs=1e-4)
    assert call @ own > call @ other


def test_consistency_is_judged_before_the_bounds_and_not_on_too_little_speech(good, system):
    fusion = system.pairings["wide"].fusion
    against = with_pairings(system, "wide", fusion=replace(fusion, bias=fusion.bias - 99), bounds=(-0.5, 0.5))
    checks = check_consistency([*good, replace(good[0], speech_s=1.4)], against)
    assert checks == [
        (0, 1, *weigh(*good, against)[:2], False),
        (0, 2, None, None, True),
        (1, 2, None, None, True),
    ]
    assert "array and array (log10 LR -0.50)" in str(disagreement(good, against))
    assert disagreement(good, system) is disagreement(good[:1], against) is None


def test_one_speaker_who_says_the_same_words_is_still_supported(profile, system):
    a, b = profile("june-fr-1"), profile("june-fr-2")
    assert weigh(a, replace(b, triplets=a.triplets), system).log10_lr > 0
