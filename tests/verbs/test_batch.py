import csv

import numpy as np
import pytest
import soundfile

import idiovox


@pytest.fixture
def files(examples, voices, tmp_path):
    line = idiovox.simulate(voices["june-fr-2"], 16000, "telephone", np.random.default_rng(0))
    soundfile.write(tmp_path / "call.wav", line, 16000)
    return [*sorted(examples.glob("*.flac"))[:4], tmp_path / "call.wav"]


def scored(cli, folder, rows, *options):
    with (folder / "trials.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("note", "known", "questioned"), *rows])
    assert cli("score", folder / "trials.csv", "-o", folder / "scores.csv", *options)[0] == 0
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_rows_equal_compare_whatever_the_other_rows_are(cli, files, tmp_path):
    pairs = [(a, b) for a in files for b in files if a != b]
    rows = scored(cli, tmp_path, [(f"00{n}", a, b) for n, (a, b) in enumerate(pairs)])
    assert [row["note"] for row in rows] == [f"00{n}" for n in range(len(pairs))]
    for row, pair in list(zip(rows, pairs, strict=True))[::3]:
        found = idiovox.compare(*pair)
        figures = [float(row[name]) for name in ("log10_lr", "sddd_db", "r")]
        assert row["cautions"] == " ".join(found.cautions)
        assert float(row["unbounded_log10_lr"]) == pytest.approx(found.unbounded_log10_lr, abs=1e-4)
        assert figures == pytest.approx([found.log10_lr, found.ltas.sddd_db, found.ltas.r], abs=1e-4)
        assert idiovox.score([pair])[0] == (*figures, None)


def test_a_bad_file_fills_only_its_own_rows(cli, files, tmp_path):
    rows = scored(
        cli, tmp_path, [("", files[0], "gone.wav"), ("", files[0], files[1]), ("", files[0], files[0])]
    )
    assert [bool(row["log10_lr"]) for row in rows] == [False, True, False]
    assert "gone.wav" in rows[0]["error"]
    assert not rows[1]["error"]
    assert "same audio" in rows[2]["error"]
    assert {row["scored_by"] for row in rows} == {idiovox.load_system().name}


def test_a_list_of_only_bad_files_is_still_written(cli, tmp_path):
    assert "a.wav" in scored(cli, tmp_path, [("", "a.wav", "b.wav")])[0]["error"]


def test_workers_and_the_cache_change_nothing(cli, files, tmp_path):
    rows = [("", files[0], other) for other in files[1:]]
    plain = scored(cli, tmp_path, rows)
    assert scored(cli, tmp_path, rows, "--jobs", 2, "--cache", tmp_path / "cache") == plain
    assert len(list((tmp_path / "cache").iterdir())) == len(files)
    assert scored(cli, tmp_path, rows, "--cache", tmp_path / "cache") == plain


def test_scoring_a_file_of_scores_replaces_them(cli, files, tmp_path):
    scored(cli, tmp_path, [("", *files[:2])])
    cli("score", tmp_path / "scores.csv", "-o", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "scores.csv").read_bytes()


def test_errors_repeat_paths_as_the_table_gives_them(cli, files, tmp_path):
    (tmp_path / "notes.wav").write_text("no sound")
    rows = scored(cli, tmp_path, [("", "sub/gone.wav", "notes.wav"), ("", "call.wav", "call.wav")])
    assert rows[0]["error"].startswith("sub/gone.wav: ")
    assert str(tmp_path) not in str(rows)


def test_a_kaldi_speaker_is_pooled_from_its_segments_as_compare_pools(cli, examples, tmp_path):
    known, questioned = examples / "allison-en-1.flac", examples / "allison-en-2.flac"
    (tmp_path / "wav.scp").write_text(f"k {known}\nq {questioned}\n")
    (tmp_path / "segments").write_text("k1 k 0 5\nk2 k 5 9\nq q 0 6\n")
    (tmp_path / "spk2utt").write_text("A k1 k2\n")
    (tmp_path / "trials").write_text("A q target\nk2 q target\n")
    assert cli("score", tmp_path / "trials", "-o", tmp_path / "scores.csv")[0] == 0
    parts = [idiovox.Recording(known, spans=(span,)) for span in ((0, 5), (5, 9))]
    other = idiovox.Recording(questioned, spans=((0, 6),))
    with (tmp_path / "scores.csv").open(encoding="utf-8") as file:
        found = [float(row["unbounded_log10_lr"]) for row in csv.DictReader(file)]
    expected = [idiovox.compare(side, other).unbounded_log10_lr for side in (parts, parts[1])]
    assert found == pytest.approx(expected, abs=1e-4)


def test_cautions_tell_two_files_of_one_name_apart(cli, voices, tmp_path):
    paths = [tmp_path / speaker / "1.wav" for speaker in ("allison-en-1", "june-fr-1")]
    for path, gain in zip(paths, (30, 1), strict=True):
        path.parent.mkdir()
        soundfile.write(path, np.clip(gain * voices[path.parent.name][:64000:2], -1, 1), 8000)
    (row,) = scored(cli, tmp_path, [("", *paths)])
    assert row["cautions"] == " ".join(idiovox.compare(*paths).cautions)
    assert "1.wav (known): " in row["cautions"] and "1.wav (questioned): It is narrowband" in row["cautions"]


def test_a_kaldi_speaker_who_is_two_people_gets_a_caution(cli, examples, voices, tmp_path):
    soundfile.write(tmp_path / "deep.wav", voices["june-fr-1"][:160000], 12000)
    (tmp_path / "wav.scp").write_text(
        f"a {examples / 'allison-en-1.flac'}\nb deep.wav\nq {examples / 'allison-en-2.flac'}\n"
    )
    (tmp_path / "utt2spk").write_text("a A\nb A\n")
    (tmp_path / "trials").write_text("A q target\n")
    assert cli("score", tmp_path / "trials", "-o", tmp_path / "scores.csv")[0] == 0
    assert "seem to be different speakers" in (tmp_path / "scores.csv").read_text(encoding="utf-8")
