"""Errors in the page's terms. The library's remedies name options, and the page has controls instead."""

import os
import re
from pathlib import Path

from idiovox.errors import ChannelNeededError, InputError, SeveralVoicesError

_REMEDIES: dict[type, str] = {
    ChannelNeededError: "Choose the speaker's channel.",
    SeveralVoicesError: "Select one speaker's turns, or tick {one-voice}.",
}
_CONTROLS = {
    "span": "Selection",
    "turns": "Turns file",
    "labels": "Phone labels",
    "one-voice": "I hear only one person",
}


def message(error: Exception, private: Path) -> str:
    """Files in the server's ``private`` folder are named without it."""
    text = str(error)
    if isinstance(error, InputError):
        own = InputError(error.finding, _REMEDIES.get(type(error), error.remedy))
        text = own.worded(lambda field: f"“{_CONTROLS.get(field, field.capitalize())}”")
    slash = re.escape(os.sep)
    return re.sub(rf"{re.escape(str(private))}({slash}\w+(?={slash}))*{slash}", "", text)
