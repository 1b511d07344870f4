"""ELAN's annotation files."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from idiovox.intervals import Interval
from idiovox.io.labels.tiers import FileTier, FormatError, number

Spans = dict[str, tuple[float, float]]


def parse(text: str, audio_name: str | None) -> list[FileTier]:
    if "<!DOCTYPE" in text:
        raise FormatError("it has a DOCTYPE, which ELAN never writes")
    try:
        return _tiers(ElementTree.fromstring(text.lstrip()), audio_name)
    except ElementTree.ParseError as error:
        raise FormatError(f"its XML is broken ({error})") from None
    except KeyError as error:
        raise FormatError(f"it refers to {error}, which is missing or has no time") from None
    except CycleError:
        raise FormatError("its tiers are each other's parents") from None


def _tiers(root: Element, audio_name: str | None) -> list[FileTier]:
    origin_ms = _origin_ms(root, audio_name)
    times = {
        slot.attrib["TIME_SLOT_ID"]: (number(value) + origin_ms) / 1000
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    aligned = set(times)
    elements = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}
    parents = {name: filter(None, [tier.get("PARENT_REF")]) for name, tier in elements.items()}
    spans: Spans = {}
    guessed: set[str] = set()  # annotations with a boundary that nobody placed
    tiers = {}
    for name in TopologicalSorter(parents).static_order():
        tier = elements[name]
        timed = {
            note.attrib["ANNOTATION_ID"]: (note.attrib["TIME_SLOT_REF1"], note.attrib["TIME_SLOT_REF2"])
            for note in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
        }
        _interpolate(times, dict(timed.values()))
        spans |= {key: (times[first], times[last]) for key, (first, last) in timed.items()}
        guessed |= {key for key, slots in timed.items() if not aligned.issuperset(slots)}
        _share_parents(tier, spans, guessed)
        labels = {
            note.attrib["ANNOTATION_ID"]: note.findtext("ANNOTATION_VALUE") or ""
            for note in tier.iterfind("ANNOTATION/*")
        }
        intervals = tuple(Interval(*spans[key], labels[key]) for key in sorted(labels, key=spans.__getitem__))
        n_guessed = len(guessed.intersection(labels))
        caution = (
            f"{n_guessed} annotations of tier {name!r} have a boundary with no time, which was interpolated"
        )
        tiers[name] = FileTier(
            name, intervals, tier.get("PARTICIPANT") or None, None, (caution,) * bool(n_guessed)
        )
    return [tiers[name] for name in elements]


def _origin_ms(root: Element, audio_name: str | None) -> float:
    """Where time zero of the annotations falls in the audio."""
    media = root.findall("HEADER/MEDIA_DESCRIPTOR")
    named = [item for item in media if f"/{audio_name}." in "/" + unquote(item.get("MEDIA_URL", ""))]
    sound = [item for item in named or media if item.get("MIME_TYPE", "").startswith("audio")]
    origins = {number(item.get("TIME_ORIGIN") or "0") for item in sound or named or media}
    if len(origins) > 1:
        raise FormatError("its media have different time origins, and none has the audio's name")
    return origins.pop() if origins else 0.0


def _interpolate(times: dict[str, float], following: dict[str, str]) -> None:
    """Space evenly the slots without a time that lie between two with one."""
    for first in [slot for slot in following if slot in times]:
        run, slot = [], following.pop(first)
        while slot not in times:
            run.append(slot)
            slot = following.pop(slot)
        step = (times[slot] - times[first]) / (len(run) + 1)
        times.update({blank: times[first] + step * place for place, blank in enumerate(run, 1)})


def _share_parents(tier: Element, spans: Spans, guessed: set[str]) -> None:
    """Give each referring annotation its parent's span, or an equal share of it."""
    families: dict[str, dict[str | None, str]] = defaultdict(dict)
    for note in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        families[note.attrib["ANNOTATION_REF"]][note.get("PREVIOUS_ANNOTATION")] = note.attrib[
            "ANNOTATION_ID"
        ]
    for parent, after in families.items():
        (start, end), count, key = spans[parent], len(after), None
        edges = [start + (end - start) * place / count for place in range(count)] + [end]
        for place in range(count):
            key = after[key]
            spans[key] = edges[place], edges[place + 1]
            if count > 1 or parent in guessed:
                guessed.add(key)
