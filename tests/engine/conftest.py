import functools

import pytest
import soxr

import idiovox
from idiovox.engine.examining import examine


@pytest.fixture(scope="session")
def system():
    return idiovox.load_system()


@pytest.fixture(scope="session")
def profile(voices, system):
    """Gives the checked profile of an example's first 6 s, by its name and a sample rate."""

    @functools.cache
    def made(name, rate_hz=16000):
        return examine((soxr.resample(voices[name][:96000], 16000, rate_hz), rate_hz), system).profile()

    return made
