import json
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr
from audio_files import FORMS, TELEPHONE_FORMS
from hypothesis import given, settings
from hypothesis import strategies as st

import idiovox
from idiovox import InputError, Recording
from idiovox.dsp.landmarks import share_audio
from idiovox.engine import verbal
from idiovox.intervals import Interval, Tier

RATE = 16000
PAIRS = [("allison-en-1", "allison-en-2"), ("allison-en-1", "june-fr-1")]


def close(lr):
    return pytest.approx(lr, abs=0.3 + 0.1 * abs(lr))


@pytest.fixture(scope="module")
def lr(voices):
    def unbounded(*sides):
        sides = [(voices[side], RATE) if isinstance(side, str) else side for side in sides]
        return idiovox.compare(*sides).unbounded_log10_lr

    return unbounded


@pytest.fixture(scope="module")
def clean(lr):
    return {pair: lr(*pair) for pair in PAIRS}


def test_one_speaker_is_supported_more_than_two(clean):
    same, different = clean.values()
    assert same > max(2, different + 2) and different < 0.48


def test_the_json_adds_up_and_stays_within_the_bounds(cli, examples):
    status, out, _ = cli("compare", examples / "allison-en-1.flac", examples / "allison-en-2.flac", "--json")
    found = json.loads(out)
    assert status == 0
    assert found["offset"] + sum(c["log10_lr"] for c in found["contributions"]) == pytest.approx(
        found["unbounded_log10_lr"]
    )
    assert found["log10_lr"] == np.clip(found["unbounded_log10_lr"], *found["bounds"])
    assert {c["part"] for c in found["contributions"] if c["cue"] == "phones"} >= {"n", "s", "i"}
    assert found["ltas"]["band_hz"] == [12.5, 5000]


def test_the_terminal_names_the_scale_and_the_population(cli, examples):
    _, out, _ = cli("compare", examples / "june-fr-1.flac", examples / "june-fr-2.flac")
    for words in (
        "support for the same speaker",
        "ENFSI",
        "Population:",
        "SDDD",
        "Fricatives",
        "System: default",
    ):
        assert words in out
    assert "probab" not in out


@pytest.mark.parametrize("pair", PAIRS)
def test_a_repeat_and_a_swap_change_nothing(pair, lr, clean):
    assert lr(*pair) == clean[pair]
    assert lr(*pair[::-1]) == pytest.approx(clean[pair], abs=1e-6)


@settings(max_examples=5)
@given(gain_db=st.floats(-50, 10))
def test_gain_changes_nothing(gain_db, lr, clean, voices):
    known, questioned = PAIRS[1]
    assert lr(known, (voices[questioned] * 10 ** (gain_db / 20), RATE)) == pytest.approx(
        clean[PAIRS[1]], abs=0.01
    )


@pytest.mark.parametrize("form", [name for name in FORMS if name not in TELEPHONE_FORMS])
def test_the_form_of_the_file_hardly_matters(form, lr, clean, voices, tmp_path):
    for known, questioned in PAIRS:
        path = FORMS[form](tmp_path, 0.5 * voices[questioned], RATE)
        assert lr(known, path) == close(clean[known, questioned])


def test_telephone_speech_gives_one_lr_at_any_rate_and_shares_its_band(lr, voices):
    line = soxr.resample(
        idiovox.simulate(voices["allison-en-2"], RATE, "telephone", np.random.default_rng(0)), RATE, 8000
    )
    found = idiovox.compare((voices["allison-en-1"], RATE), (line, 8000))
    assert (found.pairing, found.ltas.band_hz[0]) == ("mixed", 300)
    assert found.ltas.band_hz[1] <= 3400
    assert lr("allison-en-1", (soxr.resample(line, 8000, 44100), 44100)) == close(found.unbounded_log10_lr)


@pytest.mark.parametrize("form", ["gsm in wav", "amr"])
def test_mobile_codecs_keep_the_speaker(form, lr, voices, tmp_path):
    assert lr("allison-en-1", FORMS[form](tmp_path, voices["allison-en-2"], RATE)) > 1


def test_several_recordings_of_a_side_count_like_one(lr, clean, voices):
    halves = [(half, RATE) for half in np.array_split(voices["allison-en-2"], 2)]
    assert lr("allison-en-1", halves) == close(clean[PAIRS[0]])


def bad_audio():
    time_s, rng = np.arange(10 * RATE) / RATE, np.random.default_rng(0)
    noise = rng.normal(0, 0.1, len(time_s))
    return {
        "silence": 0 * time_s,
        "white noise": noise,
        "brown noise": np.cumsum(noise) / 200,
        "pulsed noise": noise * np.sin(4 * np.pi * time_s) ** 2,
        "tone": 0.5 * np.sin(2 * np.pi * 440 * time_s),
        "beeps": 0.5 * np.sin(2 * np.pi * 1000 * time_s) * (time_s % 0.5 < 0.25),
        "buzz": 0.5 * (time_s * 120 % 1 - 0.5),
        "sweep": 0.5 * np.sin(2 * np.pi * (100 + 150 * time_s) * time_s),
        "one sample": time_s[:1] + 0.1,
    }


@pytest.mark.parametrize("kind", [*bad_audio(), "missing", "empty", "text", "one second"])
def test_bad_input_gives_its_name_and_no_lr(kind, cli, examples, voices, tmp_path):
    path, sounds = tmp_path / "bad.wav", bad_audio() | {"one second": voices["june-fr-1"][:RATE]}
    if kind in sounds:
        soundfile.write(path, sounds[kind], RATE)
    elif kind != "missing":
        path.write_text("no audio" * 100 * (kind == "text"))
    status, out, err = cli("compare", examples / "allison-en-1.flac", path)
    assert (status, out) == (2, "")
    assert "bad.wav" in err


@pytest.mark.parametrize("kind", bad_audio())
def test_inspect_describes_what_cannot_be_compared(kind, cli, tmp_path):
    soundfile.write(tmp_path / "a.wav", bad_audio()[kind], RATE)
    status, out, _ = cli("inspect", tmp_path / "a.wav", "--json")
    assert status == 0
    assert "no likelihood ratio" in " ".join(json.loads(out)["cautions"])


@pytest.mark.parametrize("channel", ["handset", "mp3:32k", "telephone"])
def test_audio_on_both_sides_gives_no_lr(channel, lr, voices):
    copy = idiovox.simulate(voices["allison-en-1"][50_077:200_000], RATE, channel, np.random.default_rng(0))
    with pytest.raises(InputError, match="same audio"):
        lr("allison-en-1", (copy, RATE))
    assert "same audio" in idiovox.score([((voices["allison-en-1"], RATE), (copy, RATE))])[0].error


def test_two_voices_are_refused_until_one_s_turns_are_chosen(cli, examples, voices, tmp_path):
    man = soxr.resample(voices["june-fr-1"], RATE * 0.75, RATE)
    path, turns = tmp_path / "interview.wav", tmp_path / "turns.TextGrid"
    soundfile.write(
        path,
        np.r_[voices["allison-en-2"][: 10 * RATE], man[: 9 * RATE], voices["allison-en-2"][10 * RATE :]],
        RATE,
    )
    known = examples / "allison-en-1.flac"
    status, _, err = cli("compare", known, path)
    assert status == 2
    assert "more than one voice" in err
    assert "--questioned-turns" in err
    cli("inspect", path, "--write-turns", turns)
    assert np.ravel(idiovox.read_turns(turns, "voice 2")) == pytest.approx([10, 19], abs=1)
    status, out, _ = cli(
        "compare", known, path, "--questioned-turns", turns, "--questioned-speaker", "voice 1", "--json"
    )
    assert json.loads(out)["log10_lr"] > 2
    assert cli("compare", known, path, "--one-voice")[0] == 0


def test_times_refer_to_the_original_file(examples):
    found = idiovox.inspect(Recording(examples / "june-fr-1.flac", spans=((3, 6), (10, 14))))
    assert all(3 <= p.start < p.end <= 6 or 10 <= p.start < p.end <= 14 for p in found.phones)
    assert found.phones[-1].end > 13


def labelled(path, folder, relabel):
    found = idiovox.inspect(path)
    intervals = tuple(
        Interval(p.start, p.end, ipa) for p, ipa in zip(found.phones, relabel(found.phones), strict=True)
    )
    idiovox.write_textgrid(folder / "own.TextGrid", [Tier("phones", intervals)], found.duration_s)
    return Recording(path, labels=folder / "own.TextGrid")


def test_own_labels_drive_the_comparison(lr, clean, examples, tmp_path):
    own = labelled(examples / "allison-en-2.flac", tmp_path, lambda phones: [p.ipa for p in phones])
    assert clean[PAIRS[0]] != lr("allison-en-1", own) == close(clean[PAIRS[0]])


def test_another_file_s_labels_give_no_lr(lr, examples, tmp_path):
    wrong = labelled(examples / "allison-en-2.flac", tmp_path, lambda phones: [p.ipa for p in phones[::-1]])
    with pytest.raises(InputError, match="labels do not match"):
        lr("allison-en-1", wrong)


@pytest.mark.parametrize(
    ("log10_lr", "words"),
    [
        (0.2, "supports neither"),
        (0.5, "3.1 times more likely if it is from the same speaker"),
        (
            1.999,
            "99 times more likely if it is from the same speaker than if it is from different speakers: moderate",
        ),
        (-2, "moderately strong support for different speakers"),
        (3.5, "3,100 times"),
    ],
)
def test_the_sentence_never_claims_more_than_the_figure(log10_lr, words):
    assert words in verbal.sentence(log10_lr)


def test_help_imports_no_numerical_library():
    code = "import sys, idiovox.cli as c; c.build(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "scipy", "av", "onnxruntime", "matplotlib"} & set(loaded)


def test_every_public_name_loads():
    assert all(callable(getattr(idiovox, name)) for name in idiovox.__all__)


def test_a_comparison_leaves_nothing_in_the_user_s_folders(examples, tmp_path):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    home = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(tmp_path))
    command = [
        sys.executable,
        "-m",
        "idiovox",
        "compare",
        examples / "june-fr-1.flac",
        examples / "june-fr-2.flac",
    ]
    subprocess.run(command, env=kept | home, cwd=tmp_path, check=True, capture_output=True)
    assert list(tmp_path.rglob("*")) == []


def test_matches_within_one_steady_sound_are_not_shared_audio():
    shapes = np.arange(1, 41) << 24
    assert not share_audio(shapes + np.arange(40), shapes + np.arange(40) + 500)
    assert share_audio(shapes + 5 * np.arange(40), shapes + 5 * np.arange(40) + 500)


@pytest.mark.parametrize("start", [0, 29_900, 30_000, 700_000])
def test_shared_audio_is_found_anywhere_in_a_long_recording(start):
    marks = (np.arange(1, 41) << 24) + 5 * np.arange(40) + start
    assert share_audio(marks, marks + 500)
