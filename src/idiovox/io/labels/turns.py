"""One speaker's turns, from a file that has a tier for each speaker or speakers' names as labels."""

import math
import re
from collections.abc import Iterable
from itertools import chain

from idiovox.errors import InputError
from idiovox.intervals import Interval
from idiovox.io.labels.formats import read_labels
from idiovox.io.labels.tiers import FileTier, check_forward, holds_phones, is_pause, labelled
from idiovox.names import listed, same_name
from idiovox.recording import StrPath
from idiovox.timeline import Spans, merged, overlap

_TURN_TIER = re.compile(r"speakers?|turns?|spk|talkers?|locuteurs?|sprekers?|sprecher", re.I)


def read_turns(path: StrPath, speaker: str | None, *, audio_name: str | None = None) -> Spans:
    """The (start, end) seconds in which the speaker talks, in order, less where another is marked too.

    Args:
        speaker: A tier's name or participant, or a label. It may be None when the file has one speaker.
        audio_name: The audio file's name without its suffix, for an RTTM file of several recordings.
    """
    tiers = _marked_tiers(path, audio_name)
    names = _speakers(tiers)
    choices = listed([*map(repr, names)], 20)
    if speaker is None:
        if len(names) > 1:
            raise InputError(f"{path} may hold several speakers: {choices}.", "Name one with {speaker}.")
        speaker = names[0]
    own, others = _by_tier(tiers, speaker) or _by_label(tiers, speaker, path) or ([], [])
    if not own:
        raise InputError(
            f"{path} has no turns of {speaker!r}, only of: {choices}.", "Name one with {speaker}."
        )
    for tier in tiers:
        check_forward(tier, path)
    edges = [0.0, *chain(*merged((item.start, item.end) for item in others)), math.inf]
    alone = tuple(zip(edges[::2], edges[1::2], strict=True))
    if spans := overlap(merged((item.start, item.end) for item in own), alone):
        return spans
    raise InputError(f"{path}: every turn of {speaker!r} overlaps another's. Mark where they talk alone.")


def turn_speakers(path: StrPath, *, audio_name: str | None = None) -> list[str]:
    """The names that `read_turns` offers."""
    return _speakers(_marked_tiers(path, audio_name))


def _marked_tiers(path: StrPath, audio_name: str | None) -> list[FileTier]:
    if tiers := [tier for tier in read_labels(path, audio_name=audio_name) if _marked(tier)]:
        return tiers
    raise InputError(f"{path} has no labelled intervals. Mark the speaker's turns in it.")


def _marked(tier: FileTier) -> list[Interval]:
    """The intervals of speech. Among names, SP and Pau are people and not pauses."""
    if not _names_speakers(tier):
        return labelled(tier)
    return [
        item
        for item in tier.intervals
        if item.end != item.start and (item.label.strip() in ("SP", "Pau") or not is_pause(item.label))
    ]


def _who(interval: Interval) -> str:
    """The speaker that a label such as ``A`` or ``A: good morning`` names."""
    return " ".join(re.split(r":\s", interval.label.strip(), maxsplit=1)[0].split())


def _names_speakers(tier: FileTier) -> bool:
    """Whether the tier's labels say who talks, and not what its one speaker says."""
    return not tier.name or tier.name.startswith("channel ") or bool(_TURN_TIER.fullmatch(tier.name.strip()))


def _speakers(tiers: list[FileTier]) -> list[str]:
    names = []
    for tier in [tier for tier in tiers if _names_speakers(tier)] or tiers:
        labels = [_who(item) for item in _marked(tier)]
        if _names_speakers(tier):
            names += labels
            continue
        names.append(tier.speaker or tier.name)
        recurring = len(tiers) == 1 or len(labels) >= 2 * len(set(labels))
        if recurring and 1 < len(set(labels)) <= 20 and not holds_phones(tier):  # they may be names
            names += [label for label in labels if len(label.split()) <= 2]
    return list(dict.fromkeys(names))


def _matching(names: Iterable[str | None], speaker: str) -> set[str]:
    """The speaker's name as typed if it is there, or else its spellings in another case."""
    known = {name for name in names if name}
    return {speaker} & known or {name for name in known if same_name(name, speaker)}


def _by_tier(tiers: list[FileTier], speaker: str) -> tuple[list[Interval], list[Interval]] | None:
    tiers = [tier for tier in tiers if not _names_speakers(tier) or len(set(map(_who, _marked(tier)))) == 1]
    names = _matching([name for tier in tiers for name in (tier.name, tier.speaker)], speaker)
    own = [tier for tier in tiers if names & {tier.name, tier.speaker}]
    if not own:
        return None
    people = {tier.speaker for tier in own}
    others = [tier for tier in tiers if tier.speaker and tier.speaker not in people and None not in people]
    return [item for tier in own for item in _marked(tier)], [i for tier in others for i in _marked(tier)]


def _by_label(
    tiers: list[FileTier], speaker: str, path: StrPath
) -> tuple[list[Interval], list[Interval]] | None:
    tiers = [tier for tier in tiers if _names_speakers(tier)] or tiers
    names = _matching([_who(item) for tier in tiers for item in _marked(tier)], speaker)
    found = [tier for tier in tiers if any(_who(item) in names for item in _marked(tier))]
    if len(found) > 1 and not _names_speakers(found[0]):
        raise InputError(
            f"{path} has the label {speaker!r} on several tiers: {', '.join(tier.name for tier in found)}. "
            "Rename the one that holds the turns to 'speaker'."
        )
    items = [item for tier in found for item in _marked(tier)]
    return [i for i in items if _who(i) in names], [i for i in items if _who(i) not in names]
