"""From audio to a Profile: one measurement for each cue, and the conditions that they were taken in."""

from collections.abc import Iterable, Sequence

import numpy as np

from idiovox.cues import CUES
from idiovox.cues.base import pooled
from idiovox.cues.source import Source
from idiovox.dsp.landmarks import landmarks
from idiovox.dsp.quality import WIDEBAND_HZ
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import Profile, System
from idiovox.engine.refusals import LEAST_SPEECH_S, refusal
from idiovox.engine.scoring import log10_lrs, prepare
from idiovox.engine.voices import SHORT_AND_LONG_S, likely_turns
from idiovox.errors import InputError
from idiovox.intervals import Interval
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Recording, RecordingLike, as_recording
from idiovox.timeline import overlap

_SHOWN_CHANGES = 8
_CHECKED_S = 60


def source_of(audio: RecordingLike, system: System) -> Source:
    sound = analyse_sound(as_recording(audio), most_hz=system.most_hz)
    return Source(label_speech(sound, system.networks.labeller), system.networks)


def voices(source: Source, system: System) -> tuple[Interval, ...]:
    """The turns of two voices, or nothing if there is one.

    A change of microphone also splits a recording, so the two parts are compared as in a case, each without
    its own channel.
    """
    narrow = (source.speech.sound.spectrogram.bandwidth_hz or 0) < WIDEBAND_HZ
    pairing = system.pairings.get("narrow" if narrow else "wide") or system.pairings.get("mixed")
    turns = likely_turns(source, pairing.models["traits"], narrow=narrow) if pairing else ()
    # The more speech there is, the more strongly one speaker's two parts should support each other.
    enough = np.interp(source.speech.speech_s, SHORT_AND_LONG_S, (0.3, 2.0))
    return () if not turns or _between_voices(source, turns, system) > enough else turns


def _between_voices(source: Source, turns: Sequence[Interval], system: System) -> float:
    """The log10 LR of alternate turns; NaN if either lot cannot be compared."""
    sound, sides, first = source.speech.sound, [], np.zeros(1, int)
    recording = sound.recording
    for own in (turns[::2], turns[1::2]):
        spans = overlap(tuple((turn.start, turn.end) for turn in own), sound.timeline.spans)
        count = np.searchsorted(np.cumsum(np.diff(spans)), _CHECKED_S) + 1
        spans = tuple((start, min(end, start + _CHECKED_S)) for start, end in spans[:count])
        part = source_of(
            Recording(recording.source, recording.rate_hz, channel=sound.facts.channel, spans=spans), system
        )
        if refusal(part.speech):
            return np.nan
        sides.append(prepare(profile_of(part, system.cues), system)[None])
    return float(log10_lrs(sides[0], first, sides[1], first, system).unbounded[0])


def refuse_mixture(source: Source, system: System) -> None:
    recording = source.speech.sound.recording
    if not recording.one_voice and (turns := voices(source, system)):
        changes = [f"{turn.start:.1f}" for turn in turns[1 : _SHOWN_CHANGES + 1]]
        raise InputError(
            f"{recording}: it seems to hold more than one voice; they change at {', '.join(changes)} s"
            f"{' and later' * (len(turns) > _SHOWN_CHANGES + 1)}. Write the turns with 'idiovox inspect AUDIO "
            "--write-turns FILE.TextGrid', correct them, and pass them back with --turns and --speaker. "
            "If you hear only one person, give --one-voice."
        )


def profile_of(source: Source, cues: Iterable[str]) -> Profile:
    speech = source.speech
    spectrogram = speech.sound.spectrogram
    if reason := refusal(speech):
        raise InputError(f"{speech.sound.recording}: {reason}")
    return Profile(
        {cue: CUES[cue].measure(source) for cue in dict.fromkeys([*cues, "ltas"])},
        speech.speech_s,
        spectrogram.bandwidth_hz or 0,
        speech.snr_db or 0,
        speech.labelling.clarity,
        (landmarks(spectrogram.mel, speech.spoken),),
    )


def profile(audio: RecordingLike, system: SystemLike = None) -> Profile:
    """Measure one recording of one speaker with the cues that have weight."""
    system = load_system(system)
    source = source_of(audio, system)
    found = profile_of(source, system.cues)
    refuse_mixture(source, system)
    return found


def pool(profiles: Sequence[Profile], name: str) -> Profile:
    """One side's profile, in the band that all its recordings have. ``name`` is for the error if it is too short."""
    amounts_s = [profile.speech_s for profile in profiles]
    if sum(amounts_s) < LEAST_SPEECH_S:
        raise InputError(
            f"{name}: it holds too little speech ({sum(amounts_s):.1f} s). Give {LEAST_SPEECH_S} s or more."
        )
    if len(profiles) == 1:
        return profiles[0]
    return Profile(
        {
            cue: pooled([profile.measurements[cue] for profile in profiles])
            for cue in profiles[0].measurements
        },
        round(sum(amounts_s), 2),
        min(profile.bandwidth_hz for profile in profiles),
        float(np.average([profile.snr_db for profile in profiles], weights=amounts_s)),
        float(np.average([profile.clarity for profile in profiles], weights=amounts_s)),
        tuple(marks for profile in profiles for marks in profile.landmarks),
    )
