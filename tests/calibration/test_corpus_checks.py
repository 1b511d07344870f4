"""How a corpus is cut into passages, which are left out, and what a system keeps of it."""

from dataclasses import replace

import numpy as np
import pytest
import soxr

import idiovox
from idiovox import Entry, InputError, Recording, Run
from idiovox.calibration import calibrating, passages, profiled
from idiovox.calibration.passages import Passage, Version, versions
from idiovox.calibration.profiled import Recipe, profiled_passages
from idiovox.dsp.channels import Channel
from idiovox.engine.model import Provenance, SystemFile
from idiovox.engine.provenance import file_hashes, id_hashes

RATE = 16000


def entry(samples, speaker="a", session="1", language=None, **options):
    return Entry(Recording(samples, RATE, **options), speaker, session, language)


def lasting(seconds, *rest):
    return entry(np.full(seconds * RATE, 0.1, np.float32), "a", *rest)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([(11, "1")], [(11, (0,))]),
        ([(12, "1")], [(6, (0,))] * 2),
        ([(70, "1")], [(25, (0,))] * 2),
        ([(30, "1")] * 3, [(25, (0,)), (25, (1,))]),
        ([(5, "1")] * 3, [(10, (0, 2)), (5, (1,))]),
        ([(5, "1", "en"), (4, "1", "fr"), (3, "2", "en")], [(5, (0,)), (4, (1,)), (3, (2,))]),
        ([(12, str(day)) for day in range(5)], [(6, (day // 2,)) for day in range(10)]),
        ([(12, str(day)) for day in range(11)], [(12, (day,)) for day in range(10)]),
    ],
)
def test_a_passage_is_of_one_session_and_one_language(files, expected):
    found = passages.passages([lasting(*file) for file in files])
    assert [(len(one.samples) / RATE, one.files) for one in found] == expected


@pytest.fixture
def channels_of(monkeypatch):
    """Gives a passage's versions, and the channel and a draw of each simulation, which is not run."""

    def noted(seed, speaker="a", channels=(), short_s=None, paired=True):
        calls, samples = [], np.random.default_rng(seed).random(12 * RATE)
        monkeypatch.setattr(
            passages, "simulate", lambda x, _, *how: calls.append((how[0], how[1].random())) or x
        )
        passage = Passage(samples, entry(samples, speaker), (0,))
        return list(versions(passage, channels, short_s=short_s, paired=paired)), calls

    return noted


def test_a_passage_for_the_population_goes_whole_by_telephone_and_through_a_room(channels_of):
    found, ((line, _), (room, _)) = channels_of(0, paired=False)
    assert [one[1:] for one in found] == [(0, True, False), (0, True, True), (0, True, True)]
    assert (line.telephone, room.telephone, room.handset) == (True, False, True)
    assert channels_of(0)[1] == channels_of(0)[1]


def test_a_paired_passage_gives_excerpts_and_shares_its_speaker_s_lines(channels_of):
    (found, calls), (_, later), (others, _) = channels_of(0), channels_of(1), channels_of(0, "c")
    assert [one.whole for one in found if not one.line] == [True, False] * 3
    assert [one.simulated for one in found] == [False] * 2 + [True] * (len(found) - 2)
    assert all(3 <= len(one.samples) / RATE <= 9 for one in found if not one.whole)
    assert calls[2:] == later[2:] and calls[0] != later[0]
    assert len({one.line for one in found + others if one.line}) == 4


def test_the_case_s_channel_and_length_take_the_place_of_the_usual_ones(channels_of):
    found, calls = channels_of(0, channels=[channel := Channel.parse("telephone")], short_s=2.5)
    assert {used for used, _ in calls} == {channel}
    assert {len(one.samples) for one in found if not one.whole} == {2.5 * RATE}
    assert all(one.whole for one in channels_of(0, short_s=10)[0])


def test_silence_second_voices_and_copies_are_left_out_by_name(voices, monkeypatch):
    def as_recorded_and_silent(passage, *rest, **options):
        return [Version(passage.samples, 0, True, False), Version(np.zeros(RATE), 0, True, True)]

    monkeypatch.setattr(profiled, "versions", as_recorded_and_silent)
    a, b, c, d = (
        voices[name][: 4 * RATE] for name in ("allison-en-1", "allison-es", "june-fr-1", "june-fr-2")
    )
    man = soxr.resample(voices["june-fr-1"][4 * RATE : 8 * RATE + 6000], 12000, RATE)
    two = np.r_[voices["allison-en-2"][: 6 * RATE], man]
    rows = [
        (a, "a"),
        (a / 2, "a", "2"),
        (b, "a", "3"),
        (c, "b"),
        (c / 2, "c"),
        (0 * d, "d"),
        (two, "e"),
        (man, "f"),
    ]
    system = idiovox.load_system()
    options = {"paired": set(), "judge": system, "run": Run(jobs=1)}
    recipe = Recipe(system.networks, ("traits",), (), None)
    kept, cautions = profiled_passages([entry(*row) for row in rows], recipe, **options)
    assert [(one.speaker, one.session, one.columns["sex"]) for one in kept] == [
        ("a", "1", "f"),
        ("a", "3", "f"),
        ("f", "1", "m"),
    ]
    assert sorted(caution.replace(" (array)", "") for caution in cautions) == [
        "a was left out: it holds the same audio as a.",
        "b was left out: it holds the same audio as c.",
        "c was left out: it holds the same audio as b.",
        "d was left out: it is silent.",
        "e was left out: it seems to hold more than one voice.",
    ]
    assert profiled_passages([entry(two, one_voice=True)], recipe, **options)[1] == []


@pytest.fixture
def planned(monkeypatch):
    """`calibrate` gives what it would fit with, and does not fit."""
    monkeypatch.setattr(calibrating, "profiled_passages", lambda entries, *_, **__: (entries, ["left out"]))
    monkeypatch.setattr(calibrating, "fit_system", lambda *given, **options: (*given, options))
    return lambda entries, **options: idiovox.calibrate(entries, **{"on_caution": len} | options)


@pytest.fixture(scope="module")
def people():
    return [entry(np.full(9, n + day / 2), f"Name {n:02}", str(day)) for n in range(16) for day in (0, 1)]


def test_a_system_keeps_its_files_hashes_and_no_trace_of_a_name(planned, people):
    system, told = idiovox.load_system(), []
    _, recipe, options = planned(people, channels=["telephone"], duration_s=4, on_caution=told.append)
    assert (recipe.cues, recipe.channels, recipe.short_s) == (system.cues, (Channel.parse("telephone"),), 4)
    assert (options["base"], len(options["paired"]), told) == (system, 16, ["left out"])
    assert options["trained_on"] is system.trained_on
    assert set(options["fitted_on"].files) == {*system.fitted_on.files, *file_hashes(people)}
    assert set(options["fitted_on"].speakers) <= set(system.fitted_on.speakers)


def test_the_names_in_a_system_of_format_1_do_not_travel_on(planned, people):
    system, name = idiovox.load_system(), id_hashes(["Name 03"])
    old = replace(
        system, fitted_on=Provenance(np.r_[system.trained_on.speakers, name], file_hashes(people[:1]))
    )
    object.__setattr__(old, "file", SystemFile("old", "", 1, ""))
    entries, _, options = planned(people, system=old)
    assert not np.isin(name, options["fitted_on"].speakers)
    assert {one.speaker for one in entries} - options["paired"] == {"Name 00", "Name 03"}


def test_a_large_corpus_starts_from_nothing_and_pairs_those_recorded_twice(planned, people, monkeypatch):
    for name, most in (("FROM_NOTHING_SPEAKERS", 16), ("MOST_SPEAKERS", 15), ("_MOST_PAIRED", 14)):
        monkeypatch.setattr(calibrating, name, most)
    entries, recipe, options = planned([people[0], replace(people[1], session="0"), *people[2:]])
    assert options["base"] is None and "prosody" in recipe.cues and "neural" not in recipe.cues
    assert {one.speaker for one in entries} - options["paired"] == {"Name 15"}
    assert "Name 00" not in {one.speaker for one in entries}


def test_too_few_speakers_and_a_wrong_duration_are_refused_at_once(planned, people):
    with pytest.raises(InputError, match="it has 15 speakers"):
        planned(people[2:])
    for duration_s in (1.5, 18.1):
        with pytest.raises(InputError, match="duration to simulate"):
            planned(people, duration_s=duration_s)
