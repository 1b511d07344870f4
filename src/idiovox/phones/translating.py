"""Telling which alphabet a label file is in."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from idiovox.errors import InputError
from idiovox.names import listed
from idiovox.phones.alphabets import ALPHABETS, alphabet_named, to_ipa
from idiovox.phones.inventory import phone_class

ASPIRATION = "ʰ"
"""Stands in a reading for a label that is part of the stop before it."""

_MOST_UNKNOWN = 0.1  # of the tokens; with more, the alphabet itself is in doubt
_AFTER_FRONT_GLIDE = "ieEaA29oO"  # the vowels that follow ɥ, in SAMPA
_FRENCH = "[~yR29]"


def translate(symbols: Sequence[str], alphabet: str | None, path: Path) -> tuple[dict[str, str], list[str]]:
    """Each known symbol's IPA in the alphabet that knows the most tokens, and notes on the doubts.

    Args:
        symbols: The file's, in order.
    """
    counts = Counter(symbols)
    readings = {
        name: {symbol: ipa for symbol in counts if (ipa := to_ipa(symbol, name))}
        for name in ([alphabet_named(alphabet)] if alphabet else ALPHABETS)
    }
    known = {name: sum(counts[symbol] for symbol in reading) for name, reading in readings.items()}
    best = [name for name in readings if known[name] == max(known.values())]
    if "timit" in best and path.suffix.lower() == ".phn":
        best = ["timit"]
    reading, n_unknown = readings[best[0]], counts.total() - known[best[0]]
    unknown = [symbol for symbol, _ in counts.most_common() if symbol not in reading]
    shown = listed([repr(symbol[:20]) for symbol in unknown], 15)
    if n_unknown > _MOST_UNKNOWN * counts.total():
        nearest = best[0] if alphabet or reading else "any alphabet"
        raise InputError(
            f"{path} has symbols that are not phones in {nearest}: {shown}.",
            f"Correct them, or give {{tier}} or {{alphabet}} ({', '.join(ALPHABETS)}).",
        )
    if differing := [symbol for symbol in counts if len({readings[name].get(symbol) for name in best}) > 1]:
        meanings = ", ".join(f"{readings[name].get(differing[0], 'unknown')} in {name}" for name in best)
        raise InputError(
            f"{path} fits several alphabets: {differing[0]!r} is {meanings}.", "Name one with {alphabet}."
        )
    caution = f"{n_unknown} labels are unknown in {best[0]} and have no IPA: {shown}"
    notes = [caution] if unknown else []
    if best[0].endswith("sampa"):
        if not alphabet:
            _refuse_capitals(counts, reading, path)
        if _marks_aspiration(symbols, reading, alphabet, path):
            reading["H"] = ASPIRATION
            notes.append("H was read as EMU's aspiration, and joined to its stop")
    return reading, notes


def _refuse_capitals(counts: Counter[str], reading: dict[str, str], path: Path) -> None:
    """Every capital is some phone in SAMPA, but no language's consonants are mostly those."""
    consonants = [symbol for symbol, ipa in reading.items() if phone_class(ipa) != "vowel"]
    capitals = [symbol for symbol in consonants if symbol[0].isupper()]
    if len(capitals) > 2 and 2 * sum(map(counts.__getitem__, capitals)) > sum(
        map(counts.__getitem__, consonants)
    ):
        meanings = listed([f"{symbol} is {reading[symbol]}" for symbol in capitals])
        raise InputError(
            f"{path} writes most consonants in capitals, and in SAMPA {meanings}.",
            "If that is meant, give {alphabet} sampa. If not, write them in IPA.",
        )


def _marks_aspiration(
    symbols: Sequence[str], reading: dict[str, str], alphabet: str | None, path: Path
) -> bool:
    """Whether H after a stop is its aspiration, as in EMU, and not SAMPA's ɥ, as in French "puis"."""
    stops = {symbol for symbol, ipa in reading.items() if phone_class(ipa) == "occlusive"}
    triples = zip(symbols, symbols[1:], [*symbols[2:], "#"], strict=False)
    followers = [after for before, symbol, after in triples if symbol == "H" and before in stops]
    if not followers or (alphabet and alphabet_named(alphabet) == "x-sampa"):
        return False
    if 4 * sum(after[0] not in _AFTER_FRONT_GLIDE for after in followers) > len(followers):
        return True
    if alphabet or any(re.search(_FRENCH, symbol) for symbol in reading):
        return False
    raise InputError(
        f"{path} has H after a stop, which is ɥ in SAMPA and aspiration in EMU.",
        "For ɥ, give {alphabet} sampa. For aspiration, join each H to its stop.",
    )
