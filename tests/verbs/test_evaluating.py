import json

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llreval.pav_rocch import PAV, ROCCH
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr
from sklearn.metrics import roc_curve

import idiovox
from idiovox.stats.bootstrap import bootstrap, interval
from idiovox.stats.performance import performance
from idiovox.stats.uncertainty import performance_intervals

RNG = np.random.default_rng(0)
NAMES = [f"id{speaker}/{take}.wav" for speaker in range(8) for take in range(3)]
ROWS = [
    (a, b, same := a[:3] == b[:3], round(RNG.normal(3 if same else -3, 2.5), 3), "fr" if a < "id4" else "en")
    for place, a in enumerate(NAMES)
    for b in NAMES[place + 1 :]
]
SAME, SCORES = np.array([row[2] for row in ROWS]), np.array([row[3] for row in ROWS])
FIGURES = ("eer_pct", "min_dcf", "cllr", "cllr_min")


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr("idiovox.stats.uncertainty.LEAST_DRAWS", 10)
    monkeypatch.setattr("idiovox.stats.uncertainty._TRIALS_DRAWN", 0)


def write(path, form, rows=ROWS, header=""):
    words = {True: "target", False: "nontarget"}
    lines = (
        form.format(a=a, b=b, n=int(t), word=words[t], s=s, comma=str(s).replace(".", ","), by=by)
        for a, b, t, s, by in rows
    )
    path.write_text("\n".join([header, *lines]).lstrip("\n") + "\n", encoding="utf-8")
    return path


def figures(found):
    return pytest.approx([getattr(found, name) for name in FIGURES])


@settings(max_examples=15)
@given(
    st.integers(0, 1000),
    st.sampled_from([0, 1, 4]),
    st.sampled_from([(0.01, 1, 1), (0.05, 10, 1), (0.9, 1, 2)]),
)
def test_figures_agree_with_llreval_and_scikit_learn(seed, digits, costs):
    rng, (prior, miss, false) = np.random.default_rng(seed), costs
    same = np.append(rng.random(300) < 0.3, [True, False])
    scores = rng.normal(np.where(same, 2, -2), 2).round(digits)
    found = idiovox.evaluate(scores, same, scale="ln", p_target=prior, cost_miss=miss, cost_false_alarm=false)
    hull, cllr, cllr_min = tarnon_2_eer_cllr_mincllr(scores[same], scores[~same])
    false_alarm, hit, _ = roc_curve(same, scores, drop_intermediate=False)
    effective = prior * miss / (prior * miss + (1 - prior) * false)
    error = ROCCH(PAV(scores, same.astype(int))).Bayes_error_rate(np.log(effective / (1 - effective)))
    eer = np.interp(0, false_alarm - (1 - hit), false_alarm)
    assert [100 * eer, error / min(effective, 1 - effective), cllr, cllr_min] == figures(found)
    assert found.to_dict()["eer_hull_pct"] == pytest.approx(100 * hull, abs=1e-3)


@pytest.mark.parametrize(("trials", "tolerance"), [(400, 1e-9), (20_000, 0.02)])
def test_intervals_are_those_of_a_plain_bootstrap_over_speakers(trials, tolerance):
    rng = np.random.default_rng(1)
    speakers = rng.integers(12, size=(2, trials))
    same = speakers[0] == speakers[1]
    lrs = rng.normal(np.where(same, 1 + speakers[0] / 10, -1), 1.5).round(3)
    found = performance_intervals(lrs, same, speakers)
    draws = bootstrap(
        lambda weights: [*vars(performance(lrs, same, weights)).values()][2:], *speakers, draws=10
    )
    for name, own in zip(found, draws.T, strict=False):
        assert found[name] == pytest.approx(interval(own), rel=tolerance), name


@pytest.mark.parametrize(
    ("header", "form", "key_header", "key_form"),
    [
        ("target,score", "{n},{s}", None, None),
        ("Results of 2024\n\nScore;Target", "{comma};{word}", None, None),
        ("", "{s} {word}", None, None),
        ("", "{a}\t{b}\t{s}\t{word}", None, None),
        ("enroll test score label", "{a} {b}  {s} {n}", None, None),
        ("", "{a} {b} {s}", "", "{a} {b} {word}"),
        ("", "{a}\t{b}\t{s}", "", "{a}\t{b}\t{word}"),
        ("", "{s} {a} {b}", "", "{n} {a} {b}"),
        ("known,questioned,score", "{b},{a},{s}", "", "{n} {a} {b}"),
        (
            "modelid\tsegmentid\tside\tLLR",
            "{a}\t{b}\ta\t{s}",
            "modelid\tsegmentid\tside\ttargettype\tlanguage",
            "{a}\t{b}\ta\t{word}\t{by}",
        ),
    ],
)
def test_every_form_gives_the_figures_of_the_arrays(tmp_path, header, form, key_header, key_form):
    key = key_form and write(tmp_path / "key", key_form, ROWS[::-1], key_header)
    found = idiovox.evaluate(write(tmp_path / "scores", form, header=header), key)
    assert figures(found) == figures(idiovox.evaluate(SCORES, SAME, scale="ln")).expected
    assert found.systems[0].drawn == ("speakers" if "{a}" in form else "trials")


def test_a_spreadsheet_of_log10_lrs_with_speakers(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ("known_speaker", "questioned_speaker", "log10_lr"),
        *((a[:3], b[:3], s) for a, b, _, s, _ in ROWS),
    ]:
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    found = idiovox.evaluate(tmp_path / "pairs.xlsx")
    assert found.cllr == pytest.approx(idiovox.cllr(SCORES[SAME], SCORES[~SAME]))
    assert found.cautions == ()
    with pytest.raises(idiovox.InputError, match="no header row with 'other'"):
        idiovox.evaluate(tmp_path / "pairs.xlsx", column="other")


def test_speakers_are_found_from_the_same_speaker_trials(tmp_path):
    found = idiovox.evaluate(write(tmp_path / "scores", "{a} {b} {s} {word}"))
    told = idiovox.evaluate(SCORES, SAME, scale="ln", speakers=[(a[:3], b[:3]) for a, b, *_ in ROWS])
    assert found.to_dict()["intervals"] == told.to_dict()["intervals"]
    blank = write(tmp_path / "blank.csv", "{a},,{s},{n}", header="known,questioned,score,target")
    assert idiovox.evaluate(blank).systems[0].drawn == "trials"


def test_scores_that_are_no_lrs_get_no_cllr():
    found = idiovox.evaluate({"cosine": np.tanh(SCORES / 9), "scaled": SCORES}, SAME).to_dict()
    assert found["cllr"] is found["same_misleading_pct"] is found["intervals"]["cllr"] is None
    assert found["cllr_min"] == pytest.approx(found["systems"][1]["cllr_min"])
    assert "worse than chance" in idiovox.evaluate(-SCORES, SAME).cautions[-1]


def test_nists_sides_are_trials_of_their_own(tmp_path):
    (tmp_path / "scores").write_text("modelid segmentid side llr\nm x b -1\nm x a 1")
    (tmp_path / "key").write_text("modelid segmentid side targettype\nm x a target\nm x b nontarget")
    assert idiovox.evaluate(tmp_path / "scores", tmp_path / "key").eer_pct == 0


def test_names_meet_in_either_unicode_form(tmp_path):
    (tmp_path / "scores").write_text("a \u00e9 1\na b 0", encoding="utf-8")
    (tmp_path / "key").write_text("a e\u0301 target\na b nontarget", encoding="utf-8")
    assert idiovox.evaluate(tmp_path / "scores", tmp_path / "key").systems[0].unscored == 0


def test_a_long_list_keeps_its_line_numbers(tmp_path):
    (tmp_path / "scores").write_text("# a b\n\n" + "1.5 target\n" * 5000 + "high nontarget\n")
    with pytest.raises(idiovox.InputError, match="line 5003: score is 'high'"):
        idiovox.evaluate(tmp_path / "scores")


def test_a_columns_name_gives_its_scale(tmp_path):
    file = write(tmp_path / "s.csv", "{n},{s},{s},{s},{s}", header="target,score,plda_llr,my_log10_lr,cosine")
    found = idiovox.evaluate(file, column=["score", "plda_llr", "my_log10_lr", "cosine"])
    assert [own.scale for own in found.systems] == ["ln", "ln", "log10", "none"]
    assert [text.split(":")[0] for text in found.cautions if "natural-log" in text] == ["s.csv score"]


def test_files_side_by_side_and_by_a_column_of_the_key(tmp_path, cli):
    key = write(tmp_path / "key.csv", "{a},{b},{n},{by}", ROWS[:-1], "known,questioned,target,Language")
    files = [
        write(tmp_path / "<b>.txt", "{a} {b} {s}"),
        write(tmp_path / "part.txt", "{a} {b} {s}", ROWS[3:]),
    ]
    command = ("evaluate", *files, "--key", key, "--by", "language")
    status, out, _ = cli(*command, "--json", "-o", tmp_path / "out", "--report", tmp_path / "report.html")
    found, french = json.loads(out), np.array([row[4] == "fr" for row in ROWS])
    assert status == 0
    assert [(own["system"], own["unscored"]) for own in found["systems"]] == [("<b>.txt", 0), ("part.txt", 3)]
    assert [found["groups"]["fr"][name] for name in FIGURES] == figures(
        idiovox.evaluate(SCORES[french], SAME[french], scale="ln")
    )
    assert all(
        text in " ".join(found["cautions"])
        for text in ("1 scores are of trials", "3 trials have no score", "do not compare")
    )
    assert json.loads((tmp_path / "out/evaluation.json").read_bytes()) == found
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 3
    assert "<b>.txt" not in page
    assert f"{found['min_dcf']:.3f}" in cli(*command)[1]
    assert "is one of the inputs" in cli(*command, "--report", key, "--force")[2]


@pytest.mark.parametrize(
    ("scores", "key", "message"),
    [
        ("target,score\n1,2\n0,high", None, "line 3: score is 'high'"),
        ("target,score\n1,inf\n0,1", None, "line 2: score is 'inf'"),
        ("target,score\n1,2\nmaybe,1", None, "line 3: target is 'maybe'"),
        ("target;score\n1;1,250\n0;0.5", None, "both points and commas"),
        ("target,score\n1,2\n0,", None, "no different-speaker trial"),
        ("target,score\n", None, "has no trials"),
        ("target,score,score\n1,2,3", None, "more than one column"),
        ("a b 1.5\na c 0.5", None, "give a key with --key"),
        ("a b 1.5\na c 0.5\na d", "a b target", "line 3: 2 fields"),
        ("a b 1.5\na c 0.5", "a b target\na c nontarget\na b nontarget", "line 3: contradicts line 1"),
        ("a b 1.5\na b 0.5", "a b target", "line 2: contradicts line 1"),
        ("a b 1.5", "1 a.wav b.wav", "They start with 'a b' and 'a.wav b.wav'"),
        ("score,x\n1.5,y", "a b target", "does not name each trial's recordings"),
        ("Some notes\non scores", None, "is no Kaldi or VoxCeleb list"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, cli, scores, key, message):
    (tmp_path / "scores").write_text(scores)
    (tmp_path / "key").write_text(key or "")
    status, _, err = cli("evaluate", tmp_path / "scores", *["--key", tmp_path / "key"] * bool(key))
    assert status == 2
    assert message in err


@pytest.mark.parametrize(
    "options",
    [{"key": None}, {"key": SAME[1:]}, {"key": 2 * SAME}, {"p_target": 1}, {"scale": "dB"}, {"by": ["a"]}],
)
def test_bad_arrays_are_refused(options):
    with pytest.raises(idiovox.InputError):
        idiovox.evaluate(SCORES, **{"key": SAME} | options)
