"""`group` and `embed`."""

import dataclasses
import itertools
import json
import shutil

import kaldi_native_io
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import idiovox
from idiovox.stats.linkage import average_linkage

ONE = idiovox.Run(jobs=1)
FILES = ("allison-en-1", "june-fr-1", "allison-en-2", "june-fr-2")


@pytest.fixture(scope="module")
def calls(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    (folder / "later").mkdir()
    for name, copy in zip(FILES, ("a", "b <i>", "c", "later/d"), strict=True):
        shutil.copy(examples / f"{name}.flac", folder / f"{copy}.flac")
    soundfile.write(folder / "silent.wav", np.zeros(32_000), 16_000)
    return folder


@given(st.integers(0, 10_000), st.integers(1, 9), st.sampled_from([-1, 0.5, 9]))
def test_average_linkage_is_the_stated_rule(seed, count, threshold):
    lrs = np.random.default_rng(seed).normal(size=(count, count))
    lrs += lrs.T
    groups = [[row] for row in range(count)]
    while len(groups) > 1:
        a, b = max(itertools.combinations(groups, 2), key=lambda pair: lrs[np.ix_(*pair)].mean())
        if lrs[np.ix_(a, b)].mean() < threshold:
            break
        groups = [own for own in groups if own not in (a, b)] + [sorted(a + b)]
    numbers, order = average_linkage(lrs, threshold)
    found = [np.flatnonzero(numbers == number).tolist() for number in range(len(groups))]
    assert found == sorted(groups, key=lambda own: (-len(own), own[0]))
    assert sorted(order) == list(range(count))
    assert (np.diff(numbers[order]) >= 0).all()


def test_a_folder_is_grouped_and_a_refusal_is_listed(calls, cli, tmp_path):
    lrs = idiovox.group(calls, run=ONE).log10_lrs
    threshold = (min(lrs[0, 2], lrs[1, 3]) + lrs[:4:2, 1:4:2].mean()) / 2
    options = ("--threshold", threshold, "-o", tmp_path, "--report", tmp_path / "r.html", "--jobs", 1)
    status, out, _ = cli("group", calls, "--json", *options)
    found = json.loads(out)
    assert status == 0
    assert [row["group"] for row in found["recordings"]] == [1, 2, 1, 2, None]
    assert "silent" in found["recordings"][-1]["refusal"]
    assert "leads, and not evidence" in found["cautions"][0]
    assert found["system_sha256"] == idiovox.load_system().sha256
    link = found["groups"][1]["weakest_link"]
    assert link["log10_lr"] == pytest.approx(
        idiovox.score([(link["first"], link["second"])], run=ONE)[0].log10_lr, abs=1e-3
    )
    assert len((tmp_path / "groups.csv").read_text().splitlines()) == 6
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<img" in page
    assert not any(text in page for text in ("<i>", calls.name))


def test_the_weakest_link_is_the_lowest_lr_and_never_a_copy(voices):
    audio = [(voices[name], 16_000) for name in ("allison-en-1", "june-fr-1", "allison-en-2")]
    found = idiovox.group(audio, threshold=-99, run=ONE)
    assert found.groups[0].weakest_link.log10_lr == pytest.approx(np.nanmin(found.log10_lrs), abs=1e-3)
    found = idiovox.group([audio[0], (audio[0][0][8000:] / 2, 16_000)], run=ONE)
    assert [(own.members, own.weakest_link) for own in found.groups] == [((0, 1), None)]
    assert "hold the same audio" in found.cautions[-1]
    assert "the same audio</td>" in found._repr_html_()


def test_the_environment_names_the_system(examples, tmp_path, monkeypatch):
    idiovox.save_system(dataclasses.replace(idiovox.load_system(), population="ours"), tmp_path / "ours")
    monkeypatch.setenv("IDIOVOX_SYSTEM", str(tmp_path / "ours"))
    parts = [idiovox.Recording(examples / f"{name}.flac", spans=((0, 5),)) for name in FILES[:2]]
    grouping = idiovox.group(parts, run=ONE)
    assert grouping.system.population == idiovox.embed(parts, run=ONE).system.population == "ours"
    assert grouping.recordings[0].name == "allison-en-1.flac (0-5 s)"


def test_too_many_or_too_few_recordings_are_refused_at_once(tmp_path):
    for recordings in ([tmp_path / "a.wav"], [tmp_path / "a.wav"] * 10_001, tmp_path):
        with pytest.raises(idiovox.InputError, match=r"2 to 10,000|no audio files"):
            idiovox.group(recordings)


def test_vectors_go_to_numpy_and_to_kaldi(calls, cli, tmp_path, voices):
    command = ("embed", calls, "-o", tmp_path / "my, vectors.npz", "--kaldi", "--jobs", 1)
    status, out, _ = cli(*command)
    saved = np.load(tmp_path / "my, vectors.npz")
    assert status == 0
    assert "silent.wav" in out
    assert saved["paths"].tolist() == ["a.flac", "b <i>.flac", "c.flac", "later/d.flac"]
    assert (saved["refused_paths"].tolist(), saved["system_sha256"]) == (
        ["silent.wav"],
        idiovox.load_system().sha256,
    )
    cosines = saved["vectors"] @ saved["vectors"].T
    np.testing.assert_allclose(np.diag(cosines), 1, atol=1e-4)
    assert (cosines - 2 * np.eye(4)).argmax(axis=1).tolist() == [2, 3, 0, 1]
    of_array = idiovox.embed((voices[FILES[0]], 16_000), run=ONE)
    np.testing.assert_allclose(of_array.vectors[0], saved["vectors"][0], atol=2e-3)
    with kaldi_native_io.RandomAccessFloatVectorReader(f"scp:{tmp_path / 'my, vectors.scp'}") as reader:
        for key, vector in zip(
            ("a.flac", "b_<i>.flac", "c.flac", "later/d.flac"), saved["vectors"], strict=True
        ):
            np.testing.assert_array_equal(reader[key], vector)
    assert all((tmp_path / f"my, vectors.{kind}").stat().st_mode & 0o077 == 0 for kind in ("npz", "ark"))
    idiovox.write_embeddings(of_array, tmp_path / "my, vectors.npz", kaldi=True)
    np.savez(tmp_path / "my, vectors.npz", vectors=[1])
    assert "already exists" in cli(*command)[2]


def test_a_corpus_gives_its_speakers_and_its_parts(examples, tmp_path):
    rows = [f"{examples / 'june-fr-1.flac'},007,{start},{start + 6}" for start in (0, 8)]
    (tmp_path / "corpus.csv").write_text("\n".join(["path,speaker,start,end", *rows]))
    found = idiovox.embed(tmp_path / "corpus.csv", run=ONE)
    idiovox.write_embeddings(found, tmp_path / "v.npz", kaldi=True)
    assert np.load(tmp_path / "v.npz")["speakers"].tolist() == ["007", "007"]
    assert [line.split()[0][-7:] for line in (tmp_path / "v.scp").read_text().splitlines()] == [
        ".flac#1",
        ".flac#2",
    ]


@pytest.mark.parametrize(("step", "expected"), [(1, 0.25), (2, 0.75)])
def test_telephone_speech_takes_a_higher_threshold(step, expected, voices):
    audio = [(voices["june-fr-1"][:80000], 16000), (voices["june-fr-2"][:80000:step], 16000 // step)]
    assert idiovox.group(audio, run=ONE).threshold_log10_lr == expected
