"""The phones of a user's own label file."""

import re
from dataclasses import replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.intervals import Interval, Phone
from idiovox.io.audio.reader import AudioFacts
from idiovox.io.labels import FileTier, holds_phones, read_labels
from idiovox.io.labels.tiers import bare_symbol, check_forward, labelled, named_as_phones
from idiovox.names import listed, same_name
from idiovox.phones.alphabets import is_noise, is_release
from idiovox.phones.inventory import phone_class
from idiovox.phones.translating import ASPIRATION, translate
from idiovox.recording import Recording
from idiovox.timeline import Timeline

_ROUNDING_S = 0.011  # tools round times to a frame of 10 ms
_OVERHANG_S = 0.05
_LENGTH_DOUBT_S = 0.1


def read_phones(
    recording: Recording, *, duration_s: float, rate_hz: float
) -> tuple[tuple[Phone, ...], tuple[str, ...]]:
    """The phones of ``recording.labels`` in order and in file time, and cautions about their reading.

    Args:
        duration_s: The length of the whole audio file, which the labels must fit.
        rate_hz: The file's own sample rate, for labels that count in samples.
    """
    if recording.labels is None:
        raise InputError(f"{recording} has no label file.", "Give one with {labels}.")
    path = Path(recording.labels)
    tiers = read_labels(path, rate_hz=rate_hz, audio_name=recording.path.stem if recording.path else None)
    tier = chosen_tier(tiers, recording, path)
    check_forward(tier, path)
    items = sorted(labelled(tier), key=lambda item: item.start)
    symbols = {label: bare_symbol(label) for label in {item.label for item in items}}
    symbols = {label: symbol for label, symbol in symbols.items() if not is_noise(symbol)}
    items = [item for item in items if item.label in symbols]
    if not items:
        raise InputError(f"{path} has only pauses and noises in its tier. Give labels that mark phones.")
    ipa, notes = translate([symbols[item.label] for item in items], recording.alphabet, path)
    cautions = [*tier.cautions, *notes, *_check_fit(tier, items, duration_s, path)]
    classes = {symbol: phone_class(sound) for symbol, sound in ipa.items() if sound != ASPIRATION}

    phones: list[Phone] = []
    reached, previous = 0.0, ""
    for item in items:
        symbol, start, end = symbols[item.label], max(item.start, reached), min(item.end, duration_s)
        if item.start < reached - _ROUNDING_S:
            raise InputError(
                f"{path}: {symbol!r} at {item.start:g} s overlaps the phone before it. "
                "Correct the times, or keep each speaker's phones on a tier of their own."
            )
        if end <= start:
            continue
        follows = previous in classes and start - reached < _ROUNDING_S
        if ipa.get(symbol) == ASPIRATION and follows and classes[previous] == "occlusive":
            phones[-1] = replace(phones[-1], end=end)
        elif symbol in classes:
            if follows and is_release(previous, symbol):
                start = phones.pop().start
            phones.append(Phone(start, end, ipa[symbol], classes[symbol]))
        reached, previous = end, symbol
    return tuple(phones), tuple(f"{path.name}: {caution}." for caution in cautions)


def selected_phones(
    recording: Recording, facts: AudioFacts, timeline: Timeline
) -> tuple[tuple[Phone, ...], tuple[str, ...]]:
    """`read_phones`, less those that lie outside the audio that was read."""
    with recording.naming_files():
        phones, cautions = read_phones(recording, duration_s=facts.duration_s, rate_hz=facts.rate_hz)
    joined_s = timeline.from_file([(phone.start, phone.end) for phone in phones]).reshape(-1, 2)
    return tuple(phone for phone, (start, end) in zip(phones, joined_s, strict=True) if end > start), cautions


def chosen_tier(tiers: list[FileTier], recording: Recording, path: Path) -> FileTier:
    """The tier that the recording names, or else the one that holds its speaker's phones."""
    return _named_tier(tiers, recording.tier, path) if recording.tier else _phone_tier(tiers, recording, path)


def _named_tier(tiers: list[FileTier], name: str, path: Path) -> FileTier:
    found = (
        [tier for tier in tiers if tier.name == name]
        or [tier for tier in tiers if same_name(tier.name, name)]
        or [tier for position, tier in enumerate(tiers, 1) if str(position) == name.strip()]
        or [tier for tier in tiers if not tier.name and len(tiers) == 1]
    )
    found = [tier for tier in found if labelled(tier)] or found[:1]
    if len(found) != 1:
        raise _ask_for_tier(
            path, f"has {'several tiers' if found else 'no tier'} named {name!r}", tiers, tiers
        )
    return found[0]


def _phone_tier(tiers: list[FileTier], recording: Recording, path: Path) -> FileTier:
    found = [tier for tier in tiers if holds_phones(tier)]
    if recording.speaker and any(tier.speaker for tier in found):
        own = [tier for tier in found if same_name(tier.speaker or "", recording.speaker)]
        if not own:
            raise _ask_for_tier(path, f"has no phone tier of {recording.speaker!r}", tiers, found)
        found = own
    if len({tier.speaker for tier in found if tier.speaker}) <= 1:
        found = [tier for tier in found if named_as_phones(tier)] or found
        found = [tier for tier in found if not re.search("seg", tier.name, re.IGNORECASE)] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise _ask_for_tier(path, "has several tiers of phones", tiers, found)
    if len(tiers) == 1 and recording.alphabet:
        return tiers[0]
    if len(tiers) == 1 and not tiers[0].name:
        raise InputError(
            f"{path} seems to hold words or speakers' turns, and no phones.",
            "Give a file of phone labels; if these are phones, name their {alphabet}.",
        )
    raise _ask_for_tier(path, "has no tier that looks like phones", tiers, tiers)


def _ask_for_tier(path: Path, cause: str, tiers: list[FileTier], candidates: list[FileTier]) -> InputError:
    shown = [f"{at} {tier.name!r}" for at, tier in enumerate(tiers, 1) if tier in candidates]
    return InputError(
        f"{path} {cause}. Its tiers: {listed(shown, 30) or 'none'}.", "Give {tier} a name or a number."
    )


def _check_fit(tier: FileTier, items: list[Interval], duration_s: float, path: Path) -> list[str]:
    """Refuse labels that were made for audio of another length, and note a lesser difference."""
    start, end = items[0].start, max(item.end for item in items)
    outside = start < -_ROUNDING_S or end > duration_s + _OVERHANG_S
    declared_s = tier.audio_s or duration_s
    # An exporter that knows no audio ends the file at its last label, so only a final pause proves an end.
    proven = declared_s > duration_s or declared_s > end + _ROUNDING_S
    difference_s = abs(declared_s - duration_s)
    if outside or (proven and difference_s > max(0.5, 0.01 * duration_s)):
        raise InputError(
            f"{path} does not fit the audio: its labels run from {min(start, 0):g} to "
            f"{max(end, tier.audio_s or 0):g} s and the audio lasts {duration_s:.3f} s. "
            "Give the labels that were made for this file, at its sample rate."
        )
    if difference_s > _LENGTH_DOUBT_S:
        return [f"the labels are for {declared_s:g} s of audio and the file lasts {duration_s:.2f} s"]
    return []
