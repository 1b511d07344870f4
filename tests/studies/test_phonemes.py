import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from single_tokens import spectral_distance, token_spectra
from study_corpora import write_corpus

from idiovox.dsp.token_spectra import channels
from idiovox.errors import InputError
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.inventory import phone_class
from idiovox.runs.parallel import Run
from idiovox.studies.comp import comp_recipe
from idiovox.studies.phonemes import study_phonemes
from idiovox.studies.tokens import collect_tokens

ROWS = [
    ("ann", "fr", "masimasi.mama"),
    ("bob", "fr", "masimasimisa"),
    ("ann", "fr", "samisamisasi"),
    ("cyd", "fr", "masi.masi.sisi"),
    ("bob", "fr", "mamamasi"),
]
ONE = {"spectra": ["lpc14"], "scales": ["mel24"]}


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("phonemes"), ROWS)


@pytest.fixture(scope="module")
def study(manifest):
    return study_phonemes(manifest)


def slow_trials(folder, context, matching):
    """(phone, own distance, rivals' distances) of each test, one token at a time."""
    references, tests = defaultdict(dict), []
    for row, (speaker, _, phones) in enumerate(ROWS):
        samples, _ = soundfile.read(folder / f"{row}.wav")
        for n, (past, phone, following) in enumerate(
            zip("." + phones, phones, phones[1:] + ".", strict=False)
        ):
            if phone != ".":
                key = {"triplet": (phone, past, following), "past": (phone, past), "next": (phone, following)}
                key = key.get(context, (phone,))
                spectrum = token_spectra(samples, [(n + 0.5) * 0.06], **ONE)["lpc14", "mel24"][0]
                if references[speaker].setdefault(key, spectrum) is not spectrum:
                    tests.append((speaker, key, spectrum))
    for speaker, key, spectrum in tests:
        distances = {
            name: min(
                spectral_distance(
                    spectrum, reference, channels("mel24")[0], comp_recipe(phone_class(its[0]), "lpc14")
                )
                for its, reference in own.items()
                if matching == "blind" or its == key
            )
            for name, own in references.items()
            if key in own
        }
        if len(distances) > 1:
            yield key[0], distances.pop(speaker), list(distances.values())


@pytest.mark.parametrize("context", ["triplet", "past", "next", "none"])
@pytest.mark.parametrize("matching", ["explicit", "blind"])
def test_the_whole_study_agrees_with_a_slow_version(manifest, study, context, matching):
    trials = list(slow_trials(manifest.parent, context, matching))
    rows = study.select(spectrum="lpc14", context=context, matching=matching)
    assert set(rows) == {group for phone, _, _ in trials for group in ("total", phone, phone_class(phone))}
    for group, row in rows.items():
        tests = [
            (own, rivals) for phone, own, rivals in trials if group in ("total", phone, phone_class(phone))
        ]
        intra, inter = np.array([own for own, _ in tests]), np.concatenate([rivals for _, rivals in tests])
        assert (row.intra.n, row.inter.n) == (len(intra), len(inter))
        assert (row.intra.mean, row.inter.mean) == pytest.approx((intra.mean(), inter.mean()), abs=0.02)
        assert row.id_pct == pytest.approx(100 * np.mean([own < min(rivals) for own, rivals in tests]))
        assert row.chance_pct == pytest.approx(np.mean([100 / (1 + len(rivals)) for _, rivals in tests]))
        assert row.beaten_pct == pytest.approx(
            100 * np.mean([np.mean(own < np.array(r)) for own, r in tests])
        )
        if group == "total":
            gap, own_sd, other_sd = inter.mean() - intra.mean(), intra.std(ddof=1), inter.std(ddof=1)
            assert row.sigma_m == pytest.approx((other_sd / own_sd) ** 0.5 * gap, abs=0.02)
            assert row.n95 == pytest.approx(math.ceil(4 * ((own_sd + other_sd) / gap) ** 2), rel=0.05)


def test_f_ratio_is_that_of_the_level_adjusted_spectra(manifest, study):
    spectra = defaultdict(list)
    for row, (speaker, _, phones) in enumerate(ROWS):
        middles_s = [(n + 0.5) * 0.06 for n, phone in enumerate(phones) if phone == "s"]
        levels = token_spectra(soundfile.read(manifest.parent / f"{row}.wav")[0], middles_s)["lpc21", "mel24"]
        spectra[speaker] += list(levels - levels.mean(axis=1, keepdims=True))
    between = np.var([np.mean(own, axis=0) for own in spectra.values()], axis=0, ddof=1).sum()
    within = np.mean([np.var(own, axis=0, ddof=1).sum() for own in spectra.values()])
    assert study.select(context="none")["s"].f_ratio == pytest.approx(between / within, rel=0.01)


def test_every_mix_of_choices_has_rows_with_the_fixed_keys(study):
    found = study.to_dict()
    totals = [row for row in found["rows"] if row["group"] == "total"]
    assert len({(r["spectrum"], r["scale"], r["context"], r["matching"]) for r in totals}) == 3 * 2 * 4 * 2
    assert totals[0].keys() >= {"intra", "inter", "sigma_m", "f_ratio", "id_pct", "n95"}
    assert found["sources"] == {"labels": 5}


def test_the_curve_starts_at_one_tokens_rate_and_a_wider_margin_needs_more(manifest):
    study = study_phonemes(manifest, spectra="LPC8", scales="mel24", contexts="none", margin_pct=99.7)
    total, (accumulation,) = study.select()["total"], study.accumulations
    assert (accumulation.curve[0].runs, accumulation.curve[0].id_pct) == (total.intra.n, total.id_pct)
    assert accumulation.curve[3].id_pct >= total.id_pct
    assert total.n_margin > total.n95


def test_a_stretch_of_a_long_file_gives_the_same_tokens(tmp_path):
    entries = read_corpus(write_corpus(tmp_path, [(name, "fr", "." * 40 + "masa" * 3) for name in "ab"]))
    cut = [replace(e, recording=replace(e.recording, spans=((2.3, 3.12),))) for e in entries]
    samples, _ = soundfile.read(tmp_path / "0.wav")
    first, later = token_spectra(samples, [2.43, 2.67], **ONE)["lpc14", "mel24"]
    for corpus in (entries, cut):
        study = study_phonemes(corpus, **ONE, contexts="none", matchings="explicit", distance="level")
        found = study.outcomes[study.headline]
        assert found.intra[found.token == 4] == pytest.approx(np.std(first - later), abs=0.02)


def test_an_occlusive_is_measured_at_its_burst(tmp_path):
    manifest = write_corpus(tmp_path, [(name, "fr", "tata") for name in "ab"])
    tokens = collect_tokens(read_corpus(manifest), **ONE)
    expected = token_spectra(soundfile.read(tmp_path / "0.wav")[0], [0.06 - 0.016, 0.09], **ONE)
    assert np.allclose(tokens.levels_db["lpc14", "mel24"][:2], expected["lpc14", "mel24"], atol=0.05)


def test_tokens_in_digital_silence_are_left_out(tmp_path):
    manifest = write_corpus(tmp_path, [(name, "fr", "masa" * 3) for name in "ab"])
    samples, _ = soundfile.read(tmp_path / "0.wav")
    soundfile.write(tmp_path / "0.wav", samples * (np.arange(len(samples)) < 9600), 16_000)
    study = study_phonemes(manifest, **ONE)
    assert len(study.tokens) == 22
    assert "2 tokens" in study.cautions[0]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("a", "fr", "mama")], {}, "only one speaker"),
        ([("a", "fr", "masi"), ("b", "fr", "masi")], {}, "No speaker repeats"),
        (ROWS, {"spectra": ["mfcc"]}, "no spectrum 'mfcc'"),
        (ROWS, {"contexts": ["left"]}, "triplet, past"),
        (ROWS, {"distance": "cosine"}, "comp, "),
        (ROWS, {"margin_pct": 100}, "percentage"),
    ],
)
def test_a_corpus_that_cannot_answer_says_what_it_lacks(tmp_path, rows, options, message):
    with pytest.raises(InputError, match=message):
        study_phonemes(write_corpus(tmp_path, rows), **options)


def test_comp_beats_the_plain_distance_on_other_speakers(shared):
    entries = read_corpus(shared / "speech/timit-sample/manifest.csv")
    corpus = collect_tokens(entries, spectra=["lpc21"], scales=["mel24"], run=Run(jobs=1))
    choices = {"spectra": "lpc21", "scales": "mel24", "contexts": "past", "matchings": "explicit"}
    comp, plain = (
        study_phonemes(corpus, **choices, distance=name).select()["total"] for name in ("comp", "level")
    )
    assert comp.id_pct > plain.id_pct
    assert comp.n95 < plain.n95


def test_a_cache_keeps_the_tokens(manifest, study, tmp_path):
    for _ in range(2):
        assert study_phonemes(manifest, run=Run(jobs=1, cache=tmp_path)).to_dict() == study.to_dict()
        assert len([*tmp_path.iterdir()]) == len(ROWS)
