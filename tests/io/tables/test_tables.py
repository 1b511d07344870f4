import csv
import math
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
    assert (files["d\\k.wav"][0].path, files["q.wav"][0].path) == (
        tmp_path / "d" / "k.wav",
        tmp_path / "q.wav",
    )
    assert isinstance(files[""], InputError)


def test_voxceleb(tmp_path):
    found = trials(tmp_path, "1 id1/a/1.wav id1/b/2.wav\n0 id1/a/1.wav id2/c/1.wav\n")
    assert found.header == ("target", "known", "questioned")
    assert list(found)[1] == ["0", "id1/a/1.wav", "id2/c/1.wav"]


def selected(found):
    """For each row and side, the (file, spans, channel) of its recordings."""
    sides = found.recordings()
    rows = zip(*found.keys(list(found)), strict=True)
    return [[[(one.name, one.spans, one.channel) for one in sides[key]] for key in row] for row in rows]


@pytest.mark.parametrize(("name", "speakers"), [("spk2utt", "A r1 r1-a\n"), ("utt2spk", "r1 A\nr1-a A\n")])
def test_kaldi_segments_and_speakers(tmp_path, name, speakers):
    (tmp_path / "wav.scp").write_text("r1 1.wav\nr2 2.wav\n")
    (tmp_path / "segments").write_text("r1 r1 6 -1\nr1-a r1 0 5.5 1\n")
    (tmp_path / name).write_text(speakers)
    late, early, whole = ("1.wav", ((6, math.inf),), None), ("1.wav", ((0, 5.5),), 2), ("2.wav", (), None)
    found = trials(tmp_path, "r1 r2 nontarget\nA r2 target\n")
    assert selected(found) == [[[late], [whole]], [[late, early], [whole]]]


def test_voices_and_sre_keys(tmp_path):
    (tmp_path / "wav.scp").write_text("m1 1.wav\ns1 2.sph\n")
    found = trials(tmp_path, "m1 dev/3.wav imp\nm1 s1 tgt\n")
    assert selected(found)[0] == [[("1.wav", (), None)], [("3.wav", (), None)]]
    found = trials(
        tmp_path, "modelid\tsegmentid\tside\ttargettype\nm1\ts1\ta\ttarget\nm1\ts1\tb\tnontarget\n"
    )
    assert found.header == ("known", "questioned", "side", "target")
    assert [row[1] for row in selected(found)] == [[("2.sph", (), 1)], [("2.sph", (), 2)]]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Иванов", "cp1251"),
        ("Ян", "cp1251"),
        ("Иванов", "koi8_r"),
        ("Νίκος", "cp1253"),
        ("Dvořák", "cp1250"),
        ("Michał", "cp1250"),
        ("Yılmaz", "cp1254"),
        ("דוד", "cp1255"),
        ("محمد", "cp1256"),
        ("张伟", "gbk"),
        ("김민수", "cp949"),
        ("田中", "cp932"),
        ("Kovačić", "cp1250"),
        ("Győző", "cp1250"),
        ("René", "mac_roman"),
        ("Müller", "mac_roman"),
        ("François", "cp850"),
    ],
)
def test_another_code_page_is_not_taken_for_western(tmp_path, name, encoding):
    (tmp_path / "t.csv").write_bytes(f"known,questioned,who\na.wav,b.wav,{name}\n".encode(encoding))
    with pytest.raises(InputError, match="UTF-8"):
        list(Trials(tmp_path / "t.csv"))


def test_western_text_is_not_taken_for_another_code_page(tmp_path):
    who = "créée çà « l’été » “São João” Simões päättää Søren Ægir Straße ¿Qué? ¡Olé! 1ª 20°C £5 É Œuvre A–B…"
    (tmp_path / "t.csv").write_bytes(f"known,questioned,who\na.wav,b.wav,{who}\n".encode("cp1252"))
    assert list(Trials(tmp_path / "t.csv")) == [["a.wav", "b.wav", who]]


def test_kaldi(tmp_path):
    text = "u1 u2 target\nu1 u3 nontarget\n"
    with pytest.raises(InputError, match=r"wav\.scp"):
        trials(tmp_path, text)
    (tmp_path / "wav.scp").write_text("u1 my audio/1.wav\nu2 sox 2.sph -t wav - |\n")
    files = trials(tmp_path, text).recordings()
    assert files["u1"][0].path == tmp_path / "my audio" / "1.wav"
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
        "Conceição, Jääskeläinen, Søren Åberg, Straße, Muñoz, créée, Çà et là, «été», ¿Qué? 1º 20°",
        "Taḥbult iγer a",
        "ʃ ɛ̃ ɑ̃ ɔ̃ ˈaː",
        "語,語",
        "Лума",
        "“œ” – 5 €",
        "à\nÉ\nÈ",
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
