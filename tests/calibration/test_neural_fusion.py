"""Which of our cues are fused with a large network, on made-up scores from three corpora."""

import numpy as np
import pytest

from idiovox.calibration.choosing import EFFECTS
from idiovox.calibration.neural_fusion import fused_with_network
from idiovox.stats.fusion import Fusion, ScoredPairs

CUES = ("phones", "traits", "neural")


def trials(traits_gaps):
    """Independent scores of unit spread, so a cue's right weight is its gap, in natural logarithms."""
    count, rng = 6000, np.random.default_rng(0)
    same, corpora = np.arange(count) % 2 == 0, np.arange(count) % 3
    gaps = np.column_stack([np.full(count, 2), np.array(traits_gaps)[corpora], np.full(count, 3)])
    scores = rng.normal(size=gaps.shape) + gaps * (same[:, None] - 0.5)
    return ScoredPairs(scores, np.zeros((count, len(EFFECTS))), same, np.ones(count), np.ones(count), corpora)


def prior(*weights):
    none = np.zeros(len(EFFECTS))
    return Fusion(
        np.zeros(len(weights)), np.ones(len(weights)), np.array(weights), 0, tuple(EFFECTS), none, none
    )


@pytest.mark.parametrize(
    ("gaps", "weight"), [((1.5, 1.5, 1.5), 1.5 / 4), ((2, 0, 0), 0)], ids=["all", "one corpus"]
)
def test_the_traits_get_a_quarter_of_their_weight_and_only_if_they_help_on_a_corpus_left_out(gaps, weight):
    (fusion,), worth = fused_with_network([trials(gaps)], CUES, [prior(1.0, 1.0)])
    gap, variance = 1.5 * weight + 3 * 3, weight**2 + 3**2  # of their sum
    np.testing.assert_allclose(
        fusion.weights * np.log(10), np.array([0, weight, 3]) * gap / variance, rtol=0.12
    )
    assert [(one.cue, one.weighted) for one in worth] == [("traits", bool(weight)), ("neural", True)]


def test_an_adapted_system_keeps_the_network_s_partners_in_their_proportions():
    (fusion,), _ = fused_with_network([trials((1.5, 1.5, 1.5))], CUES, [prior(1.0, 0.0, 1.0)])
    np.testing.assert_allclose(
        fusion.weights * np.log(10), [2.5, 0, 2.5], rtol=0.1
    )  # a gap of 5 over a variance of 2
