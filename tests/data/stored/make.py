"""Makes a gallery and a user's system file from eSpeak NG's voices: ``python make.py NEW_FOLDER``.

Each folder beside this script holds the files of one release's formats, which every later release must
open. Never make one again: when a format changes, add a folder.
"""

import json
import random
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import soundfile

import idiovox
from idiovox import Entry, Recording
from idiovox.intervals import Interval, Tier

VOICES = [
    f"{variant}-{pitch}"
    for variant, pitch in product(
        [*["m1", "m2", "m3", "m4", "m5", "m6", "m7", "f1", "f2", "f3", "f4", "f5"]], (35, 65)
    )
]
TEXTS = (
    "The ferry left the harbour before dawn, and nobody on board noticed the change in the weather. "
    "By noon the waves were so high that the captain turned back toward the northern shore.",
    "My neighbour grows beans and onions behind an old brick wall at the end of our lane. "
    "She gives most of them away in autumn, when the children come to help with the digging.",
    "Please ring me on Thursday morning, because the parcel should have reached the village by then.",
)


def spoken(voice, text, folder):
    variant, pitch = voice.split("-")
    path = folder / f"{voice}-{text}.flac"
    words = TEXTS[text].split()
    random.Random(voice).shuffle(
        words
    )  # two voices that say the same can be so alike as to be the same audio
    command = [
        "espeak-ng",
        "-v",
        f"en+{variant}",
        "-p",
        pitch,
        "-s",
        str(150 + 10 * text),
        "-w",
        path,
        " ".join(words),
    ]
    subprocess.run(command, check=True)
    soundfile.write(path, idiovox.read_samples(path, 8000) / 2, 8000)
    return path


def make(folder, scratch):
    folder.mkdir()
    corpus = [
        Entry(Recording(spoken(voice, text, scratch), one_voice=True), f"espeak {voice}", str(text))
        for voice, text in product(VOICES, (0, 1))
    ]
    idiovox.save_system(
        idiovox.calibrate(corpus, population="synthetic voices"), system := folder / "voices.idiovox"
    )

    found = idiovox.inspect(labelled := spoken("f2-50", 0, scratch))
    phones = tuple(Interval(phone.start, phone.end, phone.ipa) for phone in found.phones)
    idiovox.write_textgrid(labels := scratch / "phones.TextGrid", [Tier("phones", phones)], found.duration_s)
    parts = Recording(labelled, spans=((0, 3), (6, 9)), labels=labels, alphabet="ipa", one_voice=True)
    whole = Recording(spoken("m3-50", 0, scratch), spans=((0, 6),), one_voice=True)
    idiovox.enroll(
        gallery := folder / "gallery.db", [Entry(parts, "Zoé"), Entry(whole, "007")], system=system
    )

    ranking = idiovox.identify(gallery, spoken("f2-50", 2, folder), system=system).ranking
    expected = {
        "speakers": [speaker.to_dict() for speaker in idiovox.list_speakers(gallery)],
        "unbounded_log10_lrs": {one.speaker: round(one.unbounded_log10_lr, 3) for one in ranking},
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        make(Path(sys.argv[1]), Path(temporary))
