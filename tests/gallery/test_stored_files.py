"""Files that earlier releases wrote keep opening, and keep their meaning."""

import json
import shutil
from pathlib import Path

import pytest

from idiovox import enroll, identify, list_speakers, load_system
from idiovox.engine import file
from idiovox.gallery import database, rebuilding

STORED = Path(__file__).parents[1] / "data" / "stored"


@pytest.fixture(params=sorted(path.parent.name for path in STORED.glob("*/expected.json")))
def stored(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "stored")


def test_the_formats_of_today_are_among_them():
    assert (STORED / f"gallery-{database.VERSION}-system-{file.VERSION}" / "expected.json").exists()


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_gallery_and_a_system_give_what_they_gave(stored, rebuilt, monkeypatch):
    expected = json.loads((stored / "expected.json").read_text(encoding="utf-8"))
    listed = [speaker.to_dict() for speaker in list_speakers(stored / "gallery.db")]
    assert json.loads(json.dumps(listed)) == expected["speakers"]
    monkeypatch.setattr(file, "_default", None)  # so that a new default system can change nothing
    if rebuilt:
        monkeypatch.setattr(rebuilding, "version", lambda name: "later")
    system = load_system(stored / "voices.idiovox")
    found = identify(stored / "gallery.db", stored / "f2-50-2.flac", system=system)
    assert system.population == "synthetic voices"
    # Another processor rounds the labeller's sums differently, which moves a few phone boundaries.
    assert {one.speaker: one.unbounded_log10_lr for one in found.ranking} == pytest.approx(
        expected["unbounded_log10_lrs"], abs=0.3
    )


def test_a_gallery_works_with_the_default_system_of_today(stored, examples):
    assert enroll(stored / "gallery.db", examples / "june-fr-1.flac", speaker="June").speakers == 3
    found = identify(stored / "gallery.db", stored / "f2-50-2.flac")
    assert (found.searched, found.ranking[0].speaker) == (3, "Zoé")
