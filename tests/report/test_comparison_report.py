"""What a single pair's result shows: totals, bounds, names, times and tokens."""

import base64
import io
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import page_driver
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from report_reading import report_text

import idiovox
from idiovox import Recording
from idiovox.cues.segments import PhoneFigure
from idiovox.engine.explaining import Contribution
from idiovox.engine.resampling import Term
from idiovox.io.times import clock, parse_seconds
from idiovox.phones.inventory import UNIT_CLASS
from idiovox.report.comparison_tables import comparison_heading, comparison_tables
from idiovox.report.html import report_parts
from idiovox.report.sound_tables import phone_figure_table

PHONES = ("a", "s", "t", "n", "l", "j")


@pytest.fixture(scope="module")
def case(examples):
    return idiovox.compare(examples / "allison-en-1.flac", examples / "allison-en-2.flac")


def with_terms(case, values, *, offset=0.0, prosody=0.0):
    """One phone of each class, each with an interval of ± 0.3."""
    phones = [Term(ipa, x, x - 0.3, x + 0.3, 5, 5) for ipa, x in zip(PHONES, values, strict=False) if x]
    halves = [Contribution(cue, t.part, t.log10_lr / 2) for t in phones for cue in ("phones", "traits")]
    total = sum(values) + offset + prosody
    return replace(
        case,
        log10_lr=float(np.clip(total, -2, 2)),
        unbounded_log10_lr=total,
        offset=offset,
        contributions=(*halves, *[Contribution("prosody", "F0 level", prosody)] * bool(prosody)),
        class_terms=tuple(replace(term, part=UNIT_CLASS[term.part]) for term in phones),
        phone_terms=tuple(sorted(phones, key=lambda term: -term.log10_lr)),
        system=replace(case.system, cues=("phones", "traits", "prosody")) if prosody else case.system,
    )


terms = st.integers(-1500, 1500).map(lambda x: x / 1000)


@given(st.lists(terms, min_size=6, max_size=6), terms, terms)
def test_every_printed_column_adds_up_to_its_sum(case, values, offset, prosody):
    changed = with_terms(case, values, offset=offset, prosody=prosody)
    classes, phones, cues, _ = comparison_tables(changed)
    for table in (classes, phones, cues):
        names, shown = [row[0] for row in table.rows], [float(row[1]) for row in table.rows]
        assert sum(shown[: names.index("Sum")]) == pytest.approx(shown[names.index("Sum")], abs=1e-9)
        assert shown[-1] == pytest.approx(changed.log10_lr, abs=0.0051)
    for row, term in zip(classes.rows, changed.class_terms, strict=False):
        assert float(row[1]) == pytest.approx(term.log10_lr, abs=0.0101)
    named = {f"/{ipa}/" for ipa, value in zip(PHONES, values, strict=True) if abs(value) > 0.3}
    assert {row[0] for row in phones.rows if row[0].startswith("/")} == named


@pytest.mark.parametrize(
    ("values", "headline", "words", "order"),
    [
        ((0.5, 3, -0.4), "at least 100", "at least 100 times", ["/s/", "/a/", "/t/"]),
        ((0.5, -3, -0.4), "at most 1/100", "at least 100 times", ["/s/", "/t/", "/a/"]),
        ((0.5, -1, -0.5001), "1/10", "about 10 times", ["/s/", "/t/", "/a/"]),
    ],
)
def test_the_headline_and_the_order_follow_the_result(case, values, headline, words, order):
    changed = with_terms(case, values)
    assert f"Likelihood ratio {headline} (" in comparison_heading(changed)
    assert words in changed.sentence
    assert [row[0] for row in comparison_tables(changed)[1].rows[:3]] == order


def test_the_report_leads_with_the_classes_and_explains_the_cues(case):
    text = report_text(report_parts(with_terms(case, (0.5, 3, -0.4)))[1])
    assert "Likelihood ratio (LR)at least 100" in text
    assert text.index("Vowels") < text.index("/s/") < text.index("Learnt traitsA small neural network")


def test_a_result_without_any_term_still_has_a_report(case):
    assert "neither proposition" in report_parts(with_terms(case, ()))[1]


@pytest.mark.parametrize(
    ("percentiles", "cells"),
    [
        ((97, 90), ("97 | 90", "both unusually high")),
        ((3, 10), ("3 | 10", "both unusually low")),
        ((97, 89), ("97 | 89", "")),
        ((5, 95), ("5 | 95", "apart")),
        ((97, None), ("97 | –", "")),
        ((None, None), ()),
    ],
)
def test_a_figure_says_whether_the_sides_are_alike_and_unusual(case, percentiles, cells):
    figure = PhoneFigure("s", "spectral centre", "Hz", 6100.2, 5900, *percentiles)
    table = phone_figure_table(replace(with_terms(case, (0, 3)), phone_figures=(figure,)))
    assert table.rows == (("/s/", "Spectral centre, Hz", "6,100", "5,900", *cells),)
    assert len(table.header) == len(table.rows[0])
    assert ("holds no percentiles" in table.note) == (not cells)


@given(st.integers(2900, 3100), st.sampled_from([-1e-4, 1e-4]))
def test_a_printed_interval_excludes_0_just_if_its_sound_speaks(case, size, step):
    _, _, interval, _, speaks = comparison_tables(with_terms(case, (size * step,)))[0].rows[0]
    low, high = map(float, interval.split(" to "))
    assert speaks == ("for" if low > 0 else "against" if high < 0 else "unsettled")


@given(st.integers(0, 10**7))
def test_a_printed_time_can_be_typed_back(hundredths):
    assert re.fullmatch(
        r"(\d+:\d)?\d+:\d\d\.\d\d", shown := clock(hundredths / 100 - 1e-4 * bool(hundredths))
    )
    assert parse_seconds(shown) == pytest.approx(hundredths / 100)


def test_files_of_one_name_are_told_apart(examples, tmp_path):
    paths = [tmp_path / folder / "call.flac" for folder in "abc"]
    for path, take in zip(paths, "122", strict=True):
        path.parent.mkdir()
        shutil.copy(examples / f"allison-en-{take}.flac", path)
    samples = idiovox.read_samples(paths[2], 8000)
    soundfile.write(paths[2], samples, 8000)
    questioned = [Recording(paths[1], spans=((0, 9),)), Recording(paths[2], spans=((10, 20),))]
    found = idiovox.compare(paths[0], questioned, one_person=True)
    assert any(text.startswith("call.flac (questioned 2): It is narrowband") for text in found.cautions)
    assert [row[0] for row in comparison_tables(found)[-1].rows] == [
        f"{place}: call.flac" for place in ("Known", "Questioned 1", "Questioned 2")
    ]
    with pytest.raises(idiovox.SharedAudioError, match=r"call.flac \(known\) and .*call.flac \(questioned\)"):
        idiovox.compare(paths[1], paths[1])


def test_a_report_with_audio_is_private_and_plays_each_side_s_own_tokens(case, tmp_path):
    changed = with_terms(case, (0, 3))
    idiovox.write_report(changed, path := tmp_path / "report.html", audio=True)
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    cells = re.findall(r'<td>(\d[^<]*)<audio[^>]*base64,([^"]*)"', path.read_text(encoding="utf-8"))
    for (starts, audio), side in zip(cells, (case.known, case.questioned), strict=True):
        heard, first = soundfile.read(io.BytesIO(base64.b64decode(audio)))[0], side.tokens("s")[0][0]
        assert parse_seconds(starts.split(",")[0]) == pytest.approx(first.start)
        samples = idiovox.read_samples(side.recordings[0].recording, 16000)
        token = samples[round(16000 * first.start) : round(16000 * first.end)]
        assert np.corrcoef(token[100:-100], heard[100 : len(token) - 100])[0, 1] > 0.999


def test_a_report_replaces_only_an_earlier_one(case, tmp_path, monkeypatch):
    monkeypatch.setattr("idiovox.report.html.report_parts", lambda *_, **__: ("Speaker comparison", "new"))
    (path := tmp_path / "notes.html").write_text("my notes")
    with pytest.raises(idiovox.InputError, match="already exists"):
        idiovox.write_report(case, path)
    assert path.read_text() == "my notes"
    idiovox.write_report(case, path, force=True)
    idiovox.write_report(case, path)


_TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll('.grid')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent.trim().slice(0, 20))"""
# For each place in which the name stands: whether its first word is right of its second, and the extension of both.
_ORDERS = """([first, second]) => {
    const orders = [], walk = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walk.nextNode()) {
        const node = walk.currentNode, start = node.data.indexOf(first);
        if (start < 0) continue;
        const [a, b, c] = [first, second, 'flac'].map(word => {
            const range = new Range(), at = node.data.indexOf(word, start);
            range.setStart(node, at); range.setEnd(node, at + 1);
            return range.getBoundingClientRect().x;
        });
        orders.push(b < a && a < c);
    }
    return orders;
}"""


@pytest.mark.skipif(not page_driver.CHROMIUM, reason="needs Chromium")
def test_long_and_right_to_left_names_fit_and_keep_one_order_in_a_browser(examples, voices, tmp_path):
    words = ["שיחה", "ראשונה"]
    long = shutil.copy(examples / "allison-en-1.flac", tmp_path / f"{'x' * 164}.flac")
    soundfile.write(hebrew := tmp_path / f"{' '.join(words)}.flac", voices["allison-en-2"][::2], 8000)
    idiovox.write_report(idiovox.compare(long, hebrew), tmp_path / "report.html")
    with page_driver.chromium() as browser:
        page = browser.new_page(viewport={"width": 700, "height": 900})
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate(_TOO_WIDE) == []
        assert page.evaluate(_ORDERS, words) == [True] * 5
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 657, "height": 900})  # A4 within its margins
        assert page.evaluate(_TOO_WIDE) == []
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator(".sentence").bounding_box()["width"] > 270


@pytest.mark.skipif(not page_driver.CHROMIUM, reason="needs Chromium")
def test_a_bounded_result_against_reads_rightly_in_a_browser(case, tmp_path):
    idiovox.write_report(with_terms(case, (0.5, -3, -0.4, 0.1), offset=-0.25), tmp_path / "report.html")
    with page_driver.chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator(".ratio b").inner_text() == "at most 1/100"
        assert "at least 100 times" in page.locator(".sentence").inner_text()
        rows = page.get_by_role("table", name="by phone").locator("tbody tr").all_inner_texts()
        assert [row.split("\t")[:2] for row in rows] == [
            ["/s/", "-3.00"],
            ["/t/", "-0.40"],
            ["/a/", "+0.50"],
            ["All other phones", "+0.10"],
            ["Offset for the conditions", "-0.25"],
            ["Sum", "-3.05"],
            ["Held at the bound", "-2.00"],
        ]
        assert page.get_by_text("A small neural network was trained").is_visible()
        assert re.findall(r"\d s\b", page.locator("body").inner_text()) == []
