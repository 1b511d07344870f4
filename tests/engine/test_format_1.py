"""A system of format 1 keeps its meaning. Every figure here was printed by the release that wrote the file."""

import json
from pathlib import Path

import numpy as np
import pytest
import soxr

import idiovox
from idiovox.engine import file
from idiovox.engine.conditions import conditions
from idiovox.engine.examining import examine
from idiovox.engine.scoring import by_pairing, cue_scores, log10_lrs, prepare

PATH = Path(__file__).parents[1] / "data" / "stored" / "gallery-1-system-1" / "voices.idiovox"
SHA256SUM = "288851511ac4a9f615753e62be383c07d2380f7741b1dde640f01a8439a4aea9"
IN_REPORTS = "a881fe8cb7104e0293e7cd5c283224748f3ddf1718b78144a6f6e496a6535957"
MIXED_SHIFTS = {
    "shortness": 0.6962,
    "unequal noise": -0.2933,
    "shared noise": -0.2496,
    "channel likeness": -0.1815,
    "novelty": -0.1794,
    "the less clear side": 1.0297,
    "the clearer side": 0.4912,
}
A, B, J = "allison-en-1", "allison-en-2", "june-fr-1"
PAIRS = [  # each side's (name, seconds, rate, noise); the unbounded log10 LR, the cues' scores, the conditions
    ((A, 8, 16000, 0), (B, 8, 16000, 0), 0.431, [14.57, 17.72], [0.21, 0, 0, 1.25, 1.81, 0, 0]),
    ((A, 8, 16000, 0), (J, 3, 16000, 0), -0.164, [6.95, 9.12], [0.58, 0, 0, 0.58, 1.87, 0.33, 0]),
    ((A, 8, 16000, 0), (B, 6, 8000, 0), 3.799, [9.96, 12.0], [0.31, 0, 0, 0.92, 3.55, 0, 0]),
    ((A, 7, 16000, 0.2), (B, 6, 8000, 0), 1.541, [4.05, 9.74], [0.37, 2.01, 0, 0.49, 0, 0.3, 0]),
    ((A, 5, 8000, 0.1), (J, 6, 8000, 0.2), 0.972, [2.85, 7.13], [0.43, 0.61, 1.1, 1.1, 1.13, 0.91, 0]),
]


@pytest.fixture(scope="module")
def old():
    return idiovox.load_system(PATH)


def test_inspect_shows_the_file_s_hash_and_the_one_that_reports_gave(cli):
    found = json.loads(cli("inspect", PATH, "--json")[1])
    assert (found["format"], found["system_sha256"], found["format_1_sha256"]) == (1, SHA256SUM, IN_REPORTS)
    shown = "".join(cli("inspect", PATH)[1].split())
    assert SHA256SUM in shown and IN_REPORTS in shown


def test_each_shift_gets_the_name_that_its_place_stood_for(old):
    fusion = old.pairings["mixed"].fusion
    assert dict(zip(fusion.conditions, fusion.shifts, strict=True)) == pytest.approx(MIXED_SHIFTS, abs=1e-4)


@pytest.mark.parametrize(("known", "questioned", "lr", "scores", "given"), PAIRS)
def test_it_gives_what_it_gave_without_the_default_system(
    known, questioned, lr, scores, given, old, voices, monkeypatch
):
    def records(name, seconds, rate_hz, noise):
        clean = voices[name][: seconds * 16000]
        noisy = clean + noise * clean.std() * np.random.default_rng(seconds).normal(size=len(clean))
        return prepare(examine((soxr.resample(noisy, 16000, rate_hz), rate_hz), old).profile(), old)[None]

    monkeypatch.setattr(file, "_default", None)
    pair = (records(*known), np.zeros(1, int), records(*questioned), np.zeros(1, int))
    ((pairing, _, sides),) = by_pairing(*pair, old)
    # Another processor rounds the labeller's sums differently, which moves a few phone boundaries.
    assert log10_lrs(*pair, old).unbounded[0] == pytest.approx(lr, abs=0.2)
    models = {cue: pairing.models[cue] for cue in old.cues}
    assert cue_scores(*sides, models)[0] == pytest.approx(scores, abs=0.4)
    assert conditions(*sides, [*MIXED_SHIFTS], pairing.longest_s)[0] == pytest.approx(given, abs=0.15)


def test_saved_in_the_format_of_today_it_gives_the_same_lr(old, voices, tmp_path):
    idiovox.save_system(old, tmp_path / "again.idiovox")
    again, pair = (
        idiovox.load_system(tmp_path / "again.idiovox"),
        [(voices[x][:64000], 16000) for x in (A, J)],
    )
    assert (again.file.version, again.file.reported_sha256) == (file.VERSION, None)
    assert len({idiovox.compare(*pair, system=one).unbounded_log10_lr for one in (old, again)}) == 1
