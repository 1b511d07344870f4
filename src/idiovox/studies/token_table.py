"""`measure`: a row of a phonetician's measurements for each token of a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from idiovox.engine.file import load_system
from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.tables.sidecars import Sidecars
from idiovox.recording import Entry, by_speaker
from idiovox.runs.parallel import Run
from idiovox.studies.acoustics import Acoustics, acoustics
from idiovox.studies.ceilings import checked_ceiling_hz, own_ceiling_hz
from idiovox.studies.measurements import MOMENTS, Columns, Layout, Measurements
from idiovox.studies.measuring import results_of
from idiovox.studies.speaker_figures import normalised, speaker_figures
from idiovox.studies.speaker_formants import formants_under, setting_of, speaker_ceiling
from idiovox.studies.tokens import neighbours
from idiovox.verbs.listing import RecordingsLike, as_entries, entry_path, without_shared_folder

FRICATIVE_BAND_HZ = (0.0, 11_025.0)
MOST_POINTS = 20_000_000  # tokens × points


def measure(
    corpus: RecordingsLike,
    *,
    points: int = 0,
    ceiling_hz: float | None = None,
    formants: int = 5,
    fricative_band_hz: tuple[float, float] = FRICATIVE_BAND_HZ,
    normalise: bool = False,
    language: str | None = None,
    run: Run | None = None,
) -> Measurements:
    """Duration, intensity, F0, formants and spectral moments of every token.

    Phones come from a row's labels, else from its text, else from the labeller.

    Args:
        corpus: A corpus, a folder of audio, or one or more paths, `Recording` objects or (samples, rate_hz).
            A recording whose speaker is not given is a speaker of its own.
        points: Also measure at so many evenly spaced points: 3 gives 25, 50 and 75% of each token.
        ceiling_hz: The formant ceiling, for rows with no ``ceiling_hz`` cell. If None, each speaker's is chosen.
        formants: How many formants are sought below the ceiling.
        fricative_band_hz: The band of the spectral moments.
        normalise: Add Lobanov's and Nearey's values for the vowels.
        language: For the rows that have a text and name none.
    """
    entries = measured_entries(corpus, language)
    band_hz = float(fricative_band_hz[0]), float(fricative_band_hz[1])
    layout, cautions = Layout(entries, points, normalise), list[str]()
    if formants not in range(3, 9):
        raise InputError(f"{formants} formants cannot be sought.", "Give {formants} from 3 to 8.")
    if not 0 <= band_hz[0] <= band_hz[1] - 500:
        raise InputError(
            "The fricatives' band is under 500 Hz wide.", "Give {fricative-band} its low and high ends."
        )
    ceiling_hz = None if ceiling_hz is None else checked_ceiling_hz(ceiling_hz)
    for entry in entries:
        own_ceiling_hz(entry)
    # One speaker at a time, since a recording's predictors under every ceiling are large.
    order = [row for rows in by_speaker(entries).values() for row in rows]
    work = partial(
        acoustics, shares=layout.shares, ceiling_hz=ceiling_hz, formants=int(formants), band_hz=band_hz
    )
    results = results_of(
        work, [entries[row] for row in order], cautions, run=run, label="Measuring", least_speakers=1
    )
    parts, speakers, tops_hz, count = dict[Entry, Columns](), [], set(), 0
    for _, own in groupby(results, key=lambda result: result[0].speaker):
        found = dict(own)
        if (count := count + sum(one.f0_hz.size for one in found.values())) > MOST_POINTS:
            raise InputError(
                f"The table would have over {MOST_POINTS:,} tokens × points.", "Measure a part at a time."
            )
        speakers.append(_of_speaker(found, layout, parts))
        tops_hz |= {min(one.rate_hz / 2, band_hz[1]) for one in found.values()}
    tokens = _joined([parts[entry] for entry in entries if entry in parts])
    tokens["token"], modelled = np.arange(1, len(tokens["ipa"]) + 1), tokens["source"] != "labels"
    system = load_system() if modelled.any() else None
    tokens["system"] = np.array(["", system.name if system else ""], object)[modelled.astype(int)]
    if (tokens["source"] == "labeller").any():
        cautions.append(
            "Some phones are model-labelled with no text, so some have the wrong name. Give labels or a text."
        )
    if len(tops_hz) > 1:
        cautions.append(
            f"Sample rates differ, so spectral moments do not compare. End their band at {min(tops_hz):g} Hz."
        )
    return Measurements(
        {name: tokens[name] for name in layout.token_columns},
        {
            name: np.array([own[name] for own in speakers], object if name in layout.of_speakers else None)
            for name in layout.speaker_columns
        },
        system,
        tuple(cautions),
    )


def measured_entries(corpus: RecordingsLike, language: str | None = None) -> list[Entry]:
    """Loose recordings get their names for speakers, and the labels and the transcripts that lie beside them."""
    entries, sidecars = as_entries(corpus), Sidecars(Locator(Path()))
    names = without_shared_folder([entry_path(entry) for entry in entries])
    entries = [e if e.speaker else _loose(e, name, sidecars) for e, name in zip(entries, names, strict=True)]
    return [replace(entry, language=entry.language or language) for entry in entries]


def _loose(entry: Entry, name: str, sidecars: Sidecars) -> Entry:
    audio, text, files = entry.recording, entry.text, entry.files
    if path := audio.path:
        audio = replace(audio, labels=audio.labels or sidecars.labels(path))
        if not (text or audio.spans or audio.turns or audio.channel):
            text, files = sidecars.text(path)
    speaker = audio.speaker or name.removesuffix(path.suffix if path else "")
    return replace(entry, recording=audio, speaker=speaker, text=text, files=files)


def _of_speaker(
    found: dict[Entry, Acoustics], layout: Layout, parts: dict[Entry, Columns]
) -> dict[str, object]:
    """Add each recording's columns to ``parts``, and give the speaker's row."""
    every = list(found.values())
    voiced_hz = np.concatenate([own.voiced_hz for own in every])
    place = speaker_ceiling([own for own in every if len(own.settings) > 1], voiced_hz)
    table = _joined([_columns(entry, own, place, layout) for entry, own in found.items()])
    resonant = np.vstack([own.resonant for own in every])
    values_hz = np.full((*resonant.shape, 6), np.nan)
    values_hz[resonant] = formants_under([(own, own.predictors) for own in every], [place])[0]
    figures = dict(zip(("f1_hz", "f2_hz", "f3_hz", "b1_hz", "b2_hz", "b3_hz"), values_hz.T, strict=True))
    figures |= {
        name: np.vstack([getattr(own, name) for own in every]).T for name in ("f0_hz", "intensity_db")
    }
    if layout.normalise:
        figures |= normalised(values_hz[..., :3], table["ipa"], table["class"] == "vowel")
    for name, at_points in figures.items():
        table |= {name + suffix: values for suffix, values in zip(layout.suffixes, at_points, strict=True)}
    ends = np.cumsum([len(own.phones) for own in every])
    for entry, start, end in zip(found, [0, *ends[:-1]], ends, strict=True):
        parts[entry] = {name: column[start:end] for name, column in table.items()}
    long_term_hz = formants_under([(own, own.long_term) for own in every], [place])[0, :, :3]
    cells = layout.cells(next(iter(found)))
    return {**cells, "recordings": len(every), **speaker_figures(table, voiced_hz, long_term_hz)}


def _columns(entry: Entry, own: Acoustics, place: int, layout: Layout) -> Columns:
    """Those that have one value for a token, whatever the points."""
    phones, (ceiling_hz, count) = own.phones, own.settings[setting_of(own, place)]
    previous, following = zip(*neighbours(phones), strict=True)
    texts = {
        **layout.cells(entry),
        "source": own.source,
        "word": own.words,
        "label": own.labels,
        "ipa": [phone.ipa for phone in phones],
        "class": [phone.phone_class for phone in phones],
        "previous_ipa": previous,
        "next_ipa": following,
    }
    starts, ends = np.array([(phone.start, phone.end) for phone in phones]).T
    return {
        **{
            name: np.array([text] * len(phones) if isinstance(text, str) else text, object)
            for name, text in texts.items()
        },
        **{"start": starts, "end": ends, "duration_s": ends - starts},
        **{"ceiling_hz": np.full(len(phones), ceiling_hz), "formants": np.full(len(phones), count)},
        **dict(zip(MOMENTS, own.moments.T, strict=True)),
    }


def _joined(tables: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
