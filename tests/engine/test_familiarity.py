from dataclasses import replace

import numpy as np
import pytest

from idiovox.engine.familiarity import fit_familiar, unfamiliarity


def test_only_speech_outside_the_population_s_variation_is_unlike(profile):
    rng, real = np.random.default_rng(0), profile("june-fr-1")
    axes = np.linalg.qr(rng.normal(size=(len(real.outline), 11)))[0].T

    def drawn(count, along=1, across=0):
        noise = 0.01 * rng.normal(size=(count, len(real.outline)))
        outlines = real.outline + along * rng.normal(size=(count, 10)) @ axes[:10] + across * axes[10] + noise
        return [replace(real, outline=outline) for outline in outlines]

    people, speakers = drawn(700), np.arange(700) // 2
    familiar = fit_familiar(people, speakers, {})
    assert np.mean(unfamiliarity(people, familiar)[:, 0] > 0) == pytest.approx(0.01, abs=0.005)
    usual, odd, strange = (
        np.median(unfamiliarity(drawn(9, *how), familiar)[:, 0]) for how in ((2, 0), (1, 0.3), (1, 3))
    )
    assert usual < odd < strange and strange > 3
    assert fit_familiar(people[:20], speakers[:20], {}) == {}
    assert not unfamiliarity(drawn(1, 1, 3), {}).any()
