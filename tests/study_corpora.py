"""Small made-up corpora for the tests of the studies."""

import numpy as np
import soundfile
from scipy import signal

RESONANCES_HZ = {"a": 900, "i": 2300, "s": 5500, "m": 300}
PHONE_S = 0.06


def voice(speaker, rng, *, seconds=0.5, resonance_hz=900):
    """Noise through a resonance that depends on the speaker's number."""
    pole = 0.9 * np.exp(2j * np.pi * resonance_hz * (1 + 0.08 * speaker) / 16_000)
    return 0.02 * signal.lfilter(
        [1], np.poly([pole, pole.conj()]).real, rng.normal(size=round(seconds * 16_000))
    )


def write_corpus(folder, rows):
    """A manifest of (speaker's name, language, phones) rows, with audio and Audacity labels.

    A full stop among the phones is a pause.
    """
    rng, speakers, lines = np.random.default_rng(0), {}, ["path,speaker,language,labels"]
    for row, (name, language, phones) in enumerate(rows):
        speaker = speakers.setdefault(name, len(speakers))
        parts = [voice(speaker, rng, seconds=PHONE_S, resonance_hz=RESONANCES_HZ.get(p, 50)) for p in phones]
        soundfile.write(folder / f"{row}.wav", np.concatenate(parts) / 2, 16_000, "FLOAT")
        labels = [
            f"{n * PHONE_S:.2f}\t{(n + 1) * PHONE_S:.2f}\t{p}\n" for n, p in enumerate(phones) if p != "."
        ]
        (folder / f"{row}.labels.txt").write_text("".join(labels), encoding="utf-8")
        lines.append(f"{row}.wav,{name},{language},{row}.labels.txt")
    (folder / "manifest.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "manifest.csv"
