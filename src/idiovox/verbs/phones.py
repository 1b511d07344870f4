"""The best phones that a corpus row allows, for the studies."""

from dataclasses import dataclass
from typing import Literal

from idiovox.engine.file import load_system
from idiovox.errors import InputError, ResourceError
from idiovox.intervals import Phone
from idiovox.phones.labeller import runs
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Entry, Recording
from idiovox.verbs.aligning import align_sound, words_of

_UNUSED = "The text was not used, and the phones are the labeller's."


@dataclass(frozen=True)
class FoundPhones:
    phones: tuple[Phone, ...]
    source: Literal["labels", "text", "labeller"]
    cautions: tuple[str, ...]


def find_phones(entry: Entry) -> FoundPhones:
    """The row's own labels; else its text, aligned; else the labeller's phones."""
    sound, cautions = analyse_sound(entry.recording), list[str]()
    if entry.recording.labels is not None:
        speech = label_speech(sound, load_system().networks.labeller)
        return FoundPhones(speech.phones, "labels", speech.cautions)
    if entry.text and entry.language:
        try:
            words = words_of(entry.text, entry.language, str(entry.recording))
            found = align_sound(sound, words, entry.language)
            return FoundPhones(found.phones, "text", found.cautions)
        except (InputError, ResourceError) as error:
            cautions = [f"{_UNUSED} {error}"]
    elif entry.text:
        cautions = [f"{_UNUSED} Add a language column to use it."]
    found = align_sound(sound)
    return FoundPhones(found.phones, "labeller", (*found.cautions, *cautions))


def speech_spans(recording: Recording) -> list[tuple[float, float]]:
    """The (start, end) seconds of the file in which the selection has speech."""
    speech = label_speech(analyse_sound(recording), load_system().networks.labeller)
    starts, ends = runs(speech.spoken)
    spoken = speech.spoken[starts]
    return speech.sound.file_times(starts[spoken], ends[spoken])
