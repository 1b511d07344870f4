"""Runs docs/phonetics.md and docs/evaluating.md as a reader would."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest
from report_reading import idiovox, report_text


@pytest.fixture
def walk(examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def run(name):
        page = (examples.parent / "docs" / name).read_text(encoding="utf-8")
        steps = re.findall(r"```python\n((?s:.*?))```|\$ idiovox (.*)\n(.*)\n", page)
        for program, command, shown in steps:
            if program:
                exec(program, {})
            else:
                status, printed = idiovox(*shlex.split(command))
                assert status == 0, printed
                assert re.search(".*".join(map(re.escape, shown.split("..."))), printed, re.S), printed

    return run


def test_a_phonetician_measures_corrects_and_plots(walk, capsys):
    walk("phonetics.md")
    f1_hz = dict(map(str.split, capsys.readouterr().out.splitlines()))
    assert 250 < float(f1_hz["i"]) < 400 < 550 < float(f1_hz["a"]) < 900
    with (
        Path("tokens.csv").open(encoding="utf-8-sig") as first,
        Path("june.csv").open(encoding="utf-8-sig") as again,
    ):
        aligned = [row for row in csv.DictReader(first) if row["path"] == "june-fr-1.flac"]
        phones = [
            [(row["word"], row["ipa"], row["start"]) for row in rows]
            for rows in (aligned, csv.DictReader(again))
        ]
    assert phones[0] == phones[1]
    assert all(word for word, *_ in phones[0])
    assert Path("june.pdf").stat().st_size > 5000


def test_a_researcher_embeds_evaluates_and_groups(walk, capsys):
    walk("evaluating.md")
    eer_pct, _, cllr, cllr_min = map(float, capsys.readouterr().out.split())
    assert eer_pct == pytest.approx(15.9, abs=3)  # the two means lie 2 SD apart
    assert cllr_min < cllr < 1.1 * cllr_min
    assert "scores.csv cosine" in report_text(Path("evaluation.html").read_text(encoding="utf-8"))
    assert "june-fr-2.flac" in report_text(Path("groups.html").read_text(encoding="utf-8"))
