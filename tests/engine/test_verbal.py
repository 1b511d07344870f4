import math

import pytest

from idiovox.engine.verbal import sentence, strength, times

SCALE = {
    2: "weak",
    10: "moderate",
    100: "moderately strong",
    1000: "strong",
    1e4: "very strong",
    1e6: "extremely strong",
}


@pytest.mark.parametrize("sign", [1, -1])
def test_each_word_starts_at_its_step_of_the_enfsi_scale(sign):
    assert [strength(sign * math.log10(lr)) for lr in SCALE] == [*SCALE.values()]
    assert [strength(sign * math.log10(0.99 * lr)) for lr in SCALE] == [None, *SCALE.values()][:-1]


def test_a_figure_is_cut_to_two_digits():
    assert [times(math.log10(lr)) for lr in (2, 9.99, 10, 129, 1 / 3000)] == [
        "2.0",
        "9.9",
        "10",
        "120",
        "3,000",
    ]


def test_a_bounded_lr_is_at_least_its_figure():
    assert (
        "is about 10 times more likely if it is from different speakers than if it is from the same"
        in sentence(-1)
    )
    assert "is at least 10 times" in sentence(1, bounded=True)
