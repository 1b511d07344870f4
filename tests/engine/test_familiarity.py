from dataclasses import replace

import numpy as np
import pytest

from idiovox.engine.familiarity import fit_familiar, unfamiliarity


def test_a_voice_is_as_far_from_the_population_as_its_farther_figure(profile):
    def outlined(*rows):
        return [replace(profile("june-fr-1"), outline=np.array(row)) for row in rows]

    familiar = fit_familiar(outlined((-9, 5.0, -1), (-9, 5.4, -1)))
    others = outlined((-3, 5.2, -1), (2, 4.6, -0.75), (0, 5.4, 1))
    assert unfamiliarity(others, familiar) == pytest.approx(np.array([(-3, 0), (2, 3), (0, 8)]))
    assert not unfamiliarity(others, {})[:, 1].any()
    whisperers = fit_familiar(outlined((8, 5, 0), (9, 5, 0), (12, 5, 0)))
    assert unfamiliarity(outlined((9, 5, 0)), whisperers)[0, 0] == -2
