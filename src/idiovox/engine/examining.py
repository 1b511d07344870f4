"""The one path from a recording to a checked profile."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from idiovox.cues.source import Source
from idiovox.dsp.features import RATE_HZ
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import profile_of
from idiovox.engine.provenance import short
from idiovox.engine.refusals import refusal
from idiovox.engine.voices import find_turns
from idiovox.errors import SeveralVoicesError
from idiovox.intervals import Interval
from idiovox.io.audio.reader import sha256
from idiovox.io.times import clock
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import RecordingLike, as_recording

_SHOWN_CHANGES = 8
_NOISY_DB = 15
_CLIPPED_PCT = 0.1


@dataclass(frozen=True, eq=False)
class Examination(Source):
    """A recording as a system finds it. Each finding is made once, on first use.

    ``search_voices`` is False for speech that has been searched before, and is measured again in another band.
    """

    system: System
    sha256: str
    search_voices: bool = True

    @cached_property
    def turns(self) -> tuple[Interval, ...]:
        """The turns of two or more voices, or nothing if there is one."""
        return find_turns(self, self.system) if self.search_voices else ()

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        speech, facts, reason = self.speech, self.speech.sound.facts, refusal(self.speech)
        narrow, snr_db = speech.sound.spectrogram.narrow, speech.snr_db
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
            starts = [b.start for a, b in pairwise(self.turns) if a.label != b.label]
            changes = ", ".join(clock(start, 1) for start in starts[:_SHOWN_CHANGES])
            later = " and later" * (len(starts) > _SHOWN_CHANGES)
            raise SeveralVoicesError(
                f"it seems to hold more than one voice; they change at {changes}{later}.",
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
