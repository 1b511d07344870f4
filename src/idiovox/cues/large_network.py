"""A large speaker model as a system stores it, and what it is given of a recording."""

import functools
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idiovox.dsp import network
from idiovox.dsp.features import HOP, MARGIN, WINDOW
from idiovox.dsp.kaldi import BANDS, BANDS_HZ, kaldi_fbank
from idiovox.phones.speech import Speech

NOTE = "idiovox"
"""The key of the `Preparation` in a stored graph's metadata."""
LINEAR_LAYER = ("idiovox.projection", "idiovox.bias")
"""The further outputs of a graph that has been cut."""
LEAST_FRAMES = 100
_CHUNK = 2000  # frames of speech that the network hears at once


@dataclass(frozen=True)
class FrontEnd:
    """How samples become a model's input.

    Attributes:
        hamming: Hamming's window in place of Povey's.
        scale: What a sample at full scale is.
        centred: Each band's mean over time is removed.
        narrow_top_hz: Of narrowband speech, the bands above this are blanked.
    """

    hamming: bool = False
    scale: float = 1.0
    centred: bool = True
    narrow_top_hz: float | None = None


@dataclass(frozen=True)
class Preparation:
    """What was found and done when a model was taken in.

    Attributes:
        source_sha256: Of the model's own file.
        cut: The graph ends before the pooling, and gives (batch, outputs, width).
        eight_bit: Its large convolutions run in 8 bits.
    """

    source_sha256: str
    front_end: FrontEnd
    cut: bool = False
    eight_bit: bool = False


@functools.lru_cache(maxsize=4)
def preparation(graph: bytes) -> Preparation:
    """A graph that was stored as it came, in system format 1, is heard as it was then."""
    session = network.session(graph)
    if note := session.get_modelmeta().custom_metadata_map.get(NOTE):
        return msgspec.json.decode(note, type=Preparation)
    return Preparation(hashlib.sha256(graph).hexdigest(), FrontEnd(session.get_inputs()[0].name == "feats"))


@functools.lru_cache(maxsize=4)
def linear_layer(graph: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Of a cut graph: the (size, 2 × width) map of means and standard deviations to an embedding, and its bias."""
    session = network.session(graph)
    silence = np.zeros((1, LEAST_FRAMES, BANDS), np.float32)
    projection, bias = session.run(LINEAR_LAYER, {session.get_inputs()[0].name: silence})
    return projection, bias


def filter_banks(speech: Speech, front_end: FrontEnd) -> Iterator[tuple[int, np.ndarray]]:
    """The model's input for the frames of speech, a chunk at a time, after the number of frames that it holds.

    Speech of under `LEAST_FRAMES` is repeated to that length.
    """
    spectrogram = speech.sound.spectrogram
    # The models' floor is absolute, so the speech is brought to one level: about -26 dB of full scale.
    gain = np.float32(front_end.scale * 10 / np.sqrt(spectrogram.power[speech.spoken].mean()))
    left, waiting = int(speech.spoken.sum()), np.zeros((0, BANDS), np.float32)
    for block, samples in speech.sound.blocks():
        frames = sliding_window_view(np.pad(samples * gain, MARGIN), WINDOW)[::HOP][speech.spoken[block]]
        waiting = np.vstack([waiting, kaldi_fbank(frames, hamming=front_end.hamming)])
        left -= len(frames)
        if (len(waiting) >= _CHUNK and left >= LEAST_FRAMES) or (not left and len(waiting)):
            bank = np.resize(waiting, (max(len(waiting), LEAST_FRAMES), BANDS))
            if front_end.narrow_top_hz and spectrogram.narrow:
                bank[:, front_end.narrow_top_hz < BANDS_HZ] = bank.min()
            yield len(waiting), bank - bank.mean(axis=0) if front_end.centred else bank
            waiting = waiting[:0]
