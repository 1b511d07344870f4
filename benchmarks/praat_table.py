"""The table of `measure` by a Parselmouth script, for a manifest with TIMIT's labels.

    python benchmarks/praat_table.py MANIFEST OUT.csv [CEILING_HZ]

Without a ceiling, it takes each speaker's from a column ``ceiling_hz`` of the manifest. It never searches for one.
"""

import csv
import sys
from pathlib import Path

import parselmouth

PAUSES = {"h#", "pau", "epi"}
RELEASES = {"bcl": "b", "dcl": "d jh", "gcl": "g", "pcl": "p", "tcl": "t ch", "kcl": "k"}
FRICATIVES = {"f", "v", "th", "dh", "s", "z", "sh", "zh", "hh", "hv"}
OCCLUSIVES = {*RELEASES, "b", "d", "g", "p", "t", "k", "ch", "jh", "q"}
FIGURES = ["intensity_db", "f0_hz", "f1_hz", "f2_hz", "f3_hz", "b1_hz", "b2_hz", "b3_hz"]
FIGURES += ["cog_hz", "spread_hz", "skewness", "kurtosis"]


def tokens(path: Path, rate_hz: float) -> list[tuple[float, float, str]]:
    found, previous = [], ""
    for first, last, label in map(str.split, path.read_text().splitlines()):
        start, end = int(first) / rate_hz, int(last) / rate_hz
        if label in RELEASES.get(previous, "").split():
            start = found.pop()[0]
        if label not in PAUSES:
            found.append((start, end, label))
        previous = label
    return found


def rows(folder: Path, row: dict, ceiling_hz: float) -> list[list]:
    sound = parselmouth.Sound(str(folder / row["path"]))
    pitch, intensity = sound.to_pitch(0.01, 60, 600), sound.to_intensity()
    formant = sound.to_formant_burg(0.01, 5, ceiling_hz)
    own, table = tokens(folder / row["labels"], sound.sampling_frequency), []
    beside = ["#", *(label for _, _, label in own), "#"]
    for place, (start, end, label) in enumerate(own):
        middle, formants, moments = (start + end) / 2, [None] * 6, [None] * 4
        if label in FRICATIVES:
            half = min(end - start, 0.04) / 2
            part = sound.extract_part(
                middle - half, middle + half, parselmouth.WindowShape.HAMMING
            ).to_spectrum()
            moments = [
                part.get_centre_of_gravity(),
                part.get_standard_deviation(),
                part.get_skewness(),
                part.get_kurtosis(),
            ]
        elif label not in OCCLUSIVES:
            formants = [
                get(n, middle)
                for get in (formant.get_value_at_time, formant.get_bandwidth_at_time)
                for n in (1, 2, 3)
            ]
        figures = [intensity.get_value(middle), pitch.get_value_at_time(middle), *formants, *moments]
        cells = [None if value is None or value != value else round(value, 3) for value in figures]
        table.append(
            [*row.values(), label, beside[place], beside[place + 2], start, end, end - start, *cells]
        )
    return table


if __name__ == "__main__":
    manifest, output, *ceiling = sys.argv[1:]
    with Path(manifest).open(encoding="utf-8") as source, Path(output).open("w", newline="") as file:
        corpus, writer = csv.DictReader(source), csv.writer(file)
        writer.writerow(
            [*corpus.fieldnames, "label", "previous", "next", "start", "end", "duration_s", *FIGURES]
        )
        for row in corpus:
            writer.writerows(
                rows(Path(manifest).parent, row, float(ceiling[0] if ceiling else row["ceiling_hz"]))
            )
