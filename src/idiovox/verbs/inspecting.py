"""Describes one recording: its quality, its phones and its voices."""

from dataclasses import dataclass, replace
from typing import Any

from idiovox.display import Displayed
from idiovox.engine.examining import Examination, examine
from idiovox.engine.file import SystemLike, load_system
from idiovox.intervals import Interval, Phone, Tier
from idiovox.io.audio.reader import AudioFacts
from idiovox.recording import Recording, RecordingLike
from idiovox.verbs.aligning import sharpened_phones


@dataclass(frozen=True, eq=False)
class Inspection(Displayed):
    """Times are seconds in the original file. A figure that cannot be measured is None.

    Attributes:
        spans: The parts of the file that were used.
        bandwidth_hz: How far up the signal carries speech, to 8 kHz at most.
        voices: The turns of two or more voices; empty if one is heard.
    """

    recording: Recording
    sha256: str
    facts: AudioFacts
    spans: tuple[tuple[float, float], ...]
    speech_s: float
    bandwidth_hz: float | None
    snr_db: float | None
    phones: tuple[Phone, ...]
    voices: tuple[Interval, ...]
    cautions: tuple[str, ...]

    @property
    def duration_s(self) -> float:
        return self.facts.duration_s

    @property
    def turn_tiers(self) -> list[Tier]:
        """A tier for each voice, to correct and pass back as turns."""
        turns = self.voices or tuple(Interval(*span, "voice 1") for span in self.spans)
        names = dict.fromkeys(turn.label for turn in turns)
        return [Tier(name, tuple(turn for turn in turns if turn.label == name)) for name in names]

    def to_dict(self) -> dict[str, Any]:
        return self.summary() | {
            "phones": [phone.to_dict() for phone in self.phones],
            "voices": [{"start": turn.start, "end": turn.end, "voice": turn.label} for turn in self.voices],
            "cautions": list(self.cautions),
        }

    def summary(self) -> dict[str, Any]:
        """The figures of `to_dict`, without the lists."""
        return {
            "name": self.recording.name,
            "sha256": self.sha256,
            "duration_s": self.duration_s,
            "selected_s": self.facts.selected_s,
            "speech_s": self.speech_s,
            "bandwidth_hz": self.bandwidth_hz,
            "snr_db": self.snr_db,
            "clipped_pct": self.facts.clipped_pct,
            "rate_hz": self.facts.rate_hz,
            "channels": self.facts.channels,
            "codec": self.facts.codec,
            "phones_from": "labeller" if self.recording.labels is None else "labels",
        }


def inspection_of(found: Examination) -> Inspection:
    speech, sound = found.speech, found.speech.sound
    return Inspection(
        sound.recording,
        found.sha256,
        sound.facts,
        sound.timeline.spans,
        speech.speech_s,
        sound.spectrogram.bandwidth_hz,
        speech.snr_db,
        speech.phones,
        found.turns,
        found.cautions,
    )


def inspect(audio: RecordingLike, *, system: SystemLike = None) -> Inspection:
    """Describe a path, ``(samples, rate_hz)`` or a `Recording`, however short or poor it is."""
    found = inspection_of(source := examine(audio, load_system(system)))
    if found.recording.labels is not None or not found.phones:
        return found
    return replace(found, phones=sharpened_phones(source.speech.sound, source.speech.labelling.units))
