"""The tokens of each named phone: where they lie, and, if the user asks, what they sound like."""

import base64
import io
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import soundfile

from idiovox.dsp.features import RATE_HZ
from idiovox.intervals import Phone
from idiovox.io.audio.reader import read_samples
from idiovox.io.times import clock
from idiovox.report.comparison_tables import sides
from idiovox.timeline import Timeline, merged, overlap
from idiovox.verbs.comparison import Comparison, Side

MOST_TOKENS = 6
_GAP = RATE_HZ // 4
_FADE = RATE_HZ // 200


class Examples(NamedTuple):
    """Some of one side's tokens of a phone: their starts, and their sound as a ``data:`` address or None."""

    starts: str
    audio: str | None


def examples(comparison: Comparison, *, audio: bool) -> dict[str, list[Examples]]:
    """For each named phone, the known and the questioned side's."""
    phones = [term.part for term in comparison.named_phones]
    found = [_examples(side, phones, audio) for side in sides(comparison).values()]
    return {ipa: [side[ipa] for side in found] for ipa in phones}


def _examples(side: Side, phones: list[str], audio: bool) -> dict[str, Examples]:
    chosen = {ipa: _spread(side.tokens(ipa)) for ipa in phones}
    sounds = _sounds(side, [token for own in chosen.values() for token in own]) if audio else None
    several = len(side.recordings) > 1
    return {
        ipa: Examples(
            ", ".join(clock(phone.start) + f"\u00a0({place + 1})" * several for place, phone in own),
            _wav_uri([sounds[token] for token in own]) if sounds else None,
        )
        for ipa, own in chosen.items()
    }


def _spread(tokens: list[list[Phone]]) -> list[tuple[int, Phone]]:
    """(recording, token) at even steps through all of them, so that none is picked for how it sounds."""
    every = [(place, phone) for place, own in enumerate(tokens) for phone in own]
    return [every[row] for row in np.linspace(0, len(every) - 1, min(len(every), MOST_TOKENS)).astype(int)]


def _sounds(side: Side, tokens: list[tuple[int, Phone]]) -> dict[tuple[int, Phone], np.ndarray]:
    """Each recording is read once, and nothing outside its selection is read."""
    sounds = {}
    for place, found in enumerate(side.recordings):
        own = [phone for source, phone in tokens if source == place]
        if spans := overlap(merged((phone.start, phone.end) for phone in own), found.spans):
            recording = replace(found.recording, channel=found.facts.channel, spans=spans)
            samples, timeline = read_samples(recording, RATE_HZ), Timeline(spans)
            for phone in own:
                start, end = np.round(RATE_HZ * timeline.from_file([phone.start, phone.end])).astype(int)
                sounds[place, phone] = samples[start:end]
    return sounds


def _wav_uri(sounds: list[np.ndarray]) -> str:
    """The sounds in a row with a pause after each, and with the loudest at half of full scale."""
    row = np.concatenate([np.pad(sound * _faded(len(sound)), (0, _GAP)) for sound in sounds])
    samples = (2**14 * row / max(np.abs(row).max(), 1e-9)).astype(np.int16)
    soundfile.write(stream := io.BytesIO(), samples, RATE_HZ, format="WAV")
    return "data:audio/wav;base64," + base64.b64encode(stream.getvalue()).decode()


def _faded(length: int) -> np.ndarray:
    return np.minimum(np.minimum(np.arange(length), np.arange(length)[::-1]) / _FADE, 1)
