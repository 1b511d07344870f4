import csv
import json

import matplotlib
import numpy as np
import pytest
from study_corpora import write_corpus
from typer.testing import CliRunner

from idiovox.cli.study import command
from idiovox.report.language_figures import plot_roc
from idiovox.report.style import figure_bytes, new_figure
from idiovox.studies.languages import study_languages

ODD = "[/b]$x^$"  # markup to Rich, and a bad formula to Matplotlib
ROWS = [(name, tongue, "masimasimama") for name in ("=1+1", "007", "é") for tongue in ("_fr", "_fr", ODD)]


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("command"), ROWS)


def study(*arguments):
    result = CliRunner().invoke(command, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_languages_prints_the_tables_and_writes_every_pair(manifest, tmp_path):
    printed = study("languages", manifest, "-o", tmp_path / "new")
    condition = json.loads((tmp_path / "new/study.json").read_bytes())["conditions"][2]
    assert condition["languages"] == ["_fr", ODD]
    assert f"_fr/{ODD}" in printed
    assert f"{condition['intra']['mean']:.3f}" in printed
    pairs = read(tmp_path / "new/pairs.csv")
    assert len(pairs) == 9 * 8 // 2
    assert {pair["speaker_a"] for pair in pairs} == {"'=1+1", "007", "é"}
    across = [p for p in pairs if p["same_speaker"] == "1" and p["language_a"] != p["language_b"]]
    assert np.mean([float(p["sddd_db"]) for p in across]) == pytest.approx(condition["intra"]["mean"])
    assert float(read(tmp_path / "new/conditions.csv")[2]["inter_sd"]) == condition["inter"]["sd"]
    assert {path.stem for path in (tmp_path / "new").glob("*.svg")} == {
        "roc",
        "distributions",
        "bands",
        "spectra",
    }


def test_phonemes_prints_the_tables_and_writes_every_test(manifest, tmp_path):
    printed = study(
        "phonemes", manifest, "--scale", "mel24", "--spectrum", "fft", "-o", tmp_path, "--figures", "pdf"
    )
    assert "the corpus's labels" in printed
    assert all(f"Table {n}." in printed for n in (1, 2, 3))
    assert "\\u000a" not in printed
    total = read(tmp_path / "rows.csv")[0]
    tests = [
        t for t in read(tmp_path / "tests.csv") if (t["context"], t["matching"]) == ("triplet", "explicit")
    ]
    assert len(tests) == int(total["intra_n"])
    assert 100 * np.mean([int(t["identified"]) for t in tests]) == pytest.approx(float(total["id_pct"]))
    assert read(tmp_path / "tokens.csv")[int(tests[-1]["token"]) - 1]["phone"] == tests[-1]["phone"]
    assert (tmp_path / "phones.pdf").read_bytes().startswith(b"%PDF")


def test_the_thinnest_corpus_still_gives_strict_json_and_every_file(tmp_path):
    manifest = write_corpus(tmp_path, [("a", "fr", "ma"), ("a", "fr", "si.m"), ("b", "fr", "sam")])
    for verb in ("languages", "phonemes"):
        printed = study(verb, manifest, "--json", "-o", tmp_path / verb, "--no-trials")
        assert json.loads(printed, parse_constant=pytest.fail)["cautions"]
        assert not {"pairs.csv", "tests.csv"} & {path.name for path in (tmp_path / verb).iterdir()}
        assert "Caution" in study(verb, manifest)


def test_a_figure_goes_on_the_given_axes_and_changes_no_setting(manifest):
    found, before, figure = study_languages(manifest), repr(matplotlib.rcParams), new_figure()
    ax = figure.add_subplot()
    assert plot_roc(found, ax=ax) is ax
    assert np.array_equal(ax.lines[1].get_ydata(), found.conditions[0].curve.hit)
    assert b"<dc:date>" not in figure_bytes(figure)
    assert repr(matplotlib.rcParams) == before
