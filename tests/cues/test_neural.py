"""The large network: its front end against kaldi-native-fbank, and its split against the model as it came."""

import dataclasses

import kaldi_native_fbank
import numpy as np
import onnx
import pytest
import soxr
from speaker_models import speaker_model

import idiovox
from idiovox.calibration import neural_speed
from idiovox.calibration.neural_model import front_end_of, prepared_model, read_model
from idiovox.cues import CUES
from idiovox.cues.base import Measurement, Population, stacked
from idiovox.cues.large_network import filter_banks, preparation
from idiovox.cues.source import Source
from idiovox.dsp import network
from idiovox.engine.examining import examine
from idiovox.phones.inventory import UNITS
from idiovox.stats.subspaces import unit_length

CUE = CUES["neural"]
SHERPA = {"framework": "3d-speaker", "normalize_samples": "1", "feature_normalize_type": "global-mean"}


@pytest.fixture(scope="module")
def speech(voices):
    return examine((voices["june-fr-1"][:96000], 16000), idiovox.load_system()).speech


def prepared(graph, voices):
    recordings = [idiovox.Recording(samples[:64000], 16000) for samples in voices.values()]
    return prepared_model(graph, recordings, idiovox.load_system().networks.labeller)


def source(speech, graph, **options):
    return Source(speech, dataclasses.replace(idiovox.load_system().networks, neural=graph), **options)


def embedding(speech, graph):
    found = CUE.measure(source(speech, graph))
    return found.counts @ found.values / found.counts.sum()


def kaldi(speech, window="povey", scale=1, centred=True):
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.frame_opts.snip_edges = 0, False
    options.frame_opts.window_type, options.mel_opts.num_bins = window, 80
    bank, level = (
        kaldi_native_fbank.OnlineFbank(options),
        speech.sound.spectrogram.power[speech.spoken].mean(),
    )
    bank.accept_waveform(16000, np.concatenate(speech.sound.kept) * scale * 10 / np.sqrt(level))
    bank.input_finished()
    frames = np.stack([bank.get_frame(frame) for frame in np.flatnonzero(speech.spoken)])
    return frames - centred * frames.mean(axis=0)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ({}, {}),
        (SHERPA | {"ends": ("feats", "embs")}, {}),
        (SHERPA | {"feature_normalize_type": ""}, {"centred": False}),
        ({"framework": "3d-speaker", "normalize_samples": "0"}, {"scale": 32768, "centred": False}),
        ({"framework": "wespeaker", "normalize_samples": "0"}, {"window": "hamming", "scale": 32768}),
        ({"ends": ("feats", "embs")}, {"window": "hamming", "scale": 32768}),
    ],
)
def test_the_front_end_is_the_one_that_the_metadata_names(said, expected, speech):
    front_end = front_end_of(speaker_model(**said))
    ((_, bank),) = filter_banks(speech, front_end)
    np.testing.assert_allclose(bank[1:-1], kaldi(speech, **expected)[1:-1], atol=0.03)
    assert front_end.scale == expected.get("scale", 1)


@pytest.mark.parametrize(
    "said", [{"sample_rate": "8000"}, {"framework": "nemo"}, {"feature_normalize_type": "per_feature"}]
)
def test_a_front_end_that_cannot_be_given_is_refused(said, tmp_path):
    (tmp_path / "model.onnx").write_bytes(speaker_model(**said))
    with pytest.raises(idiovox.InputError, match="asks for {} = {}".format(*said, *said.values())):
        read_model(tmp_path / "model.onnx")


@pytest.mark.parametrize(("least", "eight_bit", "tolerance"), [(2, False, 0.002), (0.98, True, 0.03)])
def test_the_phones_terms_add_up_to_the_model_s_own_embedding(
    least, eight_bit, tolerance, speech, voices, monkeypatch
):
    monkeypatch.setattr(neural_speed, "_EIGHT_BIT_COSINE", least)
    graph = prepared(original := speaker_model(), voices)
    assert (preparation(graph).cut, preparation(graph).eight_bit) == (True, eight_bit)
    assert "Expand" not in {node.op_type for node in onnx.load_from_string(graph).graph.node}
    own = unit_length(network.run(original, kaldi(speech)))
    assert np.linalg.norm(embedding(speech, graph) - own) < tolerance
    heard = np.bincount(speech.labelling.units[speech.spoken], minlength=len(CUE.parts))
    assert np.abs(CUE.measure(source(speech, graph)).counts - heard).sum() < 0.1 * heard.sum()
    pieces = CUE.pieces(source(speech, graph, most_pieces=8))
    whole = np.einsum("kc,kcd->d", pieces.counts, pieces.values) / pieces.counts.sum()
    np.testing.assert_allclose(whole, embedding(speech, graph), atol=1e-5)


def test_a_graph_of_format_1_keeps_its_window_and_its_one_cell(speech):
    graph = speaker_model(ends=("feats", "embs"), **SHERPA)
    own = unit_length(network.run(graph, kaldi(speech, "hamming")))
    np.testing.assert_allclose(CUE.measure(source(speech, graph)).values, [own], atol=1e-3)


def test_a_narrowed_recording_is_heard_as_a_narrow_one(voices):
    graph, system, wide = (
        prepared(speaker_model(), voices),
        idiovox.load_system(),
        voices["june-fr-1"][:96000],
    )
    whole, narrowed, narrow = (
        embedding(examine(audio, system, most_hz=most_hz).speech, graph)
        for audio, most_hz in (
            ((wide, 16000), 8000),
            ((wide, 16000), 4000),
            ((soxr.resample(wide, 2, 1), 8000), 8000),
        )
    )
    assert np.linalg.norm(narrowed - narrow) < 0.3 * np.linalg.norm(whole - narrow)


@pytest.mark.parametrize("end", ["linear", "bent"])
def test_only_a_model_with_a_linear_end_is_split_by_phone(end, voices):
    graph, system = prepared(speaker_model(end=end), voices), idiovox.load_system()
    measured = [
        CUE.measure(source(examine((x[:128000], 16000), system).speech, graph)) for x in voices.values()
    ]
    model = CUE.fit(Population(stacked(measured), np.arange(5) // 2, np.zeros(5, bool)), "wide", None)
    vectors, rows = CUE.vectors(stacked(measured), model, narrow=False), np.arange(2)
    terms, shares = CUE.explain((measured[0], measured[1]), model, (False, False))
    assert terms.sum() == pytest.approx(CUE.scores(vectors, rows[:1], vectors, rows[1:], model)[0], abs=1e-3)
    assert shares.sum() == pytest.approx(1)
    parts = {part for part, term in zip(CUE.parts, terms, strict=True) if term}
    assert parts == {"network"} if end == "bent" else (len(parts) >= 20 and parts <= set(UNITS))


def test_what_channels_change_is_damped_and_no_cohort_moves_a_score():
    rng = np.random.default_rng(0)
    passages, channel = np.repeat(np.arange(200), 2), np.eye(32)[0]
    values = rng.normal(size=(200, 32))[passages] + 4 * rng.normal(size=(400, 1)) * channel + 3
    measured = Measurement(np.ones((400, 1), np.float32), values[:, None].astype(np.float32))
    model = CUE.fit(Population(measured, passages, np.zeros(400, bool), passages), "wide", None)
    vectors, rows = CUE.vectors(measured, model, narrow=False), np.arange(0, 398, 2)
    same, different = (CUE.scores(vectors, rows, vectors, rows + step, model) for step in (1, 2))
    itself, plain = CUE.scores(vectors, rows, vectors, rows, model), unit_length(values - 3)
    np.testing.assert_allclose(itself, itself[0], rtol=1e-4)
    assert np.mean(same / itself) > 0.95 > 0.75 > np.vecdot(plain[rows], plain[rows + 1]).mean()
    assert abs(np.mean(different / itself)) < 0.05
