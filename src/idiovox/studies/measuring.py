"""What the studies and `measure` do with a corpus before their own work."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Protocol

import numpy as np

from idiovox.dsp.features import RATE_HZ, level_db, live_frames, log_mel, power_spectra
from idiovox.dsp.quality import bandwidth_hz
from idiovox.engine.file import load_system
from idiovox.errors import InputError
from idiovox.io.audio.reader import AudioReader
from idiovox.names import listed, naming
from idiovox.recording import Entry
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings
from idiovox.verbs.listing import entry_name

NARROW_HZ = 4300
_BANDWIDTH_WINDOW = 512
_BANDWIDTH_FRAMES = 62  # two seconds; less speech may simply lack high sounds
_PASSBAND = 0.45  # of the sample rate; resampling filters fall off above it


class Measurement(Protocol):
    @property
    def rate_hz(self) -> float: ...
    @property
    def bandwidth_hz(self) -> float: ...
    @property
    def cautions(self) -> tuple[str, ...]: ...


def results_of[Result: Measurement](
    function: partial[Result],
    entries: Sequence[Entry],
    cautions: list[str],
    *,
    run: Run | None,
    label: str,
    least_speakers: int = 2,
) -> Iterator[tuple[Entry, Result]]:
    """Each entry that can be measured, with its result. Doubts and failures are added to ``cautions``."""
    failures, speakers = [], set()
    cautioned: dict[str, list[str]] = {}
    results = map_recordings(
        function,
        entries,
        run=run,
        label=label,
        key=lambda entry: (
            f"{recording_key(entry)} {function.keywords} {entry.cell('ceiling_hz')} {load_system().sha256}"
        ),
    )
    for entry, result in zip(entries, results, strict=True):
        if isinstance(result, InputError):
            failures.append(naming(entry.recording, result))
            continue
        for caution in result.cautions:
            cautioned.setdefault(caution, []).append(entry_name(entry))
        speakers.add(entry.speaker)
        yield entry, result
    if failures and len(speakers) < least_speakers:
        raise InputError("\n".join(["Too few recordings can be measured.", *failures]))
    cautions += [f"Left out: {failure}" for failure in failures]
    cautions += [
        caution if files[0] in caution else f"{listed(files)}: {caution}"
        for caution, files in cautioned.items()
    ]


def with_bandwidth(reader: AudioReader) -> tuple[Iterator[np.ndarray], float]:
    """The recording's blocks at 16 kHz, and the bandwidth of the speech in the first of them."""
    blocks = reader.blocks(RATE_HZ)
    first = next(blocks, np.zeros(0, np.float32))
    return chain([first], blocks), speech_bandwidth_hz(first)


def speech_bandwidth_hz(samples: np.ndarray) -> float:
    """Of audio at 16 kHz; infinite if there is too little to tell. Windows that do not overlap are enough."""
    windows = samples[: len(samples) // _BANDWIDTH_WINDOW * _BANDWIDTH_WINDOW].reshape(-1, _BANDWIDTH_WINDOW)
    if len(windows) < _BANDWIDTH_FRAMES:
        return np.inf
    mel = log_mel(power_spectra(windows * np.hanning(_BANDWIDTH_WINDOW).astype(np.float32)))
    mel = mel[live_frames(level_db(mel))]
    return bandwidth_hz(mel) if len(mel) >= _BANDWIDTH_FRAMES else np.inf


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
    narrow = [entry_name(entry) for entry, result in found.items() if result.bandwidth_hz <= NARROW_HZ]
    if narrow and top_hz > NARROW_HZ:
        cautions.append(
            f"{listed(narrow)}: the speech seems to end by {NARROW_HZ} Hz, as on a telephone. Above that, "
            "the spectra compare noise and not voices."
        )
    return top_hz


def need_two_speakers(speakers: Iterable[str]) -> None:
    if len(names := set(speakers)) < 2:
        found = f"only one speaker, {names.pop()}" if names else "no speaker"
        raise InputError(
            f"The corpus has {found}. A study compares speakers: add recordings of a second one."
        )
