"""What both studies do with a corpus before their own work."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from idiovox.dsp.features import RATE_HZ, level_db, live_frames, log_mel_of
from idiovox.dsp.quality import bandwidth_hz
from idiovox.errors import InputError
from idiovox.io.audio.reader import AudioReader
from idiovox.names import listed, naming
from idiovox.recording import Entry
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings

_NARROW_HZ = 4300
_BANDWIDTH_FRAMES = 200  # less speech may simply lack high sounds
_PASSBAND = 0.45  # of the sample rate; resampling filters fall off above it


class Measurement(Protocol):
    @property
    def rate_hz(self) -> float: ...
    @property
    def bandwidth_hz(self) -> float: ...
    @property
    def cautions(self) -> tuple[str, ...]: ...


Result = TypeVar("Result", bound=Measurement)


def results_of(
    function: partial[Result],
    entries: Sequence[Entry],
    cautions: list[str],
    *,
    run: Run | None,
    label: str,
) -> Iterator[tuple[Entry, Result]]:
    """Each entry that can be measured, with its result. Doubts and failures are added to ``cautions``."""
    failures, speakers = [], set()
    cautioned: dict[str, list[str]] = {}
    results = map_recordings(
        function,
        entries,
        run=run,
        label=label,
        key=lambda entry: f"{recording_key(entry)} {function.keywords}",
    )
    for entry, result in zip(entries, results, strict=True):
        if isinstance(result, InputError):
            failures.append(naming(entry.recording, result))
            continue
        for caution in result.cautions:
            cautioned.setdefault(caution, []).append(entry_name(entry))
        speakers.add(entry.speaker)
        yield entry, result
    if failures and len(speakers) < 2:
        raise InputError("\n".join(["Too few recordings can be measured for a study.", *failures]))
    cautions += [f"Left out: {failure}" for failure in failures]
    cautions += [
        caution if files[0] in caution else f"{listed(files)}: {caution}"
        for caution, files in cautioned.items()
    ]


def with_bandwidth(reader: AudioReader) -> tuple[Iterator[np.ndarray], float]:
    """The recording's blocks at 16 kHz, and the bandwidth of the speech in the first of them."""
    blocks = reader.blocks(RATE_HZ)
    first = next(blocks, np.zeros(0, np.float32))
    mel = log_mel_of(first)
    mel = mel[live_frames(level_db(mel))]
    return chain([first], blocks), bandwidth_hz(mel) if len(mel) >= _BANDWIDTH_FRAMES else np.inf


def shared_top_hz(found: Mapping[Entry, Measurement], wanted_hz: float, cautions: list[str]) -> float:
    """The top of the wanted band, lowered with a caution if a recording's sample rate cannot hold it.

    Telephone speech in a file of a higher rate gets a caution alone, since its edge is only an estimate.
    """
    lowest, top_hz = min(found, key=lambda entry: found[entry].rate_hz), wanted_hz
    if (rate_hz := found[lowest].rate_hz) < 2 * wanted_hz:
        top_hz = _PASSBAND * rate_hz
        cautions.append(
            f"{lowest.recording} is sampled at {rate_hz:g} Hz, so all spectra are compared below "
            f"{top_hz:g} Hz only."
        )
    narrow = [entry_name(entry) for entry, result in found.items() if result.bandwidth_hz <= _NARROW_HZ]
    if narrow and top_hz > _NARROW_HZ:
        cautions.append(
            f"{listed(narrow)}: the speech seems to end by {_NARROW_HZ} Hz, as on a telephone. Above that, "
            "the spectra compare noise and not voices."
        )
    return top_hz


def entry_name(entry: Entry) -> str:
    """The path as the manifest has it, with the channel and the times if only a part is used."""
    recording = entry.recording
    parts = [f"channel {recording.channel}"] if recording.channel else []
    parts += [f"{start:.10g}-{end:.10g} s" for start, end in recording.spans]
    return (entry.columns.get("path") or str(recording)) + (f" ({listed(parts)})" if parts else "")


def need_two_speakers(speakers: Iterable[str]) -> None:
    if len(names := set(speakers)) < 2:
        found = f"only one speaker, {names.pop()}" if names else "no speaker"
        raise InputError(
            f"The corpus has {found}. A study compares speakers: add recordings of a second one."
        )
