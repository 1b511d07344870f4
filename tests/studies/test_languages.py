import json
from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest
from scipy import signal
from sklearn.metrics import roc_auc_score
from study_corpora import voice

from idiovox.dsp.ltas import LINES_HZ
from idiovox.errors import InputError
from idiovox.recording import Entry, Recording
from idiovox.runs.parallel import Run
from idiovox.stats.roc import eer
from idiovox.studies import conditions
from idiovox.studies.languages import study_languages, study_spectra


def design(speakers, languages, readings):
    """Spectra where the speaker shows above 2,500 Hz and the language below 1,000 Hz."""
    rng = np.random.default_rng(0)
    who, tongue, _ = np.indices((speakers, languages, readings)).reshape(3, -1)
    spectra = rng.normal(size=(len(who), 400)) * rng.uniform(1, 2, (len(who), 1)) - LINES_HZ / 150
    spectra += rng.normal(size=(speakers, 400))[who] * (LINES_HZ > 2500)
    spectra += rng.normal(size=(languages, 400))[tongue] * (LINES_HZ <= 1000)
    return spectra, [f"s{n}" for n in who], [("fr", "nl", "en")[n] for n in tongue]


def entries(*rows, rate_hz=16_000):
    rng = np.random.default_rng(0)
    return [
        Entry(
            Recording(voice(speaker, rng), rate_hz),
            str(speaker),
            language=language,
            columns={"style": language},
        )
        for speaker, language in rows
    ]


BILINGUAL = [(speaker, language) for speaker in range(3) for language in ("fr", "fr", "nl")]


@pytest.fixture(scope="module")
def papers_design():
    return study_spectra(*design(10, 2, 10))


def test_the_papers_design_gives_its_pair_counts(papers_design):
    counts = {(*c.languages, c.index): (c.intra.n, c.inter.n) for c in papers_design.conditions}
    expected = {("fr", "fr"): (450, 4500), ("nl", "nl"): (450, 4500), ("fr", "nl"): (1000, 9000)}
    assert counts == {(*languages, index): n for languages, n in expected.items() for index in ("sddd", "r")}


def test_bands_find_the_speaker_and_the_language(papers_design):
    for band in papers_design.bands:
        assert (band.speaker_db2 > 1.15 * band.repeat_db2) == (band.low_hz >= 2500)
        assert (band.language_db2 > 1.15 * band.repeat_db2) == (band.high_hz <= 1000)
    across = papers_design.conditions[4].intra
    mean_square = across.mean**2 + across.sd**2 * (across.n - 1) / across.n
    assert sum(band.language_db2 for band in papers_design.bands) == pytest.approx(mean_square)


def test_ranking_relative_power_lead_and_intervals(papers_design):
    area = {(*c.languages, c.index): c.auc for c in papers_design.conditions}
    assert [c.auc for c in papers_design.ranking] == sorted(area.values(), reverse=True)
    power = papers_design.relative_powers[0]
    assert power.ratio == 2 * area["fr", "nl", "sddd"] / (area["fr", "fr", "sddd"] + area["nl", "nl", "sddd"])
    assert papers_design.sddd_leads[0].auc_difference == area["fr", "fr", "sddd"] - area["fr", "fr", "r"]
    for c in papers_design.conditions:
        assert c.auc_interval[0] < c.auc < c.auc_interval[1]
        assert c.eer_interval[0] < c.eer < c.eer_interval[1]
        assert c.auc_polynomial == pytest.approx(c.auc, abs=0.01)


def test_a_real_lead_is_significant():
    spectra, speakers, languages = design(8, 1, 4)
    depths = np.random.default_rng(1).uniform(0.3, 3, 8).repeat(4)[:, None]  # which R cannot see
    (lead,) = study_spectra(spectra * depths, speakers, languages).sddd_leads
    assert lead.p < 0.05
    assert 0 < lead.interval[0] < lead.auc_difference < lead.interval[1]


def test_a_sample_of_pairs_gives_a_wider_interval_in_the_same_place(monkeypatch):
    whole = study_spectra(*design(10, 1, 12)).conditions[0]
    monkeypatch.setattr(conditions, "_BOOTSTRAP_PAIRS", 400)
    sampled = study_spectra(*design(10, 1, 12)).conditions[0]
    assert sampled.auc == whole.auc
    assert np.mean(sampled.auc_interval) == pytest.approx(np.mean(whole.auc_interval), abs=0.01)
    assert np.ptp(whole.auc_interval) < np.ptp(sampled.auc_interval)


def test_the_whole_study_agrees_with_a_slow_version():
    corpus = entries(*BILINGUAL, (1, "nl"), (3, "nl"), (0, "en"), (3, "fr"))
    spectra = [10 * np.log10(signal.welch(e.recording.source, nperseg=1280)[1][1:401]) for e in corpus]
    formulas = {
        "sddd": lambda a, b: np.std(a - b),
        "r": lambda a, b: np.corrcoef(a, b)[0, 1],
        "euclidean": lambda a, b: np.sqrt(np.mean((a - b) ** 2)),
    }
    study = study_languages(corpus)
    assert ["/".join(c.languages) for c in study.classical] == ["fr/fr", "nl/nl", "fr/nl", "fr/en", "nl/en"]
    for c in study.conditions + study.classical:
        pairs = {True: [], False: []}
        for (a, x), (b, y) in combinations(zip(corpus, spectra, strict=True), 2):
            if {a.language, b.language} == set(c.languages):
                pairs[a.speaker == b.speaker].append(formulas[c.index](x, y))
        for found, values in ((c.intra, pairs[True]), (c.inter, pairs[False])):
            sd = np.std(values, ddof=1) if len(values) > 1 else None
            expected = (len(values), np.mean(values), sd, min(values), max(values))
            assert astuple(found) == pytest.approx(expected, abs=0.01)
        same, different = (np.array(pairs[kind]) * (1 if c.index == "r" else -1) for kind in (True, False))
        assert c.auc == pytest.approx(
            roc_auc_score([1] * len(same) + [0] * len(different), [*same, *different])
        )
        assert c.eer == pytest.approx(eer(same, different))
    assert any("en/en" in caution for caution in study.cautions)
    assert json.loads(json.dumps(study.to_dict(), allow_nan=False))["conditions"][0]["auc_interval"] is None


def test_any_column_serves_in_any_case_and_blanks_are_left_out():
    clean = study_languages(entries(*BILINGUAL))
    messy = study_languages(entries(*BILINGUAL[:-1], (2, " NL"), (1, "")), by="Style")
    assert messy.conditions == clean.conditions
    assert "no style" in messy.cautions[0]


def test_the_band_is_the_chosen_one_or_what_every_recording_holds():
    assert study_languages(entries(*BILINGUAL), band_hz=(300, 3400)).band_hz == (300, 3400)
    study = study_languages(entries(*BILINGUAL) + entries((0, "nl"), rate_hz=8000))
    assert study.band_hz == (12.5, 3600)
    assert "8000 Hz" in study.cautions[0]


def test_telephone_speech_in_a_wideband_file_is_named():
    noise, swell = np.random.default_rng(1).normal(0, 0.1, 48_000), np.sin(np.arange(48_000) / 1000) ** 2
    syllables = signal.lfilter([1, 0.9], 1, noise) * swell + np.diff(noise, append=0) * np.roll(swell, 700)
    phoned = signal.sosfilt(signal.ellip(12, 0.1, 90, 3400, fs=16_000, output="sos"), syllables)
    for samples, band_hz, expected in (
        (phoned, None, True),
        (phoned, (300, 3400), False),
        (syllables, None, False),
    ):
        corpus = [*entries(*BILINGUAL), Entry(Recording(samples, 16_000), "0", language="nl")]
        assert ("telephone" in study_languages(corpus, band_hz=band_hz).cautions[0]) == expected


def test_a_cache_never_mixes_two_kinds_of_spectrum(tmp_path):
    time_s = np.arange(8000) / 16_000
    corpus = [
        Entry(Recording(0.1 * signal.sawtooth(2 * np.pi * f0_hz * time_s), 16_000), speaker)
        for speaker, f0_hz in (("a", 110), ("a", 123), ("b", 210))
    ]
    for corrected in (False, True, False):
        cached = study_languages(corpus, pitch_corrected=corrected, run=Run(jobs=1, cache=tmp_path))
        assert cached == study_languages(corpus, pitch_corrected=corrected)
    assert len(list(tmp_path.iterdir())) == 6


def test_silent_and_doubled_recordings_are_named():
    silent = Entry(Recording(np.zeros(8000), 16_000), "0", language="fr")
    study = study_languages([*entries(*BILINGUAL), silent, *entries((0, "fr"))])
    assert len(study.spectra.names) == 10
    assert study.cautions[0].startswith("Left out: array")
    assert "twice" in study.cautions[-1]


def test_one_language_gives_its_own_condition_and_says_what_is_lacking():
    study = study_languages(entries((0, None), (0, None), (1, None)))
    assert {c.languages for c in study.conditions} == {("all", "all")}
    assert "second language" in study.cautions[0]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([(0, "fr"), (0, "nl")], {}, "only one speaker"),
        ([(0, "fr"), (0, "fr"), (1, "nl"), (1, "nl")], {}, "more than one language"),
        ([(0, "fr"), (1, "fr")], {}, "two recordings"),
        (BILINGUAL, {"by": "mood"}, "no column 'mood'.*style"),
        (BILINGUAL, {"band_hz": (3400, 300)}, "lower edge first"),
        (BILINGUAL, {"band_hz": (6000, 7000)}, "below 5000"),
        (BILINGUAL, {"pitch_corrected": True, "band_hz": (0, np.nan)}, "band"),
    ],
)
def test_a_corpus_that_cannot_answer_says_what_it_lacks(rows, options, message):
    with pytest.raises(InputError, match=message):
        study_languages(entries(*rows), **options)
