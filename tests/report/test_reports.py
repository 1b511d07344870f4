import base64
import dataclasses
import hashlib
import re

import matplotlib
import numpy as np
import pytest
from audio_files import RATE_HZ, speech
from hypothesis import given
from hypothesis import strategies as st
from report_reading import idiovox as run
from report_reading import report_text
from study_corpora import write_corpus

import idiovox
from idiovox.report.case_figures import plot_class_terms
from idiovox.report.html import report_parts
from idiovox.report.style import new_figure
from idiovox.report.tippett import draw_tippett
from idiovox.report.voice_figures import phone_spectra

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def case(examples):
    return idiovox.compare(examples / "allison-en-1.flac", examples / "allison-en-2.flac")


def drawn(plot, result):
    ax = new_figure().add_subplot()
    assert plot(result, ax=ax) is ax
    return ax


def written(result, folder):
    idiovox.write_report(result, folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def test_a_case_report_is_whole_small_and_self_contained(case, examples, tmp_path):
    before = repr(matplotlib.rcParams)
    page = written(case, tmp_path)
    text = report_text(page)
    digest = hashlib.sha256((examples / "allison-en-2.flac").read_bytes()).hexdigest()
    for part in (case.sentence, case.system.population, case.system.sha256, digest, *case.cautions):
        assert part in text
    assert text.index(case.sentence) < text.index("Proposition 1") < text.index("Recordings")
    assert f"SDDD is {case.ltas.sddd_db:.2f} dB" in text
    assert ("Long-term spectra description only" in text) == ("ltas" not in case.system.cues)
    assert len(page.encode()) < 2e6
    assert not re.search(r"<script|<link|<audio|href=|url\(|@import", page)
    sources = re.findall(r'src="([^,"]*),([^"]*)"', page)
    assert [kind for kind, _ in sources] == ["data:image/svg+xml;base64"] * 7
    assert not any(re.search(rb'href="(?!#)|<text', base64.b64decode(svg)) for _, svg in sources)
    assert repr(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("log10_lr", "words"),
    [
        (
            1,
            (
                "Moderate support for the same speaker",
                "high is reached by about 80% of the first and about 30%",
            ),
        ),
        (
            -1,
            (
                "Moderate support for different speakers",
                "low is reached by about 10% of the first and about 60%",
            ),
        ),
        (0.1, ("Support for neither proposition",)),
    ],
)
def test_the_wording_and_the_shares_follow_the_lr(case, log10_lr, words):
    pairing = dataclasses.replace(
        case.system.pairings[case.pairing],
        same_quantiles=np.repeat([-1.0, 0, 1, 2], [1, 1, 3, 5]),
        different_quantiles=np.repeat([-2.0, -1, 0, 1], [4, 2, 1, 3]),
    )
    system = dataclasses.replace(case.system, pairings={case.pairing: pairing})
    text = report_text(report_parts(dataclasses.replace(case, log10_lr=log10_lr, system=system))[1])
    assert all(part in text for part in words)


def test_the_bars_add_up_to_the_lr(case):
    bars, terms = drawn(idiovox.plot_sum, case).patches, len(case.by_cue) + 1
    assert [bar.get_width() for bar in bars[:terms]] == pytest.approx([*case.by_cue.values(), case.offset])
    assert bars[terms - 1].get_x() + bars[terms - 1].get_width() == pytest.approx(case.unbounded_log10_lr)
    assert bars[-1].get_width() == pytest.approx(case.log10_lr)
    ax = drawn(idiovox.plot_phone_terms, case)
    shown = [
        (x.get_text().split()[0], bar.get_width())
        for x, bar in zip(ax.get_yticklabels(), ax.patches, strict=True)
    ]
    assert shown == [*((f"/{x.part}/", x.log10_lr) for x in case.named_phones), ("All", case.remainder)]
    ax = drawn(plot_class_terms, case)
    assert [bar.get_width() for bar in ax.patches] == [*case.by_class.values()]
    ends = [tuple(line[:, 0]) for line in ax.collections[0].get_segments()]
    assert ends == [(term.low, term.high) for term in case.class_terms]


def test_each_curve_belongs_to_the_side_that_it_names(case):
    known, questioned = drawn(idiovox.plot_ltas, case).lines
    assert (known.get_label(), questioned.get_label()) == ("Known", "Questioned")
    assert np.array_equal(known.get_ydata(), case.ltas.known_db)
    assert np.std(known.get_ydata() - questioned.get_ydata()) == pytest.approx(case.ltas.sddd_db, abs=0.01)
    for line, side in zip(drawn(idiovox.plot_f0, case).lines, (case.known, case.questioned), strict=True):
        mean_hz = np.exp(np.average(np.log(line.get_xdata()), weights=line.get_ydata()))
        assert mean_hz == pytest.approx(np.exp(np.log(side.f0_hz).mean()), rel=0.005)
    ax, phone = drawn(idiovox.plot_phone_spectra, case), phone_spectra(case)[0]
    assert ax.texts[0].get_text() == f"/{phone.ipa}/"
    for line, levels_db in zip(ax.lines[1:], (phone.known_db, phone.questioned_db), strict=True):
        assert np.corrcoef(line.get_ydata()[: len(levels_db)], levels_db)[0, 1] == pytest.approx(1)
    f2_hz, f1_hz = drawn(idiovox.plot_vowels, case).lines[0].get_data()
    assert (f1_hz < f2_hz).all()


lrs = st.lists(st.integers(-4, 4), min_size=1, max_size=20).map(np.array)


@given(lrs, lrs)
def test_tippett_curves_count_the_pairs_on_the_misleading_side(same, different):
    ax = new_figure().add_subplot()
    draw_tippett(same, different, ax, mark=5)
    shares = [line.get_ydata()[np.searchsorted(line.get_xdata(), 0.01) - 1] for line in ax.lines[:2]]
    assert shares == pytest.approx([100 * np.mean(same < 0.01), 100 * np.mean(different > 0.01)])
    assert ax.get_xlim()[1] > 5


def test_the_shortest_arrays_get_a_report_but_no_command(tmp_path):
    case = idiovox.compare(*((speech(name, 2.6), RATE_HZ) for name in ("allison-en-1", "june-fr-2")))
    assert "no command repeats it" in report_text(written(case, tmp_path))


def test_spectra_are_drawn_only_of_phones_that_both_sides_have(case):
    assert [phone.ipa for phone in phone_spectra(case, ["s", "ɣ", "n"])] == ["s", "n"]
    ax = idiovox.plot_phone_spectra(case, phones=["ɣ"], ax=new_figure().add_subplot())
    assert ax.texts[0].get_text() == "There is no phone to show."


def test_a_caution_about_a_label_file_names_no_folder(case, tmp_path):
    (labels := tmp_path / "phones.lab").write_text("0 1 a")
    found = case.known.recordings[0]
    found = dataclasses.replace(found, recording=dataclasses.replace(found.recording, labels=labels))
    known = dataclasses.replace(case.known, recordings=(found,))
    text = report_text(written(dataclasses.replace(case, known=known, cautions=(f"In {labels}.",)), tmp_path))
    assert "In phones.lab." in text
    assert "--known-labels phones.lab" in text


@pytest.mark.parametrize("verb", ["languages", "phonemes"])
def test_a_studys_report_keeps_text_as_text_and_names_no_folder(verb, tmp_path, monkeypatch):
    (folder := tmp_path / "Private, client data").mkdir()
    manifest = write_corpus(
        folder, [(name, x, "masimasimama") for name in "abc" for x in ("fr", "fr", MARKUP)]
    )
    (folder / "0.wav").write_bytes(b"not audio")
    monkeypatch.chdir(tmp_path)
    for corpus in (manifest, manifest.relative_to(tmp_path)):
        status, printed = run("study", verb, corpus, "--jobs", 1, "--report", "new/study.html")
        assert status == 0, printed
        page = (tmp_path / "new/study.html").read_text(encoding="utf-8")
        assert "Left out: 0.wav: " in page
        assert not re.search("Private|client|<script", page)
    assert page.count("<img") == 4
    assert all(f"Table {number}." in page for number in (1, 2, 3))
    assert (f"fr/{MARKUP}" in report_text(page)) == (verb == "languages")
    assert run("study", verb, manifest, "--report", manifest)[0] == 2


def test_a_validation_has_a_report_and_shows_itself(examples, tmp_path):
    files = {MARKUP: "allison-en", "June": "june-fr"}
    corpus = [
        idiovox.Entry(idiovox.Recording(examples / f"{stem}-{take}.flac", spans=((0, 6),)), name, str(take))
        for name, stem in files.items()
        for take in (1, 2)
    ]
    validation = idiovox.validate(corpus, system="default", run=idiovox.Run(jobs=1))
    page = written(validation, tmp_path)
    assert page.count("<img") == 4
    assert validation.system.sha256 in page
    for shown in (page, validation._repr_html_()):
        assert "2 same-speaker and 4 different-speaker pairs" in shown
        assert MARKUP in report_text(shown)
        assert MARKUP not in shown


def test_a_search_an_alignment_and_a_system_show_themselves(examples, tmp_path):
    first, second = (idiovox.Recording(examples / f"june-fr-{n}.flac", spans=((0, 6),)) for n in (1, 2))
    assert "1 enrolled" in idiovox.enroll(tmp_path / "g.db", first, speaker=MARKUP)._repr_html_()
    shown = idiovox.identify(tmp_path / "g.db", second)._repr_html_()
    assert MARKUP in report_text(shown)
    assert MARKUP not in shown
    aligned, system = idiovox.align(first), idiovox.load_system()
    assert f"{len(aligned.phones)} phones" in aligned._repr_html_()
    assert system.sha256 in system._repr_html_()


def test_results_show_themselves_in_a_notebook(case, tmp_path):
    assert case.sentence in report_text(case._repr_html_())
    assert "<style" not in case._repr_html_()
    assert f"{case.known.recordings[0].speech_s:.1f}" in case.known.recordings[0]._repr_html_()
    manifest = write_corpus(tmp_path, [(name, MARKUP, "masima") for name in "aabb"])
    shown = idiovox.study_languages(manifest)._repr_html_()
    assert "Table 1." in shown
    assert shown.count('<img src="data:image/svg') == 4
    assert MARKUP not in shown
