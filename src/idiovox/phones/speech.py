"""One pass over a recording: its spectra, its phones and its quality. The cues start from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.dsp import quality
from idiovox.dsp.features import FRAME_S, HOP, RATE_HZ
from idiovox.dsp.ltas import LtasAccumulator
from idiovox.dsp.spectrogram import Spectrogram, SpectrogramAccumulator
from idiovox.intervals import Phone
from idiovox.io.audio.reader import AudioFacts, AudioReader
from idiovox.io.audio.sound import Sound
from idiovox.phones.inventory import NO_UNIT, UNIT_CLASS, UNITS, nearest_unit
from idiovox.phones.labeller import Labelling, label, runs
from idiovox.recording import Recording
from idiovox.timeline import Timeline

_KEPT_SAMPLES = 300 * RATE_HZ  # longer audio is decoded again if a cue needs its samples


@dataclass(frozen=True, eq=False)
class AnalysedSound:
    """The selected audio as spectra. Frames count from the start of the selection.

    ``recording`` names it, and ``reader`` gives its samples again if they are too many to be ``kept``.
    """

    recording: Recording
    facts: AudioFacts
    timeline: Timeline
    spectrogram: Spectrogram
    ltas: LtasAccumulator
    reader: AudioReader
    kept: list[np.ndarray] | None

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The 16 kHz samples again, in blocks of whole frames, with those frames' place."""
        first = 0
        for block in self.kept or self.reader.blocks(RATE_HZ):
            count = len(block) // HOP  # only the last block ends inside a frame
            yield slice(first, first := first + count), block[: count * HOP]

    def file_times(self, starts: np.ndarray, ends: np.ndarray) -> list[tuple[float, float]]:
        """Seconds in the original file for runs of frames."""
        starts_s = self.timeline.to_file(starts * FRAME_S)
        ends_s = np.minimum(self.timeline.to_file(ends * FRAME_S, side="end"), self.facts.duration_s)
        return list(zip(starts_s.round(4).tolist(), ends_s.round(4).tolist(), strict=True))


def analyse_sound(
    recording: Recording, *, most_hz: float = RATE_HZ / 2, sound: Sound | None = None
) -> AnalysedSound:
    """Decode a recording, or a ``sound`` in its place, into spectra, in memory that is small for any length."""
    reader, spectra, ltas = AudioReader(recording, sound), SpectrogramAccumulator(), LtasAccumulator(RATE_HZ)
    kept, count = list[np.ndarray](), 0
    for block in reader.blocks(RATE_HZ):
        spectra.add(block)
        ltas.add(block)
        count += len(block)
        kept = [*kept, block] if count <= _KEPT_SAMPLES else []
    spectrogram = spectra.result(most_hz=min(most_hz, reader.facts.rate_hz / 2))
    return AnalysedSound(recording, reader.facts, reader.timeline, spectrogram, ltas, reader, kept or None)


@dataclass(frozen=True, eq=False)
class Speech:
    """A sound with its phones. ``labelled`` holds the user's own phones, where there are any."""

    sound: AnalysedSound
    labelling: Labelling
    labelled: tuple[Phone, ...] | None
    cautions: tuple[str, ...]

    @cached_property
    def spoken(self) -> np.ndarray:
        """Which frames are speech."""
        return (self.labelling.units != NO_UNIT) & self.sound.spectrogram.live

    @cached_property
    def speech_s(self) -> float:
        return round(float(self.spoken.sum()) * FRAME_S, 2)

    @cached_property
    def snr_db(self) -> float | None:
        spectrogram = self.sound.spectrogram
        live = spectrogram.live
        return quality.snr_db(spectrogram.power[live], self.spoken[live]) if self.spoken.any() else None

    @cached_property
    def channel(self) -> np.ndarray:
        """The mean log-mel spectrum of the speech: what a fixed filter changes, and the cues remove."""
        return self.sound.spectrogram.mean(self.spoken)

    @cached_property
    def tokens(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first frame, the end and the unit of each phone and pause. None crosses a cut in the audio."""
        units = self.labelling.units
        cuts = np.round(self.sound.timeline.joins_s[1:-1] / FRAME_S)
        starts, ends = runs(units + 1 + 100 * np.searchsorted(cuts, np.arange(len(units)), "right"))
        return starts, ends, units[starts].astype(int)

    @property
    def phone_tokens(self) -> tuple[np.ndarray, ...]:
        """`tokens` without the pauses."""
        return tuple(column[self.tokens[2] != NO_UNIT] for column in self.tokens)

    @property
    def phones(self) -> tuple[Phone, ...]:
        if self.labelled is not None:
            return self.labelled
        starts, ends, units = self.phone_tokens
        times_s = self.sound.file_times(starts, ends)
        return tuple(
            Phone(*span, UNITS[u], UNIT_CLASS[UNITS[u]]) for span, u in zip(times_s, units, strict=True)
        )


def label_speech(sound: AnalysedSound, labeller: bytes) -> Speech:
    """Find the phones: from the recording's label file if it has one, else by the labeller."""
    facts = sound.facts
    if sound.recording.labels is None:
        return Speech(sound, label(sound.spectrogram, labeller), None, facts.cautions)
    from idiovox.phones.labelled import selected_phones

    selected, cautions = selected_phones(sound.recording, facts, sound.timeline)
    given = frame_units(sound, [(phone.start, phone.end, phone.ipa) for phone in selected])
    return Speech(sound, label(sound.spectrogram, labeller, given), selected, (*facts.cautions, *cautions))


def frame_units(sound: AnalysedSound, phones: Sequence[tuple[float, float, str]]) -> np.ndarray:
    """Each frame's unit, from (start, end, IPA) in file time."""
    units = np.full(len(sound.spectrogram.mel), NO_UNIT, np.int8)
    frames = np.round(sound.timeline.from_file([phone[:2] for phone in phones]) / FRAME_S).astype(int)
    for (_, _, ipa), (start, end) in zip(phones, frames, strict=True):
        if unit := nearest_unit(ipa):
            units[start:end] = UNITS.index(unit)
    return units
