import dataclasses
import functools
import json

import numpy as np
import pytest
import soundfile
import soxr
from speaker_models import speaker_model

import idiovox
from idiovox import InputError
from idiovox.dsp.channels import Channel
from idiovox.engine import file as system_file

SESSIONS = {"allison": ("allison-en-1", "allison-es"), "june": ("june-fr-1", "june-fr-2")}
ONE_CORE = idiovox.Run(jobs=1)


@pytest.fixture(scope="module")
def corpus(voices, tmp_path_factory):
    """Twenty voices made by playing two at ten speeds, each in two sessions."""
    folder, lines = tmp_path_factory.mktemp("corpus"), ["path,speaker,session,language,sex,mood"]
    for step, speed in enumerate(np.geomspace(0.72, 1.25, 10)):
        for person, sessions in SESSIONS.items():
            for session in sessions:
                audio = soxr.resample(voices[session][step * 16000 :][:128000], 16000 * speed, 16000)
                soundfile.write(folder / f"{session}-{step}.wav", 0.8 * audio, 16000)
                mood = "calm" if session.endswith("1") else "lively"
                lines.append(f"{session}-{step}.wav,{person}{step},{session},xx,f,{mood}")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def own(corpus):
    (corpus / "model.onnx").write_bytes(speaker_model(0))
    options = {"channels": ["telephone,mulaw"], "neural_model": corpus / "model.onnx", "run": ONE_CORE}
    return idiovox.calibrate(corpus, population="sped-up voices", **options)


def test_a_system_is_bounded_by_its_own_data(own):
    assert own.speakers == (20, 20)
    for pairing in own.pairings.values():
        assert -np.log10(21) <= pairing.bounds[0] < 0 < pairing.bounds[1] <= np.log10(191)
        assert pairing.performance.cllr < 1


def test_a_saved_system_is_the_same_system_and_shows_the_network_s_share(own, cli, examples, tmp_path):
    pair = (examples / "allison-en-1.flac", examples / "allison-en-2.flac")
    idiovox.save_system(own, tmp_path / "own.idiovox")
    assert idiovox.load_system(tmp_path / "own.idiovox").sha256 == own.sha256
    found = json.loads(cli("compare", *pair, "--system", tmp_path / "own.idiovox", "--json")[1])
    assert found["unbounded_log10_lr"] == idiovox.compare(*pair, system=own).unbounded_log10_lr
    assert found["population"] == "sped-up voices"
    assert "neural" in found["cues"]
    assert idiovox.score([pair], system=own)[0].log10_lr == pytest.approx(found["log10_lr"], abs=1e-4)


def test_the_network_s_terms_reach_reports_galleries_and_vectors(own, corpus, cli, tmp_path, monkeypatch):
    known, questioned = corpus / "june-fr-1-5.wav", corpus / "june-fr-2-5.wav"
    idiovox.save_system(own, tmp_path / "own.idiovox")
    monkeypatch.setenv("IDIOVOX_SYSTEM", str(tmp_path / "own.idiovox"))
    found = json.loads(cli("compare", known, questioned, "--json", "--report", tmp_path / "report.html")[1])
    terms = found["contributions"]
    assert sum(term["cue"] == "neural" for term in terms) >= 20
    total = found["offset"] + sum(term["log10_lr"] for term in terms)
    assert total == pytest.approx(found["unbounded_log10_lr"], abs=1e-3)
    idiovox.enroll(tmp_path / "gallery", [idiovox.Entry(idiovox.Recording(known), "june")], run=ONE_CORE)
    search = json.loads(cli("identify", tmp_path / "gallery", questioned, "--json")[1])
    assert search["ranking"][0]["unbounded_log10_lr"] == pytest.approx(total, abs=0.02)
    assert search["system"] == found["system"] == f"own.idiovox ({own.sha256[:12]})"
    assert idiovox.embed([known], run=ONE_CORE).vectors.shape == (1, 32)


def test_a_system_refuses_another_neural_model(own, corpus, tmp_path):
    (tmp_path / "other.onnx").write_bytes(speaker_model(1))
    with pytest.raises(InputError, match="another neural model"):
        idiovox.calibrate(corpus, system=own, neural_model=tmp_path / "other.onnx")
    swapped = dataclasses.replace(own, networks=dataclasses.replace(own.networks, neural=speaker_model(1)))
    idiovox.save_system(swapped, tmp_path / "swapped")
    with pytest.raises(InputError, match="another neural model"):
        idiovox.load_system(tmp_path / "swapped")


def test_a_file_that_is_no_speaker_model_is_refused(corpus):
    with pytest.raises(InputError, match="not a speaker model"):
        idiovox.calibrate(corpus, neural_model=corpus / "manifest.csv")


def test_damaged_and_newer_system_files_are_refused(tmp_path):
    whole = system_file.system_bytes(idiovox.load_system())
    newer = system_file.enveloped(b"", system_file.VERSION + 1)
    flipped = whole[:5_000_000] + bytes([whole[5_000_000] ^ 1]) + whole[5_000_001:]
    for content, words in (
        (whole[:-999], "damaged"),
        (flipped, "damaged"),
        (b"", "damaged"),
        (newer, "newer"),
    ):
        (tmp_path / "s").write_bytes(content)
        with pytest.raises(InputError, match=words):
            idiovox.load_system(tmp_path / "s")


def test_a_small_corpus_is_refused_and_nothing_is_written(cli, corpus, tmp_path):
    lines = (corpus / "manifest.csv").read_text().splitlines()
    (corpus / "few.csv").write_text("\n".join(lines[:13]))
    status, _, err = cli("calibrate", corpus / "few.csv", "-o", tmp_path / "s")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "too small" in err


def test_a_system_is_not_tested_on_what_it_was_fitted_on(own, corpus):
    renamed = [
        dataclasses.replace(entry, speaker=f"new {entry.speaker}") for entry in idiovox.read_corpus(corpus)
    ]
    for entries in (corpus, renamed):
        with pytest.raises(InputError, match="was fitted on 20"):
            idiovox.validate(entries, system=own)


def test_a_test_gives_the_scores_that_score_gives_and_all_four_cells(cli, corpus, tmp_path):
    status, out, _ = cli(
        "validate",
        corpus,
        "--system",
        "default",
        "--by",
        "Mood",
        "--json",
        "-o",
        tmp_path,
        "--report",
        tmp_path / "report.html",
    )
    assert "Cllr" in (tmp_path / "report.html").read_text(encoding="utf-8")
    found = json.loads(out)
    assert (status, found["method"], found["same"], len(found["speakers"])) == (0, "test", 20, 20)
    assert [cell["pairs"] > 0 for cell in found["cells"]] == [False, True, True, True]
    assert found["intervals"]["cllr"][0] <= found["cllr"] <= found["intervals"]["cllr"][1]
    assert {path.stem for path in tmp_path.iterdir()} >= {
        "tippett",
        "det",
        "calibration",
        "speakers",
        "pairs",
    }
    known, _, questioned, _, lr = (tmp_path / "pairs.csv").read_text().splitlines()[30].split(",")
    assert idiovox.score([(corpus / known, corpus / questioned)])[0].log10_lr == float(lr)


def test_cross_validation_never_scores_a_speaker_that_it_calibrated_on(corpus, monkeypatch):
    from idiovox.calibration import known_pairs

    fitted, overlaps = [], []
    fit, score = known_pairs.fit_system, known_pairs.scored_by

    def fit_and_note(passages, *rest, **options):
        fitted.append({one.speaker for one in passages})
        return fit(passages, *rest, **options)

    def score_and_note(system, known, chosen):
        rows = np.r_[known.pairs.first[chosen], known.pairs.second[chosen]]
        overlaps.append(fitted[-1] & {known.passages[row].speaker for row in rows})
        return score(system, known, chosen)

    # One cheap wideband channel, so that each of the six systems has one pairing to fit, and not three.
    recipe = functools.partial(known_pairs.recipe_for, channels=(Channel.parse("handset"),))
    monkeypatch.setattr(known_pairs, "recipe_for", recipe)
    monkeypatch.setattr(known_pairs, "fit_system", fit_and_note)
    monkeypatch.setattr(known_pairs, "scored_by", score_and_note)
    found = idiovox.validate(corpus, run=ONE_CORE)
    assert found.cross_validated
    assert overlaps == [set()] * 6
    assert found.overall.eer_pct < 35
