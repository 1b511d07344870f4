"""The manual's runnable examples, links and names. docs/case.md has its own test."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import idiovox

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    return re.findall(r"(?:^|/)idiovox (.*examples/.*)$", "".join(blocks(page, "sh")), re.MULTILINE)


@pytest.fixture
def clone(examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_on_the_examples_run(page, cli, clone):
    for line in commands(page):
        status, _, err = cli(*shlex.split(line, comments=True))
        assert status == 0, err


def test_the_python_example_runs(clone, capsys):
    exec(blocks(ROOT / "docs" / "api.md", "python")[0], {})
    assert "same speaker" in capsys.readouterr().out
    assert Path("case.html").stat().st_size > 10_000


def test_every_public_name_is_in_the_manual():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in idiovox.__all__ if not re.search(rf"\b{name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
