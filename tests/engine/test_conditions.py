"""Stored systems name the conditions, so each keeps the formula that is worked by hand here."""

import numpy as np
import pytest

from idiovox.cues.cosine import CHANNEL, NOVELTY
from idiovox.engine.conditions import conditions, trust
from idiovox.engine.scoring import prepare
from idiovox.engine.wording import as_bits


@pytest.fixture
def sides(profile, system):
    """Two records to change."""
    return np.repeat(prepare(profile("june-fr-1"), system)[:1], 2)


def condition(name, sides, longest_s=20):
    one_way, other_way = conditions(sides, np.array([0, 1]), sides, np.array([1, 0]), [name], longest_s)[:, 0]
    assert one_way == other_way
    return pytest.approx(one_way, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "field", "values", "expected"),
    [
        ("shortness", "speech_s", (20, 300), 0),
        ("shortness", "speech_s", (2.5, 2.5), 2 - 0.5**0.5),
        ("shortness", "speech_s", (2.5, 300), 1.5 - 0.5**0.5),
        ("unequal noise", "snr_db", (35, 60), 0),
        ("unequal noise", "snr_db", (10, 30), 2),
        ("shared noise", "snr_db", (10, 60), 0),
        ("shared noise", "snr_db", (10, 30), 0.5),
        ("the less clear side", "clarity", (0.75, 0.9), 0),
        ("the less clear side", "clarity", (0.35, 0.65), 2),
        ("the clearer side", "clarity", (0.35, 0.9), 0),
        ("the clearer side", "clarity", (0.35, 0.65), 0.5),
    ],
)
def test_a_condition_of_the_recordings(name, field, values, expected, sides):
    sides[field] = values
    assert expected == condition(name, sides)


def test_weakness_adds_shortness_and_unequal_noise_and_levels_off(sides):
    sides["speech_s"], sides["snr_db"] = (20, 300), (32, 40)
    assert condition("weakness", sides) == 1.5 * np.tanh(0.3 / 1.5)
    sides["speech_s"], sides["snr_db"] = (2.5, 2.5), (2, 40)
    assert condition("weakness", sides) == 1.5 * np.tanh((3.3 + 2 - 0.5**0.5) / 1.5)


def test_short_or_noisy_speech_takes_the_trust_from_the_phones_alone(sides):
    sides["speech_s"], sides["snr_db"], sides["wording"] = (2.5, 300), (15, 40), 0
    assert condition("coarseness", sides) == 4 * (1.3 - 0.5**0.5) + 2.8 * 1.7
    sides["vocabulary"] = 0
    assert condition("distrust", sides) == 3 * (1.3 - 0.5**0.5) + 1.5 * 1.7
    given, cues = np.array([[9, np.log(4)]]), ["traits", "phones"]
    for name in ("distrust", "coarseness"):
        assert trust(given, ["weakness", name], cues)[0] == pytest.approx([1, 0.25])
    assert trust(given, ["weakness", "shortness"], cues)[0] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("cosine", "shared", "distrust"), [(-0.2, 0, 0), (0.05, 0, 0), (0.15, 0.35, 0.875), (0.9, 0.4, 2.5)]
)
def test_a_shared_vocabulary_levels_off_sooner_than_its_distrust(cosine, shared, distrust, sides):
    sides["speech_s"], sides["snr_db"], sides["vocabulary"] = 20, 40, 0
    sides["vocabulary"][:, 0] = 1, cosine
    assert (condition("shared vocabulary", sides), condition("distrust", sides)) == (shared, distrust)


def test_channels_are_alike_if_both_cues_lie_the_same_way(sides):
    for cue, places in (("phones", (0.5, 0.4)), ("traits", (0.2, 0.5))):
        sides[cue][:, CHANNEL] = 0
        sides[cue][:, CHANNEL.start] = places
    assert condition("channel likeness", sides) == 5 * (0.2 + 0.1)
    sides["phones"][0] *= -1
    assert condition("channel likeness", sides) == 0


@pytest.mark.parametrize(("distances", "expected"), [((0.3, 0.2), 2), ((0.3, -0.1), 0)])
def test_novelty_is_what_both_sides_have(distances, expected, sides):
    sides["phones"][:, NOVELTY] = distances
    assert expected == condition("novelty", sides)


@pytest.mark.parametrize(
    ("unfamiliar", "speech", "people"),
    [([(3, 6), (-5, 2)], 0, 0), ([(3, 6), (2, 4.5)], 2, 4), ([(7, 0), (-9, 0)], 3, 0)],
)
def test_two_sides_bear_each_other_out_and_it_takes_both_to_be_unlike_people(
    unfamiliar, speech, people, sides
):
    sides["unfamiliar"] = unfamiliar
    assert (condition("unlike speech", sides), condition("unlike people", sides)) == (speech, people)


def test_wording_is_shared_beyond_what_chance_gives(sides):
    sides["wording"] = [as_bits(np.arange(100)), as_bits(np.arange(100, 200))]
    assert condition("shared wording", sides) == 0
    sides["wording"][1] = as_bits(np.arange(90, 190))
    assert 0 < conditions(sides, np.array([0]), sides, np.array([1]), ["shared wording"], 20)[0, 0] < 0.25
    sides["wording"][1] = sides["wording"][0]
    assert condition("shared wording", sides) == 0.4
