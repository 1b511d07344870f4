"""A validation's choice of pairs and its figures, on made-up speakers with given LRs."""

import json
from dataclasses import replace

import numpy as np
import pytest

import idiovox
from idiovox import Entry, InputError, Recording
from idiovox.calibration import known_pairs, validation
from idiovox.engine.model import Provenance
from idiovox.engine.provenance import file_hashes
from idiovox.engine.weighing import weigh


@pytest.fixture
def corpus(made_up, monkeypatch):
    """Gives entries whose one sample is the place of their profile."""
    profiles = []

    def entry(speaker, session, columns=None, *, error=None, **how):
        profiles.append(error or made_up(speaker, session, **how).profile)
        recording = Recording(np.array([len(profiles) - 1.0]), 16000)
        return Entry(recording, f"s{speaker}", str(session), columns=columns or {"sex": "f"})

    monkeypatch.setattr(
        known_pairs, "profiles_of", lambda given, *_: [profiles[int(r.source[0])] for r in given]
    )
    entry.profiles = profiles
    return entry


def twice(corpus, speakers):
    return [corpus(speaker, session) for speaker in range(speakers) for session in (1, 2)]


def speakers_of(found):
    return {tuple(sorted(found.entries[row].speaker for row in pair)) for pair in found.pairs}


def test_every_pair_gets_the_lr_that_it_gets_alone_in_any_band(corpus):
    entries = [*twice(corpus, 2), corpus(0, 3, bandwidth_hz=3400), corpus(1, 3, bandwidth_hz=3400)]
    system = idiovox.load_system()
    pairings = {name: replace(own, bounds=(-99, 99)) for name, own in system.pairings.items()}
    found = idiovox.validate(entries, system=(system := replace(system, pairings=pairings)))
    assert found.system is system
    assert (found.overall.same, found.overall.different, found.cautions) == (6, 9, ())
    profiles = [corpus.profiles[int(entry.recording.source[0])] for entry in found.entries]
    alone = [weigh(profiles[i], profiles[j], system).log10_lr for i, j in found.pairs]
    assert found.log10_lrs == pytest.approx(alone, abs=1e-4)
    found = idiovox.validate(
        entries, system=replace(system, pairings={n: system.pairings[n] for n in ("wide", "mixed")})
    )
    assert found.cautions == ("1 pairs were left out: the system is not calibrated for their bandwidths.",)


def test_the_figures_of_given_lrs(corpus, monkeypatch):
    entries = [
        corpus(n, day, {"sex": "f", "mood": mood})
        for n, moods in enumerate(["aA", "ab"])
        for day, mood in enumerate(moods)
    ]
    lrs = {(0, 1): 3, (2, 3): -1, (0, 2): 2, (1, 2): -2, (0, 3): -3, (1, 3): 0}

    def given(system, known, chosen):
        return np.array(
            [lrs[pair] for pair in zip(known.pairs.first, known.pairs.second, strict=True)], float
        )

    monkeypatch.setattr(validation, "scored_by", given)
    found = json.loads(json.dumps(idiovox.validate(entries, by=" Mood").to_dict()))
    assert (found["method"], found["by"], found["different_strongly_pct"]) == ("test", "mood", 25)
    assert "too small to cross-validate" in found["cautions"][0]
    assert [list(cell.values()) for cell in found["cells"]] == [
        [True, True, 1, 3, 0],
        [True, False, 1, -1, 100],
        [False, True, 2, 0, 50],
        [False, False, 2, -1.5, 0],
    ]
    assert {
        name: (x["same_misleading_pct"], x["different_misleading_pct"]) for name, x in found["groups"].items()
    } == {
        "same mood": (0, 50),
        "different mood": (100, 0),
        "hardest: one speaker across mood, two within": (100, 50),
    }
    assert [list(view.values()) for view in found["speakers"]] == [
        ["s0", 1, 3, 4, -1, 1],
        ["s1", 1, -1, 4, -1, 2],
    ]
    assert set(found["intervals"].values()) == {None}


def test_each_figure_lies_in_its_own_interval(corpus, monkeypatch):
    noise = np.random.default_rng(0).normal(size=66)
    monkeypatch.setattr(validation, "scored_by", lambda system, known, chosen: known.pairs.same - 0.5 + noise)
    monkeypatch.setattr("idiovox.stats.bootstrap.speaker_counts", lambda n, **_: [[1] * n] * 9 + [[2, 0] * 3])
    found = idiovox.validate(twice(corpus, 6), system="default")
    assert all(low <= getattr(found.overall, name) <= high for name, (low, high) in found.intervals.items())
    assert np.ptp(found.intervals["cllr"]) > 0


def test_strangers_are_of_one_sex_unless_that_is_the_question(corpus):
    entries = [corpus(n, day, {"sex": sex}) for n, sex in enumerate("fFm") for day in (1, 2)]
    assert {a + b for a, b in speakers_of(idiovox.validate(entries)) if a != b} == {"s0s1"}
    assert ("s0", "s2") in speakers_of(idiovox.validate(entries, by="sex"))


def test_what_flatters_the_figures_is_said(corpus):
    entries = [replace(entry, session=None, columns={}) for entry in twice(corpus, 2)]
    sessions, sexes = idiovox.validate(entries, system="default").cautions
    assert "Sessions are not given" in sessions and "no sex column" in sexes


def test_copies_and_unusable_recordings_are_left_out_and_named(corpus):
    entries = twice(corpus, 3)
    entries += [corpus(0, day, audio=7) for day in (3, 4)] + [corpus(n, 3, audio=8) for n in (1, 2)]
    entries += [corpus(1, 4, error=InputError("it is silent.", "Look.", subject="x.wav"))]
    corpus.profiles[9] = replace(corpus.profiles[8])
    found = idiovox.validate(entries, system="default")
    assert {found.entries[row] for row in found.pairs.ravel()} == set(entries[:7])
    unusable, copies = found.cautions
    assert unusable == "1 recordings were left out: x.wav: it is silent."
    assert copies.startswith("3 recordings were left out for holding the same audio")


def test_speakers_whom_the_system_met_are_left_out(corpus):
    entries, system = twice(corpus, 3), idiovox.load_system()
    met = [replace(system, fitted_on=Provenance(np.zeros(0), file_hashes(entries[:rows]))) for rows in (1, 3)]
    found = idiovox.validate(entries, system=met[0])
    assert {entry.speaker for entry in found.entries} == {"s1", "s2"}
    assert "fitted on 1 of the corpus's speakers or on their recordings (s0)" in found.cautions[0]
    with pytest.raises(InputError, match="would flatter it"):
        idiovox.validate(entries, system=met[1])


def test_a_corpus_that_cannot_validate_is_refused_with_the_cause(corpus):
    entries, system = twice(corpus, 2), idiovox.load_system()
    for given, options, words in (
        (entries[::2], {}, "no speaker with usable recordings from two sessions"),
        (entries[:2], {}, "no two speakers of one sex"),
        (entries, {"by": "mood"}, "has no mood"),
        (
            entries,
            {"system": replace(system, pairings={"mixed": system.pairings["mixed"]})},
            "not calibrated",
        ),
        ([corpus(0, 1, error=InputError("Bad."))], {}, "can be used. The first: Bad"),
    ):
        with pytest.raises(InputError, match=words):
            idiovox.validate(given, **options)


def test_a_large_corpus_is_drawn_from_across_each_speaker_s_list(corpus, monkeypatch):
    monkeypatch.setattr(known_pairs, "MOST_RECORDINGS", 10)
    found = idiovox.validate([*(corpus(0, day) for day in range(10)), corpus(1, 0)], system="default")
    assert [entry.session for entry in found.entries] == [*"02468", "0"]
    assert found.cautions == ("6 of the 11 recordings were drawn.",)


def test_cross_validation_scores_each_pair_with_a_system_that_met_neither_speaker(
    corpus, made_up, monkeypatch
):
    def fit(passages, recipe, *, paired, **options):
        assert {one.speaker for one in passages} == paired and len(paired) == 8
        return paired

    def met(fitted, known, chosen):
        pairs = zip(known.pairs.first[chosen], known.pairs.second[chosen], strict=True)
        return [1 + sum(known.entries[row].speaker in fitted for row in pair) for pair in pairs]

    monkeypatch.setattr(
        known_pairs, "profiled_passages", lambda *_, **__: ([made_up(n, 1) for n in range(16)], [])
    )
    monkeypatch.setattr(known_pairs, "fit_system", fit)
    monkeypatch.setattr(known_pairs, "scored_by", met)
    found = idiovox.validate(twice(corpus, 16))
    assert found.to_dict()["method"] == "cross-validation"
    assert found.log10_lrs.tolist() == [1] * (32 * 31 // 2)


@pytest.mark.parametrize("column", ["language", "corpus"])
def test_strangers_are_of_one_language_and_one_corpus(column, corpus):
    entries = [corpus(n, day, {column: value}) for n, value in enumerate("xxy") for day in (1, 2)]
    assert {a + b for a, b in speakers_of(idiovox.validate(entries)) if a != b} == {"s0s1"}
