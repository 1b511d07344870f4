"""The one path from a recording to a checked profile."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from idiovox.cues.source import Source
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.quality import WIDEBAND_HZ
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import profile_of
from idiovox.engine.provenance import short
from idiovox.engine.refusals import refusal
from idiovox.engine.scoring import log10_lrs, prepare
from idiovox.engine.voices import SHORT_AND_LONG_S, likely_turns
from idiovox.errors import SeveralVoicesError
from idiovox.intervals import Interval
from idiovox.io.audio.reader import sha256
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Recording, RecordingLike, as_recording
from idiovox.timeline import overlap

_SHOWN_CHANGES = 8
_CHECKED_S = 60
_NOISY_DB = 15
_CLIPPED_PCT = 0.1


@dataclass(frozen=True, eq=False)
class Examination(Source):
    """A recording as a system finds it. Each finding is made once, on first use."""

    system: System
    sha256: str

    @cached_property
    def turns(self) -> tuple[Interval, ...]:
        """The turns of two voices, or nothing if there is one.

        A change of microphone also splits a recording, so the two parts are compared as in a case, each without
        its own channel.
        """
        system, narrow = self.system, (self.speech.sound.spectrogram.bandwidth_hz or 0) < WIDEBAND_HZ
        pairing = system.pairings.get("narrow" if narrow else "wide") or system.pairings.get("mixed")
        if refusal(self.speech) or not pairing:
            return ()
        turns = likely_turns(self, pairing.models["traits"], narrow=narrow)
        # The more speech there is, the more strongly one speaker's two parts should support each other.
        enough = np.interp(self.speech.speech_s, SHORT_AND_LONG_S, (0.3, 2.0))
        return () if not turns or self._between_voices(turns) > enough else turns

    def _between_voices(self, turns: Sequence[Interval]) -> float:
        """The log10 LR of alternate turns; NaN if either lot cannot be compared."""
        sound, sides, first, system = self.speech.sound, [], np.zeros(1, int), self.system
        recording = sound.recording
        for own in (turns[::2], turns[1::2]):
            spans = overlap(tuple((turn.start, turn.end) for turn in own), sound.timeline.spans)
            count = np.searchsorted(np.cumsum(np.diff(spans)), _CHECKED_S) + 1
            spans = tuple((start, min(end, start + _CHECKED_S)) for start, end in spans[:count])
            part = examine(
                Recording(recording.source, recording.rate_hz, channel=sound.facts.channel, spans=spans),
                system,
            )
            if refusal(part.speech):
                return np.nan
            sides.append(prepare(profile_of(part, system.cues), system)[None])
        return float(log10_lrs(sides[0], first, sides[1], first, system).unbounded[0])

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        speech, facts, reason = self.speech, self.speech.sound.facts, refusal(self.speech)
        narrow, snr_db = (speech.sound.spectrogram.bandwidth_hz or 0) < WIDEBAND_HZ, speech.snr_db
        cautions = (
            (
                reason,
                f"It can give no likelihood ratio: {reason and reason.cause} {reason and reason.remedy}",
            ),
            (self.turns, "It seems to hold more than one voice."),
            (narrow and not reason, "It is narrowband, like a telephone call."),
            (snr_db is not None and snr_db < _NOISY_DB, f"It is noisy: the SNR is {snr_db or 0:.0f} dB."),
            (facts.clipped_pct > _CLIPPED_PCT, f"{facts.clipped_pct:.1f}% of its samples are clipped."),
            (
                short([self.sha256]) in self.system.fitted_on.files,
                "The system was fitted on it, so the LR may be too strong.",
            ),
        )
        return (*speech.cautions, *(text for holds, text in cautions if holds))

    def profile(self, cues: Iterable[str] | None = None) -> Profile:
        """The profile of one speaker, with its cautions; by default with the cues that have weight.

        Raises:
            UnusableSpeechError, SeveralVoicesError: It can give no likelihood ratio.
        """
        found, recording = profile_of(self, cues or self.system.cues), self.speech.sound.recording
        if self.turns and not recording.one_voice:
            changes = ", ".join(f"{turn.start:.1f}" for turn in self.turns[1 : _SHOWN_CHANGES + 1])
            later = " and later" * (len(self.turns) > _SHOWN_CHANGES + 1)
            raise SeveralVoicesError(
                f"it seems to hold more than one voice; they change at {changes} s{later}.",
                "Write the turns with 'idiovox inspect AUDIO --write-turns FILE.TextGrid', correct them, and pass "
                "them back with {turns} and {speaker}. If you hear only one person, give {one-voice}.",
                subject=recording,
            )
        cautions = self.cautions
        if (repeated_s := self.speech.speech_s - found.speech_s) > 0:
            cautions += (f"{repeated_s:.1f} s of its speech repeat earlier audio, and count once.",)
        return replace(found, cautions=tuple(f"{recording.name}: {caution}" for caution in cautions))


def examine(audio: RecordingLike, system: System, *, most_hz: float = RATE_HZ / 2) -> Examination:
    """Decode a recording, up to ``most_hz``, and find its phones."""
    sound = analyse_sound(recording := as_recording(audio), most_hz=min(most_hz, system.most_hz))
    return Examination(
        label_speech(sound, system.networks.labeller), system.networks, system, sha256(recording)
    )
