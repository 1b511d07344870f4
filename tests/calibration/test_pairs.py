from dataclasses import replace
from itertools import compress
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.calibration import population
from idiovox.calibration.pairs import of_both_kinds, pairs_among, worth
from idiovox.calibration.profiled import ProfiledPassage

WIDE = SimpleNamespace(narrow=False)


def passage(speaker, session, file=0, corpus="", line=0):
    return ProfiledPassage(speaker, session, (file,), {"corpus": corpus}, WIDE, line, simulated=line > 0)


def all_pairs(passages):
    return pairs_among(passages, np.arange(len(passages)), 0, most=10**6)


def corpus(name, speakers, sessions=("1", "2")):
    return [
        passage(f"{name}{speaker}", session, file, name, line)
        for speaker in range(speakers)
        for file, session in enumerate(sessions)
        for line in (0, 1 + speaker % 3)
    ]


def test_one_speaker_is_paired_only_across_sessions_or_files():
    rows = [("a", "1", 0), ("a", "1", 1), ("a", "2", 2), ("b", None, 0), ("b", None, 0), ("b", None, 1)]
    pairs = all_pairs([passage(*row) for row in rows])
    own = pairs[pairs.same]
    assert set(zip(own.first, own.second, strict=True)) == {(0, 2), (1, 2), (3, 5), (4, 5)}


def test_only_speakers_who_give_both_kinds_of_pair_are_paired():
    passages = [*corpus("a", 2), passage("once", "1", corpus="a"), *corpus("alone", 1)]
    pairs = of_both_kinds(passages, all_pairs(passages))
    assert {passages[row].speaker for row in np.r_[pairs.first, pairs.second]} == {"a0", "a1"}


@given(st.lists(st.integers(2, 9), min_size=1, max_size=3))
def test_a_couple_is_one_trial(sizes):
    passages = [one for name, size in enumerate(sizes) for one in corpus(f"c{name}-", size)]
    pairs, totals = all_pairs(passages), {}
    for i, j, weight in zip(pairs.first, pairs.second, worth(passages, pairs)[0], strict=True):
        couple = frozenset((passages[i].speaker, passages[j].speaker))
        totals[couple] = totals.get(couple, 0) + weight
    assert list(totals.values()) == pytest.approx([1] * len(totals))


def test_corpora_count_alike_and_true_sessions_most():
    passages = corpus("large", 40) + corpus("small", 18) + corpus("one sitting", 18, (None, None))
    pairs = all_pairs(passages)
    _, shares, corpora = worth(passages, pairs)
    assert np.bincount(corpora[~pairs.same], shares[~pairs.same]) == pytest.approx([1, 1, 1], abs=0.06)
    assert np.bincount(corpora[pairs.same], shares[pairs.same]) == pytest.approx([1, 1, 0.3], abs=0.06)


@pytest.mark.parametrize("corpora", ["a", "abc"])
def test_each_pair_is_scored_once_by_models_that_met_neither_its_speakers_nor_its_corpus(
    corpora, monkeypatch
):
    passages = [one for name in corpora for one in corpus(name, 8)]
    pairs = all_pairs(passages)

    def scored(passages, chosen, fitted, names, longest_s):
        own = [passages[row] for row in np.r_[chosen.first, chosen.second]]
        assert not {one.speaker for one in own} & {one.speaker for one in fitted}
        assert (own[0].columns in [one.columns for one in fitted]) == (corpora == "a")
        return np.column_stack([chosen.first, chosen.second]), np.zeros((len(chosen.same), 0))

    monkeypatch.setattr(population, "fit_models", lambda fitted, *rest: fitted)
    monkeypatch.setattr(population, "_scored", scored)
    found = population.cross_scored(passages, pairs, "wide", "xy", None, names=[], longest_s=20)
    assert found.scores.T.tolist() == [pairs.first.tolist(), pairs.second.tolist()]


def test_a_pair_as_recorded_counts_for_three_simulated_ones():
    passages = [passage("a", "1"), passage("a", "2"), replace(passage("a", "2"), simulated=True)]
    assert worth(passages, all_pairs(passages))[0] == pytest.approx([0.75, 0.25])


def test_every_fold_has_speakers_of_every_kind():
    passages = [passage(f"s{n}", day, corpus="ab"[n % 2]) for n in range(8) for day in "12"]
    pairs = all_pairs(passages)
    for out, _ in population.speakers_left_out(passages, pairs):
        assert sorted(one.columns["corpus"] for one in compress(passages, out)) == [*"aaaabbbb"]
