import csv
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.tables.delimited import CHUNK_ROWS
from idiovox.io.tables.table import write_csv
from idiovox.io.tables.trials import Trials
from idiovox.io.text import read_text


def trials(folder, text):
    (folder / "trials").write_text(text, encoding="utf-8")
    return Trials(folder / "trials")


def test_rows_stay_as_typed_on_every_pass(tmp_path):
    found = trials(tmp_path, 'Case;Questioned;KNOWN;\n007;q.wav;d\\k.wav;\n\n"1;5";;d\\k.wav;\n')
    assert (found.header, found.known, found.questioned) == (("Case", "Questioned", "KNOWN"), 2, 1)
    assert list(found) == list(found) == [["007", "q.wav", "d\\k.wav"], ["1;5", "", "d\\k.wav"]]
    files = found.recordings()
    assert (files["d\\k.wav"], files["q.wav"]) == (tmp_path / "d" / "k.wav", tmp_path / "q.wav")
    assert isinstance(files[""], InputError)


def test_voxceleb(tmp_path):
    found = trials(tmp_path, "1 id1/a/1.wav id1/b/2.wav\n0 id1/a/1.wav id2/c/1.wav\n")
    assert found.header == ("target", "known", "questioned")
    assert list(found)[1] == ["0", "id1/a/1.wav", "id2/c/1.wav"]


def test_kaldi(tmp_path):
    text = "u1 u2 target\nu1 u3 nontarget\n"
    with pytest.raises(InputError, match=r"wav\.scp"):
        trials(tmp_path, text)
    (tmp_path / "wav.scp").write_text("u1 my audio/1.wav\nu2 sox 2.sph -t wav - |\n")
    files = trials(tmp_path, text).recordings()
    assert files["u1"] == tmp_path / "my audio" / "1.wav"
    assert "never run" in str(files["u2"])
    assert "not in the wav.scp" in str(files["u3"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("known,questioned\n", "no trials"),
        ("enrol\ttest\na.wav\tb.wav\n", "'known' and 'questioned'"),
        ("known,questioned\na,b,c\na,b\na,b,c\n", "line 2.*\n.*line 4"),
        ("1 a.wav b.wav\n0 a.wav\n", "line 2"),
    ],
)
def test_bad_lists(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        trials(tmp_path, text).recordings()


@given(
    st.lists(st.text(st.sampled_from('aé ,;\t"\n'), max_size=6), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([0, CHUNK_ROWS - 2]),
)
def test_reads_what_the_csv_module_writes(tmp_path_factory, notes, delimiter, n_before):
    path = tmp_path_factory.getbasetemp() / "t.csv"
    rows = [["a.wav", "", "b.wav"]] * n_before + [["a.wav", note.lstrip(" "), "b.wav"] for note in notes]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["known", "note", "questioned"], *rows])
    assert list(Trials(path)) == rows


def test_memory_does_not_grow_with_the_list(tmp_path):
    found = trials(tmp_path, "known,questioned\n" + "a.wav,b.wav\n" * 100_000)
    tracemalloc.start()
    assert sum(map(len, found.chunks())) == 100_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000  # the rows alone would take 19 MB


def test_an_accent_far_into_a_windows_file(tmp_path):
    row = "a" * 1000 + ".wav,b.wav\n"
    (tmp_path / "t.csv").write_bytes(f"known,questioned\n{row * 5000}é.wav,b.wav\n".encode("cp1252"))
    assert list(Trials(tmp_path / "t.csv"))[-1] == ["é.wav", "b.wav"]


@pytest.mark.parametrize(
    "text",
    [
        "é",
        "Zoé,Müller",
        "a",
        "où",
        "Taḥbult iγer a",
        "ʃ ɛ̃ ɑ̃ ɔ̃ ˈaː",
        "語,語",
        "Лума",
        "“œ” – 5 €",
        "à\nÉÈ\n",
        "👨‍🎨 № 9 ℃",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_texts(tmp_path, text, encoding):
    data = text.encode(encoding, "ignore")
    (tmp_path / "a.txt").write_bytes(data)
    assert read_text(tmp_path / "a.txt") == data.decode(encoding)


@pytest.mark.parametrize(
    ("cell", "written"),
    [(cell, "'" + cell) for cell in ("=1+1", "@A1", "+A1", "-1+A1", "-a.wav", " =1", "\tx", "-1\n=1")]
    + [(cell, cell) for cell in ("-1.5", "-1,5", "-2E-3", "+3", "-", "a=b", "")]
    + [(-1.5, "-1.5"), (None, "")],
)
def test_formulas_are_made_inert_and_numbers_are_not(tmp_path, cell, written):
    write_csv(tmp_path / "o.csv", ["=h", "é"], iter([[1, cell]]))
    with (tmp_path / "o.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [["'=h", "é"], ["1", written]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "o.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    for unwritable in (tmp_path, path / "below.csv"):
        with pytest.raises(InputError):
            write_csv(unwritable, ["a"], [])


@pytest.mark.parametrize("start", [b"", b"known,questioned\na.wav,b.wav\n"])
def test_a_line_without_end_is_refused(start, tmp_path):
    (path := tmp_path / "trials.csv").write_bytes(start + b"a" * 10_000_000)
    with pytest.raises(InputError, match="has a line of 10,000,000 characters"):
        Trials(path).recordings()
