from dataclasses import replace

import numpy as np
import pytest

from idiovox import load_system, read_samples
from idiovox.dsp.network import run
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.inventory import CLASS_OF_UNIT, NO_UNIT, UNITS
from idiovox.phones.labeller import label, posteriors, runs
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Recording


@pytest.fixture(scope="module")
def graph():
    return load_system().networks.labeller


@pytest.fixture(scope="module")
def samples(examples):
    return read_samples(Recording(examples / "allison-en-1.flac"), 16_000)


def spectrogram(samples):
    return analyse_sound(Recording(samples, 16_000)).spectrogram


def test_blocks_give_the_probabilities_of_one_pass(samples, graph):
    spectra = spectrogram(np.tile(samples, 2))
    blocks = [chances for _, chances in posteriors(spectra, graph)]
    whole = run(graph, spectra.normalised(slice(None)))[: len(spectra.mel)]
    assert len(blocks) > 1
    np.testing.assert_allclose(np.vstack(blocks)[spectra.live], whole[spectra.live], atol=1e-4)
    np.testing.assert_allclose(np.vstack(blocks).sum(axis=1), 1, atol=1e-4)


def test_labels_ignore_the_level_and_have_no_blips(samples, graph):
    loud, quiet = (label(spectrogram(samples * gain), graph) for gain in (1, 0.05))
    starts, ends = runs(loud.units)
    assert np.mean(loud.units == quiet.units) > 0.99
    assert (ends - starts).min() >= 3
    assert loud.counts.sum() == pytest.approx(len(loud.units), rel=1e-4)


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_are_not_speech(graph, level):
    noise = np.random.default_rng(0).normal(0, level, 48_000).astype(np.float32)
    assert np.mean(label(spectrogram(noise), graph).units == NO_UNIT) > 0.98


def test_a_users_labels_drive_the_units(examples, graph, tmp_path):
    labels = tmp_path / "own.txt"
    labels.write_text("0.2\t0.4\tm\n1.1\t1.3\tʏ\n1.3\t1.4\tʔ\n1.5\t1.6\ts\n", encoding="utf-8")
    recording = Recording(examples / "allison-en-1.flac", spans=((1, 3),), labels=labels, alphabet="ipa")
    speech = label_speech(analyse_sound(recording), graph)
    wanted = np.repeat([NO_UNIT, UNITS.index("y"), NO_UNIT, UNITS.index("s"), NO_UNIT], [10, 20, 20, 10, 140])
    assert np.array_equal(speech.labelling.units, wanted)
    assert [(phone.start, phone.ipa) for phone in speech.phones] == [(1.1, "ʏ"), (1.3, "ʔ"), (1.5, "s")]
    counts = speech.labelling.counts[1:].reshape(-1, 3).sum(axis=1)
    assert (counts[UNITS.index("y")], counts.sum()) == pytest.approx((20, 30), rel=1e-4)


def test_the_network_agrees_with_a_corpus_own_labels_and_not_with_another_files(shared, graph):
    entries = read_corpus(shared / "speech" / "timit-sample")[::16]
    own = [label_speech(analyse_sound(entry.recording), graph).labelling for entry in entries]
    assert np.mean([labelling.agreement for labelling in own]) > 0.7
    spectra = analyse_sound(replace(entries[0].recording, labels=None)).spectrogram
    heard, shifted = label(spectra, graph).units, np.roll(own[0].units, 50)
    same = (CLASS_OF_UNIT[heard] == CLASS_OF_UNIT[shifted])[shifted != NO_UNIT]
    assert label(spectra, graph, shifted).agreement == pytest.approx(same.mean(), abs=0.05)
    assert same.mean() < 0.45
