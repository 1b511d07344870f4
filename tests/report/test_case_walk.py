"""Runs docs/case.md as a reader would, and the command that a comparison's report gives."""

import dataclasses
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from case_files import write_case
from report_reading import idiovox, report_command, report_text

from idiovox import load_system, save_system

DOCUMENT = (Path(__file__).parents[2] / "docs" / "case.md").read_text(encoding="utf-8")


@pytest.fixture
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(write_case(tmp_path / "Secret client"))
    return Path.cwd()


def test_the_documents_steps_give_what_it_shows(case):
    commands = 0
    for kind, text in re.findall(r"```(\w+)\n(.*?)```", DOCUMENT, re.S):
        if kind == "toml":
            with Path("case.toml").open("a", encoding="utf-8") as file:
                file.write(f"\n{text}")
        elif kind == "python":
            Path("example.py").write_text(text)
            runpy.run_path("example.py")
        else:
            command, shown = re.fullmatch(r"\$ idiovox (.*)\n(.*)\n", text).groups()
            status, printed = idiovox(*shlex.split(command))
            assert status == (2 if shown.startswith("idiovox:") else 0), printed
            assert re.search(".*".join(map(re.escape, shown.split("..."))), printed, re.S), printed
            commands += 1
    assert commands == DOCUMENT.count("$ idiovox") > 3
    assert Path("case.toml").read_text().count("sha256 = ") == 5
    assert "# checked by ear" in Path("case.toml").read_text()
    assert Path("summary.docx").read_bytes().startswith(b"PK")
    assert "No pooled conclusion" not in report_text(Path("report.html").read_text(encoding="utf-8"))
    assert "No pooled conclusion" in report_text(Path("from-python.html").read_text(encoding="utf-8"))
    assert Path("interview-and-call.html").exists()


def test_the_reports_command_repeats_an_awkward_case_elsewhere(case, tmp_path, monkeypatch):
    save_system(dataclasses.replace(load_system(), population="<b>ours</b>"), case / "our own.idiovox")
    (case / "other").mkdir()
    odd = case / "-it's $HOME & Zoë.wav"
    originals = {
        odd.name: Path("interview.wav").rename(odd),
        "note.m4a": Path("note-1.m4a").rename("note.m4a"),
    }
    originals["questioned-2-audio/note.m4a"] = Path("call.wav").rename("other/note.m4a")
    Path("turns.txt").write_text("0\t6\tA\n6\t17\t2=<i>B\n23\t34\t2=<i>B\n")
    originals |= {name: Path(name) for name in ("turns.txt", "our own.idiovox")}
    status, printed = idiovox(
        *("compare", odd, case / "note.m4a", "--known-turns", case / "turns.txt", "--known-speaker", "1=2=<i>B"),
        *("--known-span", "7.125-", "--questioned-also", case / "other/note.m4a", "--questioned-channel", "2=2"),
        *("--questioned-span", "2=8-12", "--questioned-span", "2=0:13-0:17", "--one-voice"),
        *("--system", case / "our own.idiovox", "--report", "first.html"),
    )  # fmt: skip
    assert status == 0, printed
    page = Path("first.html").read_text(encoding="utf-8")
    assert not any(text in page for text in ("Secret client", tmp_path.name, "other/", "<i>B", "<b>ours"))
    assert "0:08.00–0:12.00, 0:13.00–0:17.00." in report_text(page)

    for name, path in originals.items():
        (tmp_path / "court" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / "court" / name)
    monkeypatch.chdir(tmp_path / "court")
    assert idiovox(*report_command(page), "--report", "again.html") == (0, printed)
    assert Path("again.html").read_text(encoding="utf-8") == page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--report note-2.opus", "is one of the inputs"),
        ("--known-also call.wav --report call.wav", "is one of the inputs"),
        ("--known-span 2=0-3", "that side has no recording 2"),
        ("--known-channel left", "not a channel"),
        ("--known-channel 0", "not a channel"),
        ("--known-also call.wav --known-channel 1 --known-channel 2", "start the value with 2="),
        ("--known-speaker A", "Give --known-turns too"),
        (
            "--questioned-also call.wav",
            "--questioned-channel 2. For this recording, start each value with 2=.",
        ),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(case, options, message):
    status, printed = idiovox("compare", "note-1.m4a", "note-2.opus", *options.split())
    assert status == 2
    assert message in printed
