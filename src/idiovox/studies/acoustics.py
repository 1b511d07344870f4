"""All that `measure` takes from one recording. Formants wait as predictors until the speaker's ceiling is known."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import soxr

from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.instants import MARGIN_S, f0_at, intensity_at, moments_at, predictors_at
from idiovox.dsp.pitch import HOP_S, f0_track
from idiovox.errors import InputError
from idiovox.intervals import Interval, Phone
from idiovox.io.audio.reader import AudioReader
from idiovox.recording import Entry
from idiovox.studies.ceilings import CEILINGS_HZ, own_ceiling_hz
from idiovox.studies.measuring import NARROW_HZ, speech_bandwidth_hz
from idiovox.timeline import Timeline
from idiovox.verbs.phones import FoundPhones, find_phones, own_phones

_LONG_TERM_STEP_S = 0.05  # the length of a formant's window
_TELEPHONE_HZ = 3000  # a lower bandwidth is more likely a held vowel than a line
_KEPT_SAMPLES = 20_000_000  # longer audio is decoded twice
_BATCH = 1000


@dataclass(frozen=True, eq=False)
class Acoustics:
    """Arrays start with an axis of tokens, and then have one of points.

    Attributes:
        phones: With "" for the IPA and the class of a label that is no known phone.
        resonant: Which tokens' points have ``predictors``.
        predictors: (those points, settings, coefficients). ``long_term`` has them at even steps through the vowels.
        settings: The (ceiling in Hz, number of formants) that stand for each of `CEILINGS_HZ`, or the user's one.
        voiced_hz: The F0 of the tokens' voiced frames.
    """

    phones: tuple[Phone, ...]
    labels: tuple[str, ...]
    words: tuple[str, ...]
    source: str
    f0_hz: np.ndarray
    intensity_db: np.ndarray
    moments: np.ndarray
    resonant: np.ndarray
    predictors: np.ndarray
    long_term: np.ndarray
    settings: tuple[tuple[float, int], ...]
    voiced_hz: np.ndarray
    rate_hz: float
    bandwidth_hz: float
    cautions: tuple[str, ...]


def acoustics(
    entry: Entry,
    *,
    shares: tuple[float, ...],
    ceiling_hz: float | None,
    formants: int,
    band_hz: tuple[float, float],
) -> Acoustics:
    """Measure each token at these shares of its length, of which the first is its middle."""
    reader, kept, count = AudioReader(entry.recording), list[np.ndarray](), 0
    for block in reader.blocks():
        if (count := count + len(block)) <= _KEPT_SAMPLES or not kept:
            kept.append(block)
    found = find_phones(entry) if entry.recording.labels is None else own_phones(reader)
    rate_hz = reader.facts.rate_hz
    phones, labels = _tokens(found)
    if not phones:
        raise InputError("it has no phones.", "Check its labels and its times.", subject=entry.recording)
    bandwidth_hz = speech_bandwidth_hz(
        kept[0] if rate_hz == RATE_HZ else soxr.resample(kept[0], rate_hz, RATE_HZ)
    )
    settings, cautions = _settings(own_ceiling_hz(entry) or ceiling_hz, formants, rate_hz, bandwidth_hz)

    spans_s, classes = np.array([(p.start, p.end) for p in phones]), np.array([p.phone_class for p in phones])
    lengths_s, joined_s = spans_s[:, 1] - spans_s[:, 0], reader.timeline.from_file(spans_s)
    times_s = _joined(spans_s[:, :1] + lengths_s[:, None] * shares, reader.timeline)
    selected = ~np.isnan(times_s)
    resonant = selected & ((classes != "fricative") & (classes != "occlusive"))[:, None]
    noisy = selected[:, 0] & ((classes == "fricative") | (classes == ""))
    steps_s = np.arange(_LONG_TERM_STEP_S / 2, count / rate_hz, _LONG_TERM_STEP_S)
    formant_times_s = np.concatenate(
        [times_s[resonant], steps_s[_inside(steps_s, joined_s[classes == "vowel"])]]
    )

    intensity_db, moments = np.full(times_s.size, np.nan), np.full((len(phones), 4), np.nan)
    predictors = np.zeros(
        (len(formant_times_s), len(settings), 2 * max(n for _, n in settings) + 1), np.float32
    )
    tracks, margin = [], round(MARGIN_S / HOP_S)
    for start_s, end_s, samples in _with_margins(
        kept if count <= _KEPT_SAMPLES else reader.blocks(), rate_hz
    ):
        tracks.append(f0_track(samples, rate_hz)[margin:][: round((end_s - start_s) / HOP_S)])
        for rows, at_s in _batches(times_s.ravel(), start_s, end_s):
            intensity_db[rows] = intensity_at(samples, rate_hz, at_s)
        for rows, at_s in _batches(formant_times_s, start_s, end_s):
            predictors[rows] = predictors_at(samples, rate_hz, at_s, settings)
        for rows, at_s in _batches(np.where(noisy, times_s[:, 0], np.nan), start_s, end_s):
            moments[rows] = moments_at(samples, rate_hz, at_s, lengths_s[rows], band_hz)
    track_hz = np.concatenate(tracks)
    voiced = _inside((np.arange(len(track_hz)) + 0.5) * HOP_S, joined_s) & ~np.isnan(track_hz)
    return Acoustics(
        phones,
        labels,
        _words(phones, found.words),
        found.source,
        np.where(selected, f0_at(track_hz, np.nan_to_num(times_s)), np.nan),
        intensity_db.reshape(times_s.shape),
        moments,
        resonant,
        predictors[: resonant.sum()],
        predictors[resonant.sum() :],
        settings,
        track_hz[voiced],
        rate_hz,
        bandwidth_hz,
        (*found.cautions, *cautions),
    )


def _settings(
    ceiling_hz: float | None, formants: int, rate_hz: float, bandwidth_hz: float
) -> tuple[tuple[tuple[float, int], ...], list[str]]:
    """A ceiling above the recording's band is lowered to it, with as many formants as then have room."""
    narrow = _TELEPHONE_HZ <= bandwidth_hz <= NARROW_HZ
    top_hz = min(rate_hz / 2, bandwidth_hz if narrow and not ceiling_hz else np.inf)
    settings = tuple(
        (float(min(wanted_hz, top_hz)), max(3, round(formants * min(1, top_hz / wanted_hz))))
        for wanted_hz in ([ceiling_hz] if ceiling_hz else CEILINGS_HZ)
    )
    if top_hz < (ceiling_hz or CEILINGS_HZ[0]):
        return settings, [
            "The band is narrow, so the ceiling is lowered to its top. A telephone line also raises F1."
        ]
    if narrow and ceiling_hz and ceiling_hz > NARROW_HZ:
        return settings, [
            "The speech seems to end below the ceiling, as on a telephone. Lower it, or leave it out."
        ]
    return settings, []


def _tokens(found: FoundPhones) -> tuple[tuple[Phone, ...], tuple[str, ...]]:
    """The phones with their labels as typed, and a token for each label that made no phone."""
    labels: dict[Phone, list[str]] = {phone: [] for phone in found.phones}
    for item, place in zip(found.typed, _holding(found.typed, found.phones), strict=True):
        phone = Phone(item.start, item.end, "", "") if place is None else found.phones[place]
        labels.setdefault(phone, []).append(item.label.strip())
    phones = tuple(sorted(labels, key=lambda phone: phone.start))
    return phones, tuple(" ".join(labels[phone]) for phone in phones)


def _words(phones: Sequence[Phone], words: Sequence[Interval]) -> tuple[str, ...]:
    return tuple("" if place is None else words[place].label.strip() for place in _holding(phones, words))


def _holding(items: Sequence[Phone | Interval], holders: Sequence[Phone | Interval]) -> Iterator[int | None]:
    """For each item, the place of the holder in which its middle lies."""
    starts = [holder.start for holder in holders]
    for item in items:
        place = bisect_right(starts, middle := (item.start + item.end) / 2) - 1
        yield place if place >= 0 and middle < holders[place].end else None


def _inside(times_s: np.ndarray, spans_s: np.ndarray) -> np.ndarray:
    """Which times lie in one of the (n, 2) spans, which are in order."""
    return np.searchsorted(spans_s[:, 0], times_s, "right") > np.searchsorted(spans_s[:, 1], times_s, "right")


def _joined(times_s: np.ndarray, timeline: Timeline) -> np.ndarray:
    """File times in the selected audio; NaN outside it."""
    return np.where(_inside(times_s, np.array(timeline.spans)), timeline.from_file(times_s), np.nan)


def _with_margins(blocks: Iterable[np.ndarray], rate_hz: float) -> Iterator[tuple[float, float, np.ndarray]]:
    """Each block's start and end, and its samples between `MARGIN_S` of its neighbours', or of silence."""
    before = silence = np.zeros(round(MARGIN_S * rate_hz), np.float32)
    first = 0
    for block, after in pairwise(chain(blocks, [silence])):
        samples = np.concatenate([before[-len(silence) :], block, after[: len(silence)]])
        yield first / rate_hz, (first + len(block)) / rate_hz, samples
        before, first = block, first + len(block)


def _batches(times_s: np.ndarray, start_s: float, end_s: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The places of the times that lie in a block, and those times from the start of its margin."""
    places = np.flatnonzero((times_s >= start_s) & (times_s < end_s))
    for first in range(0, len(places), _BATCH):
        yield (rows := places[first : first + _BATCH]), times_s[rows] - start_s + MARGIN_S
