"""Files for the timed commands to read."""

import csv
from pathlib import Path

import soundfile

import idiovox
from benchmarks.measuring import SPEECH


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, rows: list) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def recordings(kind: str) -> list[tuple[Path, str, str, str]]:
    """(path, speaker, session, sex) of the evaluation set's recordings of one kind."""
    rows = [row for row in read_rows(SPEECH / "eval" / "recordings.csv") if row["kind"] == kind]
    return [(SPEECH / "eval" / row["path"], row["speaker"], row["session"], row["group"]) for row in rows]


def wav_corpus(folder: Path) -> list[tuple[Path, str, str, str]]:
    """The wideband `recordings`, as WAV."""
    rows = []
    for number, (path, *labels) in enumerate(recordings("wide")):
        soundfile.write(copy := folder / f"{number}.wav", idiovox.read_samples(path, 16000), 16000)
        rows.append((copy, *labels))
    return rows


def write_short(path: Path, example: Path) -> Path:
    """Its first 5 s, at 44.1 kHz."""
    soundfile.write(path, idiovox.read_samples(example, 44100)[: 5 * 44100] / 2, 44100)
    return path


def write_long(path: Path, *, minutes: int) -> Path:
    """LibriSpeech's readers one after another, at 44.1 kHz. Nothing repeats, so no work is passed over."""
    with soundfile.SoundFile(path, "w", 44100, 1) as file:
        for source in sorted((SPEECH / "train" / "librispeech").glob("*/*.opus")):
            if not (left := minutes * 60 * 44100 - file.frames):
                break
            file.write(idiovox.read_samples(source, 44100)[:left] / 2)
    return path
