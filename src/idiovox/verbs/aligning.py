"""`align`: the phones of a recording, and its words when there is a transcript."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from idiovox.display import Displayed
from idiovox.dsp.features import FRAME_S
from idiovox.engine.file import load_system
from idiovox.errors import InputError
from idiovox.intervals import Interval, Phone, Tier, phone_tier
from idiovox.phones.alignment import forced_paths
from idiovox.phones.boundaries import sharpened
from idiovox.phones.inventory import NO_UNIT, UNITS, phone_class
from idiovox.phones.labeller import likeliest_units, posteriors, runs
from idiovox.phones.pronunciation import as_written
from idiovox.phones.speech import AnalysedSound, analyse_sound
from idiovox.phones.text_mismatch import Places, mismatches
from idiovox.phones.transcript import Word, pronounce
from idiovox.phones.wrong_language import Opening, likelier_language
from idiovox.recording import RecordingLike, as_recording

MOST_CHARACTERS = 2_000_000  # over a day of speech


@dataclass(frozen=True)
class Alignment(Displayed):
    """Model-made labels, in seconds of the original file. Pauses are gaps.

    Attributes:
        words: Empty without a transcript.
        duration_s: Of the whole file.
    """

    phones: tuple[Phone, ...]
    words: tuple[Interval, ...]
    duration_s: float
    cautions: tuple[str, ...]

    @property
    def tiers(self) -> tuple[Tier, ...]:
        """``words``, if there are any, and ``phones``: what `write_textgrid` takes."""
        phones = phone_tier(self.phones)
        return (Tier("words", self.words), phones) if self.words else (phones,)


def align(audio: RecordingLike, *, text: str | None = None, language: str | None = None) -> Alignment:
    """Label a recording's phones. A label file that the recording names is not read.

    Args:
        text: The words of the selected speech. The phones are then the language's own phonemes.
        language: The text's language, as a code such as ``fr`` or ``en-gb``.

    Raises:
        InputError: Also if the audio does not say the text. The message says where they part.
    """
    recording = as_recording(audio)
    words = None if text is None else words_of(text, language, str(recording))
    return align_sound(analyse_sound(recording), words, language or "")


def words_of(text: str, language: str | None, name: str) -> list[Word]:
    """`pronounce`, or a message about the recording of this name."""
    if not language:
        raise InputError(f"{name} has a text but no language. Give one, such as --language fr.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text of {name} is over {MOST_CHARACTERS:,} characters. Split both.")
    if not (words := pronounce(text, language)):
        raise InputError(f"The text of {name} has no words. Give what is said, or leave the text out.")
    return words


def align_sound(sound: AnalysedSound, words: Sequence[Word] | None = None, language: str = "") -> Alignment:
    """`align` for audio that is already decoded."""
    facts = sound.facts
    if words is None:
        phones = sharpened_phones(sound, likeliest_units(_chances(sound)))
        silent = [f"{sound.recording}: no speech was found."] * (not phones)
        return Alignment(phones, (), facts.duration_s, (*facts.cautions, *silent))

    word_of = np.arange(len(words)).repeat([len(word.phonemes) for word in words])
    places, opening = Places(sound, words, word_of), Opening()
    free, *whole = forced_paths(opening.passing(_chances(sound)), len(sound.spectrogram.mel), words)
    poor_fits = mismatches(whole[0]) if whole else []
    other = likelier_language(free, opening.chances, words, language)
    hint = other and f"{sound.recording}: the text fits better as {other.language!r} than as {language!r}."
    if other and other.refused:
        raise InputError(f"{hint} Give the language that is spoken, or leave the text out.")
    if not whole or any(place.refused for place in poor_fits):
        raise InputError(
            f"{sound.recording}: {places.refusal(free, poor_fits)}. Check that the text is in {language!r} "
            "and says all of the selected speech and no more, or leave the text out."
        )
    symbols = [symbol for word in words for symbol in as_written(word.phonemes, language)]
    phones, owners = _phones(sound, whole[0].phonemes, symbols)
    spelt = []
    for index, members in groupby(zip(word_of[owners], phones, strict=True), key=lambda pair: pair[0]):
        own = [phone for _, phone in members]
        spelt.append(Interval(own[0].start, own[-1].end, words[index].spelling))
    cautions = (*facts.cautions, *places.cautions(poor_fits), *[f"{hint} Check the language."] * bool(other))
    return Alignment(phones, tuple(spelt), facts.duration_s, cautions)


def sharpened_phones(sound: AnalysedSound, units: np.ndarray) -> tuple[Phone, ...]:
    """The labeller's units as phones, with their boundaries on the changes in the spectrum."""
    return _phones(sound, units, UNITS)[0]


def _chances(sound: AnalysedSound) -> Iterator[np.ndarray]:
    return (chances for _, chances in posteriors(sound.spectrogram, load_system().networks.labeller))


def _phones(
    sound: AnalysedSound, owners: np.ndarray, symbols: Sequence[str]
) -> tuple[tuple[Phone, ...], np.ndarray]:
    """The runs of frames as phones, cut where the selection is, and the index of each in ``symbols``."""
    owners = sharpened(owners, symbols, sound.spectrogram.mel)
    cuts = np.round(sound.timeline.joins_s / FRAME_S).astype(int)
    starts = np.union1d(runs(owners)[0], cuts[cuts < len(owners)])
    ends, spoken = np.append(starts, len(owners))[1:], owners[starts] != NO_UNIT
    times_s, kept = sound.file_times(starts[spoken], ends[spoken]), owners[starts[spoken]]
    phones = (Phone(*s, symbols[k], phone_class(symbols[k])) for s, k in zip(times_s, kept, strict=True))
    return tuple(phones), kept
