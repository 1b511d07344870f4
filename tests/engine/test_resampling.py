from collections import Counter

import numpy as np
import pytest

from idiovox.engine.resampling import Term, sound_terms
from idiovox.phones.inventory import UNITS


@pytest.mark.parametrize(
    ("figures", "named"),
    [
        ((0.2, 0.1, 0.3), True),
        ((-0.2, -0.3, -0.1), True),
        ((0.2, 0, 0.3), False),
        ((-0.2, -0.3, 0), False),
        ((0.004, 0.003, 0.005), False),
    ],
)
def test_a_sound_is_named_if_its_interval_excludes_0_and_it_shows(figures, named):
    assert Term("s", *figures, 5, 5).to_dict()["named"] is named


def test_steady_terms_are_their_own_intervals_unless_a_side_has_one_token():
    terms = np.zeros((4, 2, len(UNITS)))
    terms[..., [UNITS.index(ipa) for ipa in "isn"]] = -0.125, 0.25, 0.125
    classes, phones = sound_terms(terms, (Counter("iissnn"), Counter("iiissn")))
    assert phones == (Term("s", 2, 2, 2, 2, 2), Term("n", 1, 0, 1, 2, 1), Term("i", -1, -1, -1, 2, 3))
    assert [(term.part, term.log10_lr) for term in classes] == [("vowel", -1), ("fricative", 2), ("nasal", 1)]
