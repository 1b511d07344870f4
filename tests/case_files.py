"""A made-up case from the example recordings. Allison is the suspect, and June the other person."""

import sys
from pathlib import Path

import numpy as np
import soxr
from audio_files import RATE_HZ, encode, hiss, speech, write

CHANGES_S = (6, 17, 23, 34.5)
"""Where the interview's speaker changes. The interviewer starts."""


def _cut(name, start_s, end_s):
    return speech(name)[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


def write_case(folder):
    """An interview with two people, a stereo call with the suspect on channel 2, and two voice notes."""
    folder.mkdir(parents=True, exist_ok=True)
    questions = np.split(soxr.resample(_cut("june-fr-1", 0, 14.4), 0.8, 1), 3)  # slowed, for a deeper voice
    answers = _cut("allison-en-1", 0, 11), _cut("allison-en-1", 11, 22.5)
    interview = np.concatenate([questions[0], answers[0], questions[1], answers[1], questions[2]])
    write(folder / "interview.wav", interview + hiss(len(interview), -65), RATE_HZ)
    caller, suspect = _cut("june-fr-2", 0, 8), _cut("allison-en-2", 0, 10)
    call = np.column_stack([np.r_[caller, 0 * suspect], np.r_[0 * caller, suspect]])
    write(folder / "call.wav", call + hiss(call.shape, -65), RATE_HZ, "ULAW", to_hz=8000)
    encode(folder / "note-1.m4a", _cut("allison-en-2", 10, 15), RATE_HZ, "aac")
    encode(folder / "note-2.opus", _cut("allison-en-2", 15, 20.5), RATE_HZ, "libopus", to_hz=48_000)
    return folder


if __name__ == "__main__":
    write_case(Path(sys.argv[1]))
