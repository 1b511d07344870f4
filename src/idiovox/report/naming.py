"""Files' names, in the one form that every part of a result gives them."""

import unicodedata

_LONGEST = 48
_PLAIN_ORDER = {"L", "EN", "ES", "ET", "CS", "NSM", "BN", "WS", "ON"}  # Unicode's bidirectional classes


def isolated(name: str) -> str:
    """A name that reads in one order wherever it stands, with its extension on the right."""
    return name if set(map(unicodedata.bidirectional, name)) <= _PLAIN_ORDER else f"\u2066{name}\u2069"


def shortened(name: str) -> str:
    """`isolated`, without the middle of a name that is too long for a table."""
    half = _LONGEST // 2
    return isolated(name if len(name) <= _LONGEST else f"{name[: half - 1]}…{name[-half:]}")
