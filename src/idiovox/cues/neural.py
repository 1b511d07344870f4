"""The embedding of a large speaker model that the user supplies: WeSpeaker or sherpa-onnx, as ONNX."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idiovox.cues.base import Measurement, means_of
from idiovox.cues.cosine import PooledCue
from idiovox.cues.source import Source
from idiovox.dsp import network
from idiovox.dsp.features import BINS_HZ, HOP, MARGIN, RATE_HZ, WINDOW, power_spectra
from idiovox.errors import InputError
from idiovox.stats.subspaces import unit_length

_BANDS = 80
_CHUNK = 2000  # frames of speech for one embedding
_LEAST = 100


@functools.cache
def _kaldi_bank() -> np.ndarray:
    edges = np.linspace(np.log1p(20 / 700), np.log1p(RATE_HZ / 2 / 700), _BANDS + 2)
    triangles = [np.interp(np.log1p(BINS_HZ / 700), edges[i : i + 3], [0, 1, 0]) for i in range(_BANDS)]
    return np.array(triangles, np.float32).T


def kaldi_fbank(frames: np.ndarray, *, hamming: bool) -> np.ndarray:
    """Kaldi's 80 log filter-bank energies of (n, 400) frames, which is what these models were trained on."""
    frames = frames - frames.mean(axis=1, keepdims=True)
    emphasised = frames - np.float32(0.97) * np.hstack([frames[:, :1], frames[:, :-1]])
    taper = np.hamming(WINDOW) if hamming else np.hanning(WINDOW) ** 0.85
    power = power_spectra(np.pad(emphasised * taper.astype(np.float32), ((0, 0), (0, 512 - WINDOW))))
    return np.log(np.maximum(power @ _kaldi_bank(), np.finfo(np.float32).eps))


def check_model(graph: bytes, name: str) -> None:
    """Refuse a file that is not a speaker model of (batch, frames, 80) filter banks at 16 kHz."""
    try:
        model = network.session(graph)
        fits = model.get_modelmeta().custom_metadata_map.get("sample_rate", "16000") == "16000"
        embedding = network.run(graph, np.random.default_rng(0).standard_normal((_LEAST, _BANDS), np.float32))
    except Exception as error:  # ONNX Runtime's errors have no common class
        raise InputError(f"{name} is not a speaker model that idiovox can run: {error}") from error
    if not fits or embedding.ndim != 1 or len(embedding) < 16 or not np.isfinite(embedding).all():
        raise InputError(
            f"{name} does not turn 16 kHz filter banks into one embedding. Give a WeSpeaker model."
        )


class NeuralCue(PooledCue):
    name = "neural"
    parts = ("network",)
    total_share = 0.0  # a large model's main directions are voices, and lose by damping

    def measure(self, source: Source) -> Measurement:
        graph, speech = source.networks.neural, source.speech
        assert graph is not None
        hamming = network.session(graph).get_inputs()[0].name == "feats"  # WeSpeaker's name, and its window
        # The models' floor is absolute, so the speech is brought to one level: about -26 dB of full scale.
        gain = np.float32(10 / np.sqrt(speech.sound.spectrogram.power[speech.spoken].mean()))
        left, waiting, embeddings = int(speech.spoken.sum()), np.zeros((0, _BANDS), np.float32), []
        for block, samples in speech.sound.blocks():
            frames = sliding_window_view(np.pad(samples * gain, MARGIN), WINDOW)[::HOP][speech.spoken[block]]
            waiting, left = np.vstack([waiting, kaldi_fbank(frames, hamming=hamming)]), left - len(frames)
            if (len(waiting) >= _CHUNK and left >= _LEAST) or (not left and len(waiting)):
                bank = np.resize(waiting, (max(len(waiting), _LEAST), _BANDS))
                embeddings.append(len(waiting) * unit_length(network.run(graph, bank - bank.mean(axis=0))))
                waiting = waiting[:0]
        return means_of(speech.spoken.sum(keepdims=True), np.sum(embeddings, axis=0)[None])
