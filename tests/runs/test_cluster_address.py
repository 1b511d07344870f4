"""Only the text of addresses is judged here: nothing is connected to."""

import pytest

from idiovox import InputError
from idiovox.runs.cluster import safe_address


@pytest.mark.parametrize(
    "address", ["tls://lab:8786", "tcp://127.0.0.1:8786", "localhost:8786", "[::1]:8786"]
)
def test_encrypted_or_on_this_machine(address):
    assert safe_address(address) == address


@pytest.mark.parametrize("address", ["tcp://lab:8786", "lab:8786", "ws://192.0.2.1", "127.0.0.1.example:1"])
def test_speech_does_not_leave_in_clear_unasked(address):
    with pytest.raises(InputError, match="unencrypted"):
        safe_address(address)


def test_the_user_may_vouch_for_the_network():
    assert safe_address("unencrypted://lab:8786") == "tcp://lab:8786"
