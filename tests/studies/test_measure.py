import csv

import numpy as np
import parselmouth
import pytest
import soundfile
import soxr
from scipy import signal

import idiovox
from idiovox.intervals import Interval, Tier
from idiovox.studies.ceilings import CEILINGS_HZ, best_ceiling

ONE = idiovox.Run(jobs=1)
VOWELS_HZ = {
    "i": (300, 2200, 2900, 3600, 4500),
    "a": (720, 1250, 2500, 3500, 4500),
    "u": (330, 850, 2300, 3400, 4500),
}


def vowel(name, *, scale=1.0, f0_hz=100, rate_hz=16_000):
    """0.2 s of pulses through five resonances of 80 Hz."""
    sound = signal.lfilter(
        [1], [1, -0.98], np.diff(np.floor(np.arange(3201) * f0_hz / 16_000)) - f0_hz / 16_000
    )
    for formant_hz in (*VOWELS_HZ[name], 5500, 6500):
        pole = np.exp((-np.pi * 80 + 2j * np.pi * min(formant_hz * scale, 7900)) / 16_000)
        sound = signal.lfilter([1], np.poly([pole, pole.conj()]).real, sound)
    return soxr.resample(0.3 * sound / np.abs(sound).max(), 16_000, rate_hz)


def labelled(path, samples, labels, *, rate_hz=16_000, words=()):
    soundfile.write(path, samples, rate_hz, "FLOAT")
    tiers = [
        Tier(
            name,
            tuple(Interval(round(n * step_s, 3), round((n + 1) * step_s, 3), x) for n, x in enumerate(own)),
        )
        for name, own, step_s in (("words", words, 0.4), ("phones", labels, 0.2))
        if own
    ]
    idiovox.write_textgrid(path.with_suffix(".TextGrid"), tiers, len(samples) / rate_hz)
    return path


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("rate_hz", [16_000, 44_100])
def test_every_measurement_agrees_with_praat(voices, rate_hz):
    samples = soxr.resample(voices["june-fr-1"][: 8 * 16_000], 16_000, rate_hz)
    tokens = idiovox.measure(
        (samples, rate_hz), ceiling_hz=5500, points=3, fricative_band_hz=(0, 3e4), run=ONE
    ).tokens
    sound = parselmouth.Sound(samples.astype(float), rate_hz)
    pitch, intensity, formant = (
        sound.to_pitch(0.01, 60, 600),
        sound.to_intensity(),
        sound.to_formant_burg(0.005, 5, 5500),
    )
    for suffix, share in (("", 0.5), ("_25", 0.25)):
        times = tokens["start"] + share * tokens["duration_s"]
        praat = {
            "f0_hz": ([*map(pitch.get_value_at_time, times)], 0.01),
            "intensity_db": ([*map(intensity.get_value, times)], 0.002),
        }
        for n in (1, 2, 3):
            praat[f"f{n}_hz"] = [formant.get_value_at_time(n, time) for time in times], 0.01
            praat[f"b{n}_hz"] = [formant.get_bandwidth_at_time(n, time) for time in times], 0.15
        for name, (values, most) in praat.items():
            errors = np.abs(tokens[name + suffix] / values - 1)
            assert np.sum(errors > 0) > 30
            assert np.nanmedian(errors) < most, name
    noisy = tokens["class"] == "fricative"
    assert np.isnan(tokens["f1_hz"][noisy]).all()
    assert np.isnan(tokens["cog_hz"][~noisy]).all()
    middles, halves = (
        (tokens["start"] + tokens["duration_s"] / 2)[noisy],
        np.minimum(tokens["duration_s"][noisy], 0.04) / 2,
    )
    spectra = [
        sound.extract_part(t - h, t + h, parselmouth.WindowShape.HAMMING).to_spectrum()
        for t, h in zip(middles, halves, strict=True)
    ]
    moments = {"cog_hz": "centre_of_gravity", "spread_hz": "standard_deviation"}
    for name, most in {"cog_hz": 0.01, "spread_hz": 0.02, "skewness": 0.03, "kurtosis": 0.06}.items():
        values = [getattr(own, f"get_{moments.get(name, name)}")() for own in spectra]
        assert np.median(np.abs(tokens[name][noisy] / values - 1)) < most, name


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Two speakers whose formants differ by a known factor, with names that programs take for something else."""
    folder, names = tmp_path_factory.mktemp("vowels"), "iauiauiau"
    for file, scale, f0_hz in (("low.wav", 1.0, 100), ("high.wav", 1.2, 125)):
        samples = np.concatenate(
            [vowel(name, scale=scale + n / 400 - 0.01, f0_hz=f0_hz) for n, name in enumerate(names)]
        )
        labelled(folder / file, samples, names)
    (folder / "corpus.csv").write_text(
        "path,speaker,Class,style\nlow.wav,007,a,é\nhigh.wav,=1+1,b,<b>\n", encoding="utf-8"
    )
    return folder / "corpus.csv"


def test_known_vowels_and_their_speakers(corpus):
    found = idiovox.measure(corpus, normalise=True, run=ONE)
    tokens, speakers = found.tokens, found.speakers
    true_hz = np.array([VOWELS_HZ[ipa][:3] for ipa in tokens["ipa"]]) * np.repeat([1, 1.2], 9)[:, None]
    assert np.median(np.abs(np.column_stack([tokens[f"f{n}_hz"] for n in (1, 2, 3)]) / true_hz - 1)) < 0.03
    np.testing.assert_allclose(
        tokens["f2_lobanov"][:9],
        (tokens["f2_hz"][:9] - tokens["f2_hz"][:9].mean()) / tokens["f2_hz"][:9].std(ddof=1),
    )
    np.testing.assert_allclose(
        tokens["f2_nearey"], np.tile(np.log(true_hz[:9, 1]) - np.log(true_hz[:9, 1]).mean(), 2), atol=0.08
    )
    assert speakers["f0_median_hz"] == pytest.approx([100, 125], rel=0.01)
    assert speakers["ltf2_hz"] == pytest.approx(np.array([1, 1.2]) * 4300 / 3, rel=0.04)
    assert speakers["articulation_rate_per_s"] == pytest.approx([5, 5])
    assert (found.system, found.cautions) == (None, ())


def test_the_ceiling_follows_the_vowels_and_without_them_the_pitch():
    scatter = 0.03 + 0.02 * np.abs(np.arange(len(CEILINGS_HZ)) - 7)
    formants_hz = 1000 * np.exp(scatter[:, None, None] * np.random.default_rng(0).normal(size=(300, 3)))
    assert best_ceiling(formants_hz, np.array(list("iau" * 100)), 110) == 7
    assert [
        CEILINGS_HZ[best_ceiling(formants_hz[:, :3], np.array(list("iau")), f0)]
        for f0 in (110, 210, np.nan, 320)
    ] == [5000, 5500, 5500, 6500]


def test_the_files_keep_ipa_and_users_text(corpus, cli, tmp_path):
    command = (
        "measure",
        corpus,
        "-o",
        tmp_path / "t.csv",
        "--write-speakers",
        tmp_path / "s.csv",
        "--jobs",
        1,
    )
    status, out, _ = cli(*command, "--report", tmp_path / "r.html")
    rows = read(tmp_path / "t.csv")
    assert (status, len(rows)) == (0, 18)
    assert "from your labels (18)" in out
    assert (tmp_path / "t.csv").read_bytes().startswith("\ufefftoken,path,speaker,".encode())
    wanted = {
        "speaker": "007",
        "manifest_class": "a",
        "style": "é",
        "class": "vowel",
        "previous_ipa": "#",
        "next_ipa": "a",
        "source": "labels",
        "cog_hz": "",
    }
    assert rows[0].items() >= wanted.items()
    assert [(row["speaker"], row["style"]) for row in read(tmp_path / "s.csv")] == [
        ("007", "é"),
        ("'=1+1", "<b>"),
    ]
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<img") == 3
    assert cli(*command)[0] == 0
    with (tmp_path / "t.csv").open("a") as file:
        file.write("checked up to here\n")
    assert "already exists" in cli(*command)[2]


def test_no_token_is_dropped(tmp_path):
    labels = ["AA1", "IY0", "S", "QQ", "sil", *["AA1", "UW1", "IY2"] * 3]
    samples = np.concatenate([vowel("a"), np.zeros(6400), *(vowel("u") for _ in labels[3:])])
    audio = labelled(tmp_path / "anna.wav", samples, labels, words=["one", "two"])
    found = idiovox.measure(audio, run=ONE)
    tokens = found.tokens
    assert list(tokens["label"]) == [label for label in labels if label != "sil"]
    assert list(tokens["ipa"][:5]) == ["ɑ", "i", "s", "", "ɑ"]
    assert list(tokens["word"][:5]) == ["one", "one", "two", "two", ""]
    assert np.isnan([tokens[name][1:3] for name in ("f0_hz", "f1_hz", "intensity_db", "cog_hz")]).all()
    assert tokens["f1_hz"][3] == pytest.approx(330, rel=0.1)
    assert set(tokens["speaker"]) == {"anna"}
    assert "have no IPA: 'QQ'" in found.cautions[0]


@pytest.mark.parametrize("kept", [20_000_000, 1000])
def test_a_token_is_measured_alike_across_blocks_and_in_a_selection(tmp_path, monkeypatch, kept):
    monkeypatch.setattr("idiovox.studies.acoustics._KEPT_SAMPLES", kept)
    monkeypatch.setattr("idiovox.io.audio.reader.BLOCK_S", 0.5)
    names = "iau" * 4
    samples = np.concatenate(
        [vowel(name, f0_hz=100 + 25 * (n % 3), rate_hz=22_050) for n, name in enumerate(names)]
    )
    audio = labelled(tmp_path / "a.wav", samples, names, rate_hz=22_050)
    whole = idiovox.measure(audio, ceiling_hz=5000, run=ONE).tokens
    part = idiovox.measure(
        idiovox.Recording(audio, spans=((0.35, 0.8), (1.6, 2.0))), ceiling_hz=5000, run=ONE
    ).tokens
    assert list(part["start"]) == [0.2, 0.4, 0.6, 1.6, 1.8]
    for name in ("f0_hz", "f1_hz", "f2_hz", "intensity_db"):
        np.testing.assert_allclose(whole[name], np.tile(whole[name][:3], 4), rtol=0.003)
        np.testing.assert_allclose(part[name], [np.nan, *whole[name][[2, 3, 8, 9]]], rtol=0.003)


def test_the_ceiling_is_the_rows_or_lowered_to_a_telephones_band(voices, tmp_path):
    narrow = soxr.resample(voices["allison-en-1"][: 5 * 16_000], 16_000, 8000)
    entries = [
        idiovox.Entry(idiovox.Recording(narrow, 8000), "a"),
        idiovox.Entry(idiovox.Recording(soxr.resample(narrow, 8000, 16_000), 16_000), "b"),
        idiovox.Entry(
            idiovox.Recording(voices["june-fr-1"][: 3 * 16_000], 16_000), "c", columns={"ceiling_hz": "5120"}
        ),
        idiovox.Entry(idiovox.Recording(np.zeros(16_000), 16_000), "d"),
    ]
    found = idiovox.measure(entries, run=idiovox.Run(jobs=1, cache=tmp_path))
    assert all(3000 <= hz <= 4300 for hz in found.speakers["ceiling_hz"][:2])
    assert found.speakers["ceiling_hz"][2:].tolist() == [5120]
    assert set(found.tokens["system"]) == {idiovox.load_system().name}
    assert all(
        text in " ".join(found.cautions)
        for text in ("Left out", "band is narrow", "model-labelled", "Sample rates differ")
    )
    again = idiovox.measure(entries, run=idiovox.Run(jobs=1, cache=tmp_path))
    np.testing.assert_array_equal(again.tokens["f2_hz"], found.tokens["f2_hz"])


@pytest.mark.parametrize(
    "options", ["--points 50", "--ceiling 5.5", "--formants 2", "--fricative-band 900 1000", "-o t.xlsx"]
)
def test_a_bad_option_is_refused(corpus, cli, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    assert cli("measure", corpus, "-o", "t.csv", *options.split())[0] == 2
    assert not list(tmp_path.iterdir())
