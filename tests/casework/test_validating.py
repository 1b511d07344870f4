"""Validation under a case's conditions."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from case_files import write_case
from report_reading import report_text

import idiovox
from idiovox.casework import bench as bench_module
from idiovox.casework import validating
from idiovox.casework.bench import Bench
from idiovox.casework.conditions import Conditions, match
from idiovox.casework.matching import matched, typical
from idiovox.casework.model import Case, Exhibit, Population
from idiovox.casework.trying import tried
from idiovox.casework.validation import Trials
from idiovox.casework.working import work_case
from idiovox.report.case_report import case_report_parts
from idiovox.report.case_tables import case_heading, conclusion_table

ONE_CORE = idiovox.Run(jobs=1)
STUDIO = Conditions(20, 8000, 60, "flac", 200)
SESSIONS = {"allison": ("allison-en-1", "allison-en-2"), "june": ("june-fr-1", "june-fr-2")}


def write_corpus(voices, folder, speeds):
    """Voices made by playing two at several speeds, each in two sessions."""
    lines = ["path,speaker,session,sex"]
    for step, speed in enumerate(np.geomspace(0.72, 1.25, speeds)):
        for person, sessions in SESSIONS.items():
            for session in sessions:
                audio = soxr.resample(voices[session][step * 16000 :][:80000], 16000 * speed, 16000)
                soundfile.write(folder / f"{session}-{step}.wav", 0.8 * audio, 16000)
                lines.append(f"{session}-{step}.wav,{person}{step},{session},f")
    (folder / "people.csv").write_text("\n".join(lines))
    return folder / "people.csv"


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = write_case(tmp_path_factory.mktemp("case"))
    known = Exhibit("Interview", folder / "interview.wav", selection=((6, 12),))
    return Case(
        "A case", (known,), (Exhibit("Call", folder / "call.wav", channel=2, selection=((8, 12.5),)),)
    )


@pytest.mark.parametrize(
    ("exhibit", "corpus", "speech_s", "channel"),
    [
        (Conditions(7.6, 3400, 19, "gsm_ms", 13), STUDIO, 7, "noise:20,telephone,gsm"),
        (Conditions(300, 8000, 55, "pcm_s16le", 700), STUDIO, 60, "handset"),
        (Conditions(23, 7000, 11, "opus", 17), STUDIO, 23, "noise:10,handset,opus:16k"),
        (Conditions(5, 3500, 50, "amr_nb", 12), STUDIO, 5, "noise:40,telephone,g723"),
        (Conditions(5, 3400, 25, "pcm_alaw", 64), Conditions(60, 3400, 22, "pcm_alaw", 64), 5, ""),
        (Conditions(5, 8000, 17, "flac", 64), Conditions(60, 8000, 20, "flac", 64), 5, "noise:20,handset"),
    ],
)
def test_the_corpus_is_given_only_what_it_lacks(exhibit, corpus, speech_s, channel):
    found = match(exhibit, corpus)
    assert (found.speech_s, str(found.channel)) == (speech_s, channel)


def test_matched_recordings_measure_like_the_exhibit(examples):
    system = idiovox.load_system()
    entries = [idiovox.Entry(idiovox.Recording(path), path.stem) for path in sorted(examples.glob("*.flac"))]
    corpus, share = typical(entries, system)
    wanted = [match(Conditions(6, 3400, 15, "gsm", 13), corpus)]
    made = [idiovox.Entry(matched([entry], wanted, share)[0], entry.speaker) for entry in entries]
    reached, _ = typical(made, system)
    assert reached.narrow
    assert reached.speech_s == pytest.approx(6, abs=1)
    assert reached.snr_db == pytest.approx(15, abs=4)


def test_the_lr_comes_from_a_calibration_that_was_tested_on_unmet_speakers(
    case, voices, tmp_path, monkeypatch
):
    calibrations, tests = [], []

    def calibrate(entries, **options):
        calibrations.append(({entry.speaker for entry in entries}, idiovox.calibrate(entries, **options)))
        return calibrations[-1][1]

    def trying(sittings, sides, share, system, run):
        tests.append(({sitting[0].speaker for sitting in sittings}, system))
        return tried(sittings, sides, share, system, run)

    measured, measure = [], bench_module.measure_recording
    monkeypatch.setattr(
        bench_module, "measure_recording", lambda r, system: measured.append(r) or measure(r, system)
    )
    monkeypatch.setattr(validating, "calibrate", calibrate)
    monkeypatch.setattr(validating, "tried", trying)
    case = replace(case, population=Population(write_corpus(voices, tmp_path, 12), "made-up voices"))
    result = work_case(case, bench=(bench := Bench()), run=ONE_CORE)

    validation, fitted_on = result.validation, {system: speakers for speakers, system in calibrations}
    assert validation.folds == len(tests) > 1
    assert all(speakers.isdisjoint(fitted_on[system]) for speakers, system in tests)
    assert len(calibrations[-1][0]) == validation.speakers == 24
    assert len(measured) == len(case.exhibits)
    assert list(validation.pairings) == ["mixed"]
    lrs, same = 10**validation.overall.log10_lrs, validation.overall.same
    assert same.sum() == 2 * 24
    cllr = (np.log2(1 + 1 / lrs[same]).mean() + np.log2(1 + lrs[~same]).mean()) / 2
    assert validation.to_dict()["cllr"] == pytest.approx(cllr)
    low, high = 10 ** np.array(result.system.pairings["mixed"].bounds)
    assert lrs[~same].min() <= low < 1 < high <= lrs[same].max()

    idiovox.save_system(result.system, tmp_path / "case.idiovox")
    alone = idiovox.compare(
        *(exhibit.recording for exhibit in case.exhibits), system=tmp_path / "case.idiovox"
    )
    assert result.pairs[0].unbounded_log10_lr == pytest.approx(alone.unbounded_log10_lr, abs=1e-4)
    text = report_text(case_report_parts(result)[1])
    assert text.index(f"Cllr is {cllr:.2f}") < text.index("Tippett plot of 48") < text.index("made-up voices")

    count = len(calibrations)
    assert work_case(replace(case, title="Renamed"), bench=bench, run=ONE_CORE).pairs == result.pairs
    assert len(calibrations) == count


@pytest.fixture(scope="module")
def small(case, voices, tmp_path_factory):
    """A result whose population has four speakers, and the suspect with a copy of an exhibit."""
    corpus = write_corpus(voices, folder := tmp_path_factory.mktemp("small"), 2)
    shutil.copy(case.known[0].path, folder / "copy.wav")
    corpus.write_text(f"{corpus.read_text()}\ncopy.wav,suspect,1,f")
    return work_case(replace(case, population=Population(corpus)), run=ONE_CORE)


def test_a_small_population_tests_the_system_as_it_is_and_without_the_suspect(small):
    assert small.system is idiovox.load_system()
    assert (small.validation.folds, small.validation.speakers) == (0, 4)
    assert (small.validation.overall.same.sum(), len(small.validation.overall.same)) == (4 * 2, 8 * 8 - 8)
    assert any("too small" in caution for caution in small.cautions)
    assert any("an exhibit's file: suspect" in caution for caution in small.cautions)


@pytest.mark.parametrize(
    ("same", "different", "said"),
    [
        (
            [1.5, 0.2],
            [-1, -1, -2, 1],
            "reached by 1 of 2 same-speaker pairs and 1 of 4 different-speaker pairs",
        ),
        ([0.9, 0.2], [-1, -1, -2, -2], "Do not rely on the size of this LR"),
        ([1.5, -2], [-1, 1, 2, 1], "Do not rely on this LR: under these conditions"),
    ],
)
def test_a_conclusion_says_what_the_validation_makes_of_its_lr(small, same, different, said):
    trials = Trials.of(np.array([*same, *different]), np.array([*"abaaaa"]), np.array([*"abbbbb"]))
    finding = replace(small.pairs[0], log10_lr=1.0, unbounded_log10_lr=1.0)
    result = replace(
        small, validation=replace(small.validation, pairings={"mixed": trials}), conclusions=(finding,)
    )
    assert said in case_heading(result).splitlines()[1]
    assert ("does not bear it out" in conclusion_table(result).rows[0][2]) == said.startswith("Do not")
