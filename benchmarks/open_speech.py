"""`calibrate` without a corpus, on stand-ins for its downloads: ``python -m benchmarks.open_speech MODEL OUT``.

The stand-ins are archives laid out as the real ones, made from ``../shared/speech/train``. They hold about as many
speakers whom our networks have heard, and have not, and as much of each as the recipe reads.
"""

import hashlib
import io
import os
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

import idiovox
from benchmarks.measuring import SPEECH
from idiovox.calibration import downloads, open_speech
from idiovox.engine.provenance import id_hashes

RATE_HZ = 16_000
READERS, TALKERS, WORDS = 66, 60, 20


def coded(samples: np.ndarray, kind: str) -> bytes:
    soundfile.write(file := io.BytesIO(), samples.clip(-1, 1), RATE_HZ, format=kind)
    return file.getvalue()


def speakers(corpus: str, count: int) -> list[list[idiovox.Entry]]:
    """The unheard first, and then those of several sessions."""
    found, heard = defaultdict(list), idiovox.load_system("default").trained_on.speakers
    for entry in idiovox.read_corpus(SPEECH / "train" / "manifest.csv"):
        if entry.cell("corpus") == corpus:
            found[entry.speaker].append(entry)
    order = sorted(
        found, key=lambda s: (id_hashes([s])[0] in heard, len({e.session for e in found[s]}) < 2, s)
    )
    return [found[speaker] for speaker in order[:count]]


def members() -> Iterator[tuple[str, bytes]]:
    readers = speakers("librispeech", READERS)
    listing = "".join(f"{own[0].speaker[2:]} | {own[0].cell('sex').upper()} |\n" for own in readers)
    yield "LibriSpeech/SPEAKERS.TXT", listing.encode()
    for entry in (entry for own in readers for entry in own):
        who, chapter, number = (stem := entry.recording.path.stem).split("-")
        if int(number) < 5:
            samples = idiovox.read_samples(entry.recording, RATE_HZ)
            yield f"LibriSpeech/dev-other/{who}/{chapter}/{stem}.flac", coded(samples, "FLAC")
    for (entry,) in speakers("commands", TALKERS):
        samples = idiovox.read_samples(entry.recording, RATE_HZ)
        for place in range(min(len(samples) // RATE_HZ, WORDS)):
            name = f"word{chr(ord('a') + place)}/{entry.speaker[2:]}_nohash_0.wav"
            yield name, coded(samples[place * RATE_HZ :][:RATE_HZ], "WAV")


def supply(folder: Path) -> None:
    """Put the stand-ins where the downloads would be, so that nothing is fetched."""
    os.environ[downloads.VARIABLE] = str(folder)
    if not (path := folder / "stand-in.tar.gz").exists():
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            for name, content in members():
                (member := tarfile.TarInfo(name)).size = len(content)
                archive.addfile(member, io.BytesIO(content))
    open_speech.ARCHIVES = (downloads.Download(path.name, 0, hashlib.sha256(path.read_bytes()).hexdigest()),)


if __name__ == "__main__":
    model, output = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        supply(Path(name))
        start = time.process_time()
        idiovox.save_system(idiovox.calibrate(neural_model=model, run=idiovox.Run(jobs=1)), output)
        print(f"{time.process_time() - start:.0f} CPU s")
