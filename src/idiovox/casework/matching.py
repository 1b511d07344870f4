"""Makes recordings like a case's from a corpus."""

import dataclasses
import zlib
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from idiovox.casework.conditions import Conditions, Match, conditions_of
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.simulation import simulate
from idiovox.engine.model import System
from idiovox.errors import InputError
from idiovox.io.audio.reader import read_opening
from idiovox.recording import Entry, Recording, by_speaker
from idiovox.verbs.inspecting import inspect

_PROBED = 7
_MOST_SITTINGS = 3


def typical(entries: Sequence[Entry], system: System) -> tuple[Conditions, float]:
    """The median conditions of a few of the recordings, and the share of their time that is speech."""
    places = np.unique(np.linspace(0, len(entries) - 1, _PROBED).round().astype(int))
    found = [one for place in places if (one := inspect(entries[place].recording, system=system)).speech_s]
    if not found:
        raise InputError("The population's recordings hold no speech.", "Check the corpus.")
    columns = zip(*(dataclasses.astuple(conditions_of(one))[:4] for one in found), strict=True)
    speech_s, bandwidth_hz, snr_db, codec = map(median_low, columns)
    share = median_low(one.speech_s / one.facts.selected_s for one in found)
    return Conditions(speech_s, bandwidth_hz, snr_db, codec, None), share


def sittings(entries: Sequence[Entry]) -> dict[str, list[list[Entry]]]:
    """A few sessions of each speaker. A file whose session is not given counts as one."""
    found = {}
    for speaker, rows in by_speaker(entries).items():
        own: dict[object, list[Entry]] = {}
        for entry in (entries[row] for row in rows):
            own.setdefault(entry.session or entry.recording.path or entry, []).append(entry)
        found[speaker] = list(own.values())[:_MOST_SITTINGS]
    return found


def matched(sitting: Sequence[Entry], matches: Sequence[Match], speech_share: float) -> list[Recording]:
    """The start of a sitting's audio, once in each of the conditions."""
    lengths = [round(one.speech_s / speech_share * RATE_HZ) for one in matches]
    samples = read_opening([entry.recording for entry in sitting], RATE_HZ, max(lengths))
    rng = np.random.default_rng(zlib.crc32(samples[:RATE_HZ].tobytes()))
    return [
        Recording(simulate(samples[:length], RATE_HZ, one.channel, rng), RATE_HZ)
        for one, length in zip(matches, lengths, strict=True)
    ]
