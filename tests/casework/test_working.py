"""A case's results against `compare`, its checks, and its report."""

import io
import json
import shutil
from dataclasses import replace

import docx
import pytest
from case_files import write_case
from report_reading import report_text

import idiovox
from idiovox import InputError
from idiovox.casework import bench as bench_module
from idiovox.casework.bench import Bench
from idiovox.casework.model import Case, Exhibit
from idiovox.casework.saving import save_case
from idiovox.casework.seals import sealed
from idiovox.casework.working import work_case
from idiovox.report.case_report import case_report_parts
from idiovox.report.case_summary import summary_docx
from idiovox.report.case_wording import cautions
from idiovox.verbs import comparing

ONE_CORE = idiovox.Run(jobs=1)


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = write_case(tmp_path_factory.mktemp("case") / "Secret client")
    return Case(
        "R v <b>Smith</b>",
        (
            Exhibit("Morning", folder / "interview.wav", selection=((6, 17),)),
            Exhibit("Evening", folder / "interview.wav", selection=((23, 34),), notes="<script>\x07"),
        ),
        (
            Exhibit("Call", folder / "call.wav", channel=2, person="X"),
            Exhibit("Note", folder / "note-1.m4a", person="x"),
            Exhibit("<i>Other", folder / "call.wav", channel=1),
        ),
        reference="2041/17",
    )


@pytest.fixture(scope="module")
def work(case):
    bench = Bench()
    return lambda **changes: work_case(replace(case, **changes), bench=bench, run=ONE_CORE)


@pytest.fixture
def june(case):
    """The interviewer."""
    return Exhibit("June", case.known[0].path, selection=((0, 6), (17, 23)))


def test_each_result_equals_compare(case, work):
    result, recordings = work(), {exhibit.name: exhibit.recording for exhibit in case.exhibits}
    assert [(pair.known, pair.questioned) for pair in result.pairs] == [
        ((known.name,), (questioned.name,)) for known in case.known for questioned in case.questioned
    ]
    assert [(one.known, one.questioned) for one in result.pooled] == [
        (("Morning", "Evening"), ("Call", "Note")),
        (("Morning", "Evening"), ("<i>Other",)),
    ]
    for finding in (*result.pairs, *result.pooled):
        alone = idiovox.compare(
            *([recordings[n] for n in names] for names in (finding.known, finding.questioned))
        )
        for found in (finding, result.comparison(finding)):
            assert found.log10_lr == pytest.approx(alone.log10_lr, abs=1e-4)
            assert found.unbounded_log10_lr == pytest.approx(alone.unbounded_log10_lr, abs=1e-4)


def test_each_exhibit_is_measured_once_and_only_a_changed_one_again(case, monkeypatch):
    measured, measure, bench = [], bench_module.measure_recording, Bench()
    monkeypatch.setattr(
        bench_module, "measure_recording", lambda r, system: measured.append(r) or measure(r, system)
    )
    work_case(case, bench=bench, run=ONE_CORE)
    assert len(measured) == len(case.exhibits)
    known = (replace(case.known[0], name="Renamed"), replace(case.known[1], selection=((24, 30),)))
    result = work_case(replace(case, known=known), bench=bench, run=ONE_CORE)
    assert [recording.spans for recording in measured[len(case.exhibits) :]] == [((24, 30),)]
    assert result.sides["Renamed",].profile.prints[0].name == "Renamed"


def test_five_known_and_twenty_questioned_exhibits_are_each_heard_once(examples, monkeypatch):
    heard, examine = [], comparing.examine
    monkeypatch.setattr(comparing, "examine", lambda r, *x, **kw: heard.append(r) or examine(r, *x, **kw))
    known, questioned = (
        tuple(
            Exhibit(
                f"{name} {part}",
                examples / f"{name}.flac",
                selection=((3.5 * part, 3.5 * part + 3.5),),
                vouched=True,
            )
            for name in names
            for part in range(5)
        )
        for names in (["allison-en-1"], ["allison-en-2", "allison-es", "june-fr-1", "june-fr-2"])
    )
    result = work_case(Case("", known, questioned), run=ONE_CORE)
    assert (len(result.pairs), len(result.pooled), len(result.consistency)) == (100, 20, 10)
    assert len(heard) == 25
    text = report_text(case_report_parts(result)[1])
    assert "There are 20 separate results" in text
    assert text.count("All 5 exhibits") == 20
    twice = replace(result, cautions=("june-fr-1 0: It is odd.", "All is odd.", "june-fr-2 0: It is odd."))
    assert cautions(twice)[:2] == ["june-fr-1 0, june-fr-2 0: It is odd.", "All is odd."]


def test_a_case_shows_itself_in_a_notebook(work):
    shown = work()._repr_html_()
    assert "R v &lt;b&gt;Smith&lt;/b&gt;" in shown and "<caption>Results</caption>" in shown


def test_a_second_person_bars_pooling_until_both_are_vouched_for(case, work, june):
    result = work(known=(*case.known, june))
    assert {(one.first, one.second) for one in result.consistency if not one.agrees} == {
        ("Morning", "June"),
        ("Evening", "June"),
    }
    assert result.pooled == ()
    assert result.conclusions == result.pairs
    assert work(known=(*case.known, replace(june, vouched=True))).pooled == ()
    vouched = work(known=tuple(replace(exhibit, vouched=True) for exhibit in (*case.known, june)))
    assert vouched.pooled[0].known == ("Morning", "Evening", "June")
    assert "the examiner vouches" in vouched.cautions[0]
    assert vouched.comparison(vouched.pooled[0]).known.vouched
    apart = work(known=(*case.known, replace(june, person="her sister")))
    assert {finding.known for finding in apart.conclusions} == {("Morning", "Evening"), ("June",)}


def test_an_unusable_exhibit_is_named_and_the_rest_is_worked(case, work):
    both = replace(case.questioned[0], name="Both", channel=None)
    again = replace(case.known[0], name="Copy")
    result = work(questioned=(both, case.questioned[1], again))
    assert isinstance(result.refusals["Both"], idiovox.ChannelNeededError)
    errors = {(pair["known"], pair["questioned"]): pair["error"] for pair in result.to_dict()["pairs"]}
    assert errors["Morning", "Both"].startswith("Both: call.wav: channels")
    assert errors["Morning", "Copy"].startswith("Morning and Copy hold the same audio")
    assert errors["Morning", "Note"] is errors["Evening", "Copy"] is None
    assert [(one.questioned, one.log10_lr is None) for one in result.pooled] == [
        (("Note",), False),
        (("Copy",), True),
    ]
    text = report_text(case_report_parts(result)[1])
    assert "Morning and Copy hold the same audio" in text
    assert "Secret client" not in text
    with pytest.raises(idiovox.ChannelNeededError, match="Both"):
        work(questioned=(both,))


def test_a_moved_case_works_and_every_changed_or_missing_exhibit_is_named(case, work, cli, tmp_path):
    folder = case.known[0].path.parent
    save_case(sealed(case), folder / "case.toml")
    moved = shutil.copytree(folder, tmp_path / "court")
    status, printed, _ = cli("case", moved / "case.toml", "--json", "--jobs", 1)
    assert status == 0
    assert json.loads(printed)["pairs"] == work().to_dict()["pairs"]
    assert not any("SHA-256" in caution for caution in json.loads(printed)["cautions"])
    (moved / "note-1.m4a").unlink()
    with (moved / "call.wav").open("ab") as file:
        file.write(b"\0")
    for options in ((), ("--seal",)):
        status, _, message = cli("case", moved / "case.toml", *options)
        assert status == 2
        assert '"Call": it has changed' in message
        assert '"Note": its audio file is missing' in message
        assert "Morning" not in message


def test_another_system_than_the_sealed_one_gets_a_caution(work):
    assert any("sealed with another system" in text for text in work(system_sha256="0" * 64).cautions)
    assert not any(
        "another system" in text for text in work(system_sha256=idiovox.load_system().sha256).cautions
    )


def test_a_side_must_have_an_exhibit(work):
    with pytest.raises(InputError, match="no questioned exhibit"):
        work(questioned=())


def test_the_report_and_summary_lead_with_the_conclusion_and_keep_text_as_text(case, work):
    result = work()
    body = case_report_parts(result)[1]
    assert not any(markup in body for markup in ("<b>Smith", "<i>Other", "<script>", "Secret client"))
    document = docx.Document(io.BytesIO(summary_docx(result)))
    summary = " ".join(node.text for node in document.element.iter("{*}t"))
    for text in (report_text(body), summary):
        landmarks = (
            case.title,
            result.comparison(result.pooled[0]).sentence,
            "not validated under this case's conditions",
            "2041/17",
            "How the exhibits differ",
            result.digests["Note"]["audio"],
        )
        places = [text.index(landmark) for landmark in landmarks]
        assert places == sorted(places)
        assert all(f"{pair.log10_lr:+.2f}" in text for pair in result.pairs)


@pytest.mark.parametrize(
    ("name", "message"),
    [("case.toml", "one of the inputs"), ("mine.docx", "already exists"), ("report.pdf", "HTML or DOCX")],
)
def test_a_report_replaces_nothing_of_the_users(case, cli, tmp_path, name, message):
    save_case(case, tmp_path / "case.toml")
    (tmp_path / "mine.docx").write_text("my statement")
    status, _, printed = cli("case", tmp_path / "case.toml", "--report", tmp_path / name)
    assert status == 2
    assert message in printed
