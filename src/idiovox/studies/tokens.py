"""The phone tokens of a corpus, each with its neighbours and its spectra."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from idiovox.dsp.token_spectra import FRAME, RATE_HZ, channels, frame_spectra, token_frames
from idiovox.errors import InputError
from idiovox.intervals import Phone
from idiovox.io.audio.reader import AudioReader
from idiovox.recording import Entry
from idiovox.runs.parallel import Run
from idiovox.studies.measuring import need_two_speakers, results_of, shared_top_hz, with_bandwidth
from idiovox.verbs.listing import entry_name
from idiovox.verbs.phones import find_phones

PAUSE = "#"
MAX_TOKENS = 1_000_000
MAX_PAIRS = 100_000_000  # tokens × speakers

_PAUSE_S = 0.03  # a longer gap between two phones is a pause
_BATCH = 2000  # frames in one transform


@dataclass(frozen=True, slots=True)
class Token:
    """One phone. ``past`` and ``next`` are its neighbours in IPA, or `PAUSE`."""

    recording: str
    speaker: str
    phone: Phone
    past: str
    next: str


@dataclass(frozen=True, eq=False)
class TokenSet:
    """Tokens in the corpus's order.

    Attributes:
        levels_db: Their spectra, (tokens, channels), under each (spectrum, scale).
        centres_hz: The channels of each scale.
        sources: How many recordings took their phones from "labels", "text" or the "labeller".
    """

    tokens: tuple[Token, ...]
    levels_db: Mapping[tuple[str, str], np.ndarray]
    centres_hz: Mapping[str, np.ndarray]
    sources: Mapping[str, int]
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Measured:
    phones: tuple[Phone, ...]
    levels_db: dict[str, np.ndarray]  # by "spectrum scale", since a cache holds no keys that are tuples
    source: str
    rate_hz: float
    bandwidth_hz: float
    cautions: tuple[str, ...]


def collect_tokens(
    entries: Sequence[Entry], *, spectra: Sequence[str], scales: Sequence[str], run: Run | None = None
) -> TokenSet:
    """Find and measure the tokens of every recording. Tokens of digital silence are left out."""
    need_two_speakers(entry.speaker for entry in entries)
    speakers = len({entry.speaker for entry in entries})
    cautions, tokens, found = list[str](), list[Token](), dict[Entry, _Measured]()
    measure = partial(_measure, spectra=tuple(spectra), scales=tuple(scales))
    for entry, result in results_of(measure, entries, cautions, run=run, label="Tokens"):
        found[entry] = result
        tokens += _in_context(entry, result.phones)
        if len(tokens) > min(MAX_TOKENS, MAX_PAIRS // speakers):
            raise InputError(
                f"With {speakers:,} speakers, a study takes up to {min(MAX_TOKENS, MAX_PAIRS // speakers):,} "
                f"tokens, and the corpus passes that at {entry.recording}. Choose a part of it."
            )
    top_hz = shared_top_hz(found, RATE_HZ / 2, cautions)
    centres_hz = {scale: channels(scale)[0][channels(scale)[0] < top_hz] for scale in scales}
    levels_db = {
        (spectrum, scale): np.vstack([r.levels_db.pop(f"{spectrum} {scale}") for r in found.values()])
        for spectrum in spectra
        for scale in scales
    }
    sounding = ~np.isnan(levels_db[spectra[0], scales[0]][:, 0])
    if not sounding.all():
        cautions.append(f"{np.count_nonzero(~sounding)} tokens lie in digital silence and are left out.")
    for key, levels in levels_db.items():
        levels_db[key] = levels[sounding, : len(centres_hz[key[1]])]
    sources = dict(Counter(result.source for result in found.values()))
    kept = tuple(token for token, sounds in zip(tokens, sounding, strict=True) if sounds)
    return TokenSet(kept, levels_db, centres_hz, sources, tuple(cautions))


def _measure(entry: Entry, *, spectra: tuple[str, ...], scales: tuple[str, ...]) -> _Measured:
    found = find_phones(entry)
    if not found.phones:
        raise InputError(f"{entry.recording} has no phones. Check its labels, or take it out of the corpus.")
    middles_s = np.array([_moment_s(phone) for phone in found.phones])
    start_s = max(0, int(middles_s.min() - FRAME / RATE_HZ))
    span = (start_s, max(phone.end for phone in found.phones))
    reader = AudioReader(replace(entry.recording, spans=(span,), turns=None, speaker=None))
    blocks, bandwidth_hz = with_bandwidth(reader)
    frames = token_frames(blocks, middles_s - start_s)
    batches = [
        frame_spectra(frames[at : at + _BATCH], spectra=spectra, scales=scales)
        for at in range(0, len(frames), _BATCH)
    ]
    levels_db = {" ".join(key): np.vstack([batch[key] for batch in batches]) for key in batches[0]}
    cautions = tuple(dict.fromkeys([*found.cautions, *reader.facts.cautions]))
    return _Measured(
        tuple(found.phones), levels_db, found.source, reader.facts.rate_hz, bandwidth_hz, cautions
    )


def _moment_s(phone: Phone) -> float:
    """The centre of the token's frame: its middle, or for an occlusive the burst at its end."""
    middle_s = (phone.start + phone.end) / 2
    return max(middle_s, phone.end - FRAME / RATE_HZ / 2) if phone.phone_class == "occlusive" else middle_s


def _in_context(entry: Entry, phones: Sequence[Phone]) -> Iterator[Token]:
    name = entry_name(entry)
    for phone, beside in zip(phones, neighbours(phones), strict=True):
        yield Token(name, entry.speaker, phone, *beside)


def neighbours(phones: Sequence[Phone]) -> Iterator[tuple[str, str]]:
    """The IPA before and after each of one or more phones, or `PAUSE`."""
    for before, phone, after in zip([None, *phones[:-1]], phones, [*phones[1:], None], strict=True):
        past = before.ipa if before and phone.start - before.end <= _PAUSE_S else PAUSE
        following = after.ipa if after and after.start - phone.end <= _PAUSE_S else PAUSE
        yield past, following
