"""The best phones that a corpus row allows, for the studies and for `measure`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from idiovox.engine.file import load_system
from idiovox.errors import InputError, ResourceError
from idiovox.intervals import Interval, Phone
from idiovox.io.audio.reader import AudioReader
from idiovox.io.labels import FileTier, read_labels
from idiovox.io.labels.tiers import bare_symbol, labelled
from idiovox.io.locate import Locator
from idiovox.phones.alphabets import is_noise
from idiovox.phones.labelled import chosen_tier, selected_phones
from idiovox.phones.labeller import runs
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Entry, Recording
from idiovox.verbs.aligning import align_sound, words_of

_UNUSED = "The text was not used, and the phones are the labeller's."
_WORD_TIER = re.compile(
    r"(?<![a-z])(words?|mots?|w[oö]rt(er)?|woord\w*|pala[bv]ras?|parol[ae]|ort)(?![a-z])", re.I
)


@dataclass(frozen=True)
class FoundPhones:
    """``typed`` holds a label file's phones as their author wrote them, also those that have no IPA."""

    phones: tuple[Phone, ...]
    source: Literal["labels", "text", "labeller"]
    cautions: tuple[str, ...]
    words: tuple[Interval, ...] = ()
    typed: tuple[Interval, ...] = ()


def find_phones(entry: Entry) -> FoundPhones:
    """The row's own labels; else its text, aligned; else the labeller's phones."""
    if entry.recording.labels is not None:
        for _ in (reader := AudioReader(entry.recording)).blocks():
            pass
        return own_phones(reader)
    sound, cautions = analyse_sound(entry.recording), list[str]()
    if entry.text and entry.language:
        try:
            words = words_of(entry.text, entry.language, str(entry.recording))
            found = align_sound(sound, words, entry.language)
            return FoundPhones(found.phones, "text", found.cautions, found.words)
        except (InputError, ResourceError) as error:
            cautions = [f"{_UNUSED} {error}"]
    elif entry.text:
        cautions = [f"{_UNUSED} Add a language column to use it."]
    found = align_sound(sound)
    return FoundPhones(found.phones, "labeller", (*found.cautions, *cautions))


def own_phones(reader: AudioReader) -> FoundPhones:
    """The phones and the words of the label file of a recording that has been read to its end."""
    recording, facts, path = reader.recording, reader.facts, Path(reader.recording.labels or "")
    phones, cautions = selected_phones(recording, facts, reader.timeline)
    name = recording.path.stem if recording.path else None
    tiers = read_labels(path, rate_hz=facts.rate_hz, audio_name=name)
    tier = chosen_tier(tiers, recording, path)
    noises = {label for label in {item.label for item in tier.intervals} if is_noise(bare_symbol(label))}
    typed = sorted((item for item in labelled(tier) if item.label not in noises), key=lambda item: item.start)
    joined_s = reader.timeline.from_file([(item.start, item.end) for item in typed]).tolist()
    typed = [item for item, (start, end) in zip(typed, joined_s, strict=True) if end > start]
    tiers = [own for own in tiers if own.speaker == tier.speaker and _WORD_TIER.search(own.name)]
    if path.suffix.lower() == ".phn" and (
        beside := Locator(path.parent).child(path.parent, f"{path.stem}.wrd")
    ):
        tiers = read_labels(beside, rate_hz=facts.rate_hz)
    return FoundPhones(phones, "labels", (*facts.cautions, *cautions), _words(tiers, typed), tuple(typed))


def _words(tiers: list[FileTier], phones: list[Interval]) -> tuple[Interval, ...]:
    """The tier that starts most often where a phone does."""
    starts = {round(phone.start, 2) for phone in phones}
    words = max(
        map(labelled, tiers), key=lambda own: sum(round(w.start, 2) in starts for w in own), default=[]
    )
    return tuple(sorted(words, key=lambda word: word.start))


def speech_spans(recording: Recording) -> list[tuple[float, float]]:
    """The (start, end) seconds of the file in which the selection has speech."""
    speech = label_speech(analyse_sound(recording), load_system().networks.labeller)
    starts, ends = runs(speech.spoken)
    spoken = speech.spoken[starts]
    return speech.sound.file_times(starts[spoken], ends[spoken])
