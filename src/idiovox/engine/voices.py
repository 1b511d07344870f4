"""Finds who speaks when: groups of speech that sound alike, which the system then compares as it would two sides."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from idiovox.cues.cosine import band_name, damp
from idiovox.cues.embedding import WINDOW_FRAMES
from idiovox.cues.source import Source
from idiovox.dsp.features import HOP, RATE_HZ
from idiovox.engine.model import Profile, System
from idiovox.engine.profiling import marks_and_repeats, pool, profile_of
from idiovox.engine.refusals import LEAST_SPEECH_S, refusal
from idiovox.engine.scoring import by_pairing, conditions_and_trust, cue_scores, prepare
from idiovox.engine.voice_groups import (
    ENOUGH_WINDOWS,
    LEAST_WINDOWS,
    Windows,
    joined,
    likest,
    returns,
    unsureness,
)
from idiovox.intervals import Interval
from idiovox.phones.labeller import runs
from idiovox.phones.speech import Speech, analyse_sound, label_speech
from idiovox.recording import Recording
from idiovox.stats.subspaces import unit_length
from idiovox.timeline import overlap

_ONE_VOICE = {"wide": 1.65, "narrow": 2.2}  # chosen on meetings of training speakers
_SHORTNESS = 3.5  # short speech scores low whoever speaks
_RETURN, _MOST_RETURNS = 0.15, 3  # one person's sessions seldom take turns, and two people do
_BLOCK = 1000  # windows
_STRETCH = 8  # windows of a large group that are heard together
_HELD_FRAMES = 20_000  # of the groups' samples at one time; the audio is read again for more
_HEARD_PAUSE = 50  # frames
_TURN_MARGIN = 100  # frames of a pause that a turn may take


def find_turns(source: Source, system: System) -> tuple[Interval, ...]:
    """Turns in file time, labelled ``voice 1`` to ``voice N`` as they first speak; empty if one voice is heard."""
    speech = source.speech
    pairing = system.pairings.get(_band(speech)) or system.pairings.get("mixed")
    if refusal(speech) or not pairing:
        return ()
    # In a loop every phrase is like its own copies, and would pass for a voice.
    repeated = source.once(marks_and_repeats)[1]
    repeated = repeated[: len(repeated) // WINDOW_FRAMES * WINDOW_FRAMES].reshape(-1, WINDOW_FRAMES)
    if len(new := np.flatnonzero(repeated.mean(axis=1) < 0.5)) < 2 * LEAST_WINDOWS:
        return ()
    traits, model = source.traits, pairing.models["traits"]
    centre = (traits.counts @ model[f"mean_{_band(speech)}"] / traits.counts.sum()).astype(np.float32)
    vectors = traits.windows[: len(repeated)] - centre  # the network rounds its last frames up
    for block in np.array_split(vectors, len(vectors) // _BLOCK + 1):
        block[:] = unit_length(damp(block, model))
    whole = len(new) == len(repeated)
    windows = Windows(vectors if whole else vectors[new])
    voices = _voices(windows, partial(_judged, windows, new, speech, system))
    if voices.any() and not whole:
        voices = windows.extended(voices, vectors)
    return _turns(voices, speech) if np.ptp(voices) else ()


def _voices(windows: Windows, judged: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    voices = np.zeros(len(windows), int)
    # Short speech has little room for a voice that neither half would show, and most of it ends here.
    if len(windows) < ENOUGH_WINDOWS and not (voices := judged(windows.settled(windows.halves()))).any():
        return voices
    groups = windows.settled(windows.clusters())
    return max(voices, judged(groups), key=np.max) if groups.max() > voices.max() else voices


def _judged(
    windows: Windows, places: np.ndarray, speech: Speech, system: System, groups: np.ndarray
) -> np.ndarray:
    """The groups, with those of one voice joined. ``places`` say which of the speech's windows these are."""
    if not groups.any():
        return groups
    excerpts = _excerpts(_owners(groups, places, speech), groups.max() + 1, speech)
    profiles = [_profile(samples, speech, system) for samples in excerpts]
    while pair := likest(_sameness(windows, groups, _scores(profiles, system)), _ONE_VOICE[_band(speech)]):
        groups, second = joined(groups, *pair), profiles.pop(pair[1])
        first = profiles[pair[0]]
        profiles[pair[0]] = pool([first, second]) if first and second else first or second
    return groups


def _sameness(windows: Windows, groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    taking_turns = _RETURN * np.minimum(returns(groups), _MOST_RETURNS)
    return windows.likeness(groups) + scores + _SHORTNESS * unsureness(np.bincount(groups)) - taking_turns


def _band(speech: Speech) -> str:
    return band_name(speech.sound.spectrogram.narrow)


def _excerpts(owners: np.ndarray, count: int, speech: Speech) -> Iterator[np.ndarray]:
    """The samples of each of ``count`` groups, given each frame's group."""
    for lot in np.array_split(np.arange(count), np.sum(owners >= 0) // _HELD_FRAMES + 1):
        held = {group: bytearray() for group in lot}  # each grows in place
        for block, samples in speech.sound.blocks():
            for group in lot:
                held[group] += samples.reshape(-1, HOP)[owners[block] == group].tobytes()
        yield from (np.frombuffer(held.pop(group), np.float32) for group in lot)


def _owners(groups: np.ndarray, places: np.ndarray, speech: Speech) -> np.ndarray:
    """The group in which each frame is heard, or -1. The start of a pause is, and of a large group some stretches."""
    frames, times = np.flatnonzero(speech.spoken), np.arange(len(speech.spoken))
    chosen = np.full(len(frames) // WINDOW_FRAMES + 1, -1, np.int8)
    for group in range(groups.max() + 1):
        own = places[groups == group]
        chosen[own[np.arange(len(own)) // _STRETCH % -(-len(own) // ENOUGH_WINDOWS) == 0]] = group
    last = np.maximum(np.cumsum(speech.spoken) - 1, 0)
    owners = chosen[last // WINDOW_FRAMES]
    owners[np.abs(times - frames[last]) > _HEARD_PAUSE] = -1
    return owners


def _profile(samples: np.ndarray, whole: Speech, system: System) -> Profile | None:
    """None if it can give no LR. Heard alone, it loses its own channel: a new microphone is no new voice."""
    sound = analyse_sound(Recording(samples, RATE_HZ), most_hz=whole.sound.spectrogram.bandwidth_hz or 0)
    speech = label_speech(sound, system.networks.labeller)
    if refusal(speech):
        return None
    profile = profile_of(Source(speech, system.networks), system.cues)
    return profile if profile.speech_s >= LEAST_SPEECH_S else None


def _scores(profiles: Sequence[Profile | None], system: System) -> np.ndarray:
    """Above the diagonal, each two's score: -0.5 is usual for two speakers, and 0.5 for one or for no score.

    An LR would not do. Where the system is unsure it is drawn toward 1, and would pass two people as one.
    """
    table, rows = np.full((len(profiles),) * 2, 0.5), np.flatnonzero([own is not None for own in profiles])
    if len(rows) > 1:
        records = np.stack([prepare(own, system) for own in profiles if own])
        first, second = np.triu_indices(len(rows), 1)
        for pairing, pairs, sides in by_pairing(records, first, records, second, system):
            scores = cue_scores(*sides, {cue: pairing.models[cue] for cue in system.cues})
            fusion, places = pairing.fusion, (rows[first[pairs]], rows[second[pairs]])
            weights = fusion.weights * conditions_and_trust(sides, pairing, system)[1]
            table[places] = np.vecdot(scores - fusion.centres, weights) / (weights @ fusion.gaps + 1e-9)
    return table


def _turns(voices: np.ndarray, speech: Speech) -> tuple[Interval, ...]:
    frames, firsts = np.flatnonzero(speech.spoken), runs(voices)[0]
    # A change of speaker is likeliest at the longest pause near the edge of a window.
    gaps, offsets = np.diff(frames, prepend=frames[0]), np.arange(-WINDOW_FRAMES // 2, WINDOW_FRAMES // 2)
    near = firsts[1:, None] * WINDOW_FRAMES + offsets
    cuts = near[:, 0] + (gaps[near] * (1 - np.abs(offsets) / WINDOW_FRAMES)).argmax(axis=1)
    starts, ends = frames[np.r_[0, cuts]], frames[np.r_[cuts, len(frames)] - 1] + 1
    middles = np.r_[0, (ends[:-1] + starts[1:]) // 2, len(speech.spoken)]
    spans = speech.sound.file_times(
        np.maximum(starts - _TURN_MARGIN, middles[:-1]), np.minimum(ends + _TURN_MARGIN, middles[1:])
    )
    order = list(dict.fromkeys(voices[firsts]))
    return tuple(
        Interval(*part, f"voice {order.index(voice) + 1}")
        for voice, span in zip(voices[firsts], spans, strict=True)
        for part in overlap((span,), speech.sound.timeline.spans)
    )
