import hashlib
import json
import os
from dataclasses import replace

import numpy as np
import pytest

import idiovox
from idiovox import InputError
from idiovox.engine import file
from idiovox.io.packing import pack, plain_value


@pytest.fixture(scope="module")
def small(system):
    """The default system's figures, without its bulk."""
    pairings = {
        name: replace(own, models={"traits": {"mean": np.float32([1 / 3])}})
        for name, own in system.pairings.items()
    }
    networks = replace(system.networks, labeller=b"l", traits=b"t", projection=np.ones(1))
    return replace(system, networks=networks, pairings=pairings)


def edited(system, change):
    stored = plain_value(plain_value(file.system_bytes(system))["fields"]["content"])
    change(stored, stored["pairings"]["wide"]["fusion"])
    return file.enveloped(pack(stored))


def test_the_hash_is_the_file_s_and_a_changed_copy_has_its_own(small, tmp_path):
    idiovox.save_system(small, path := tmp_path / "own.idiovox")
    loaded, digest = idiovox.load_system(path), hashlib.sha256(path.read_bytes()).hexdigest()
    assert loaded.sha256 == small.sha256 == digest
    assert (loaded.name, small.name) == (f"own.idiovox ({digest[:12]})", f"unsaved ({digest[:12]})")
    assert replace(loaded, population="others").sha256 != digest
    assert file.system_bytes(loaded) == path.read_bytes()
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0


def test_every_figure_comes_back_and_models_are_kept_in_16_bits(small):
    loaded = file.system_from_bytes(file.system_bytes(small), "a")
    for name, own in small.pairings.items():
        assert pack(replace(loaded.pairings[name], models={})) == pack(replace(own, models={}))
        mean = loaded.pairings[name].models["traits"]["mean"]
        assert (mean.dtype, mean[0]) == (np.float32, np.float16(1 / 3))
    assert pack(replace(loaded, pairings={})) == pack(replace(small, pairings={}))


def test_a_fusion_is_read_by_its_names_and_not_by_their_order(small):
    def turn_round(stored, fusion):
        for key in ("cues", "conditions"):
            fusion[key] = dict(reversed(fusion[key].items()))

    before = small.pairings["wide"].fusion
    after = file.system_from_bytes(edited(small, turn_round), "a").pairings["wide"].fusion
    scores, given = np.arange(len(small.cues))[None], np.arange(len(before.conditions))[None] / 10
    assert after.conditions == before.conditions[::-1]
    assert after.log10_lrs(scores, given[:, ::-1]) == pytest.approx(before.log10_lrs(scores, given))


@pytest.mark.parametrize(
    "change",
    [
        lambda stored, fusion: fusion["conditions"].update(weather={"shift": 1.0, "shrinkage": 0.0}),
        lambda stored, fusion: fusion["cues"]["traits"]["parts"].reverse(),
        lambda stored, fusion: fusion.update(slope=2.0),
        lambda stored, fusion: fusion.pop("bias"),
        lambda stored, fusion: stored.update(cues=["smell"]),
    ],
)
def test_a_file_that_means_something_else_is_refused(small, change):
    with pytest.raises(InputError, match=r"own\.idiovox is not a system file"):
        file.system_from_bytes(edited(small, change), "own.idiovox")


def test_inspect_describes_a_system(small, cli, tmp_path):
    idiovox.save_system(replace(small, speakers=(30, 20)), path := tmp_path / "no suffix")
    found, wide = json.loads(cli("inspect", path, "--json")[1]), small.pairings["wide"]
    assert found["system_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (found["format"], found["format_1_sha256"]) == (file.VERSION, None)
    assert (found["population_speakers"], found["calibration_speakers"]) == (30, 20)
    assert (found["population"], found["channels"]) == (small.population, list(small.channels))
    assert [cue["cue"] for cue in found["cues"] if cue["weighted"]] == list(small.cues)
    assert found["pairings"]["wide"] == {
        "bounds": list(wide.bounds),
        "conditions": list(wide.fusion.conditions),
        **vars(wide.performance),
    }


def test_the_call_comes_before_the_environment_and_that_before_the_default(
    small, system, tmp_path, monkeypatch
):
    idiovox.save_system(small, tmp_path / "own")
    monkeypatch.setenv("IDIOVOX_SYSTEM", str(tmp_path / "own"))
    assert idiovox.load_system().sha256 == small.sha256
    assert idiovox.load_system("default") is idiovox.load_system(system) is system
    monkeypatch.setenv("IDIOVOX_SYSTEM", str(tmp_path / "gone"))
    with pytest.raises(InputError, match=r"gone: there is no such system file.*unset IDIOVOX_SYSTEM"):
        idiovox.load_system()
    monkeypatch.setattr(file, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        idiovox.load_system(tmp_path / "own")


def test_only_a_system_file_is_saved_over(small, tmp_path):
    (path := tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError):
        idiovox.save_system(small, path)
    assert path.read_text() == "mine"
    idiovox.save_system(small, path, force=True)
    idiovox.save_system(replace(small, population="others"), path)
    assert idiovox.load_system(path).population == "others"
