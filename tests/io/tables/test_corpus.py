import csv
import datetime
import math
import shutil
from pathlib import Path

import openpyxl
import pytest

from idiovox.errors import InputError
from idiovox.io.tables.corpus import as_corpus, read_corpus
from idiovox.io.times import parse_seconds

CASES = Path(__file__).parents[2] / "data" / "labels"
CLEAN = (
    "path,speaker,start,end,text\na/x.wav,007,0.5,90.25,déjà vu\nb/x.wav,NA,1,2,œuf\nb/é.wav,1E3,,,trois\n"
)
EXPECTED = [
    ("a/x.wav", "007", ((0.5, 90.25),), "déjà vu"),
    ("b/x.wav", "NA", ((1, 2),), "œuf"),
    ("b/é.wav", "1E3", (), "trois"),
]


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.fixture
def root(tmp_path):
    touch(tmp_path / "corpus", "a/x.wav", "b/x.wav", "b/é.wav")
    return tmp_path / "corpus"


def manifest(root, text, encoding="utf-8"):
    (root / "m.csv").write_bytes(text.encode(encoding))
    return read_corpus(root / "m.csv")


def summary(entries, root):
    return [
        (e.recording.path.relative_to(root).as_posix(), e.speaker, e.recording.spans, e.text) for e in entries
    ]


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "french excel": "sep=;\r\n"
    + CLEAN.replace(",", ";").replace("0.", "0,").replace("\n", ";;\r\n")
    + ";;;;\r\n",
    "title": 'My "corpus, 2026\n\n' + CLEAN.replace("path,speaker,start", "PATH , Speaker,Start (s)"),
    "blank rows": CLEAN.replace("\n", "\r \r# note\r"),
    "windows": CLEAN.replace("/", "\\").replace("x.wav", "X.WAV"),
    "another machine": CLEAN.replace("a/x", "D:\\Data\\Corpus\\a\\x"),
    "spaces": CLEAN.replace(",", " , ").replace("œuf", '"œuf" '),
    "clock": CLEAN.replace("90.25", "1:30.25"),
    "stray quotes": CLEAN.replace("007", '"007').replace("1E3", '1E3"'),
    "pasted twice": CLEAN + CLEAN,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", FORMS)
def test_forms_read_alike(root, form, encoding):
    assert summary(manifest(root, FORMS[form], encoding), root) == EXPECTED


def test_decomposed_accents(root):
    assert summary(manifest(root, CLEAN.replace("é", "e\u0301")), root) == EXPECTED


def test_stray_quotes_swallow_no_rows_and_true_ones_hold_lines(root):
    entries = manifest(
        root, 'path,speaker,text\na/x.wav,A,"one\nb/x.wav,B,two"\nb/é.wav,C,"3,\n4, 5, ""6"""\n'
    )
    assert [entry.text for entry in entries] == ['"one', 'two"', '3,\n4, 5, "6"']


def workbook(root, rows, merged=()):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("data")
    for line, row in enumerate(rows, 3):
        for column, cell in enumerate(row, 2):
            sheet.cell(line, column, cell)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(root / "m.xlsx")
    return read_corpus(root / "m.xlsx")


def test_spreadsheet(root):
    rows = list(csv.reader(CLEAN.splitlines()))
    rows[1][2:4] = 0.5, datetime.time(0, 1, 30, 250000)
    assert summary(workbook(root, rows), root) == EXPECTED
    assert workbook(root, [["path", "speaker"], ["a/x.wav", 12]])[0].speaker == "12"


@pytest.mark.parametrize("row", [["a/x.wav", "#N/A", 1], ["a/x.wav", "A", "#DIV/0!"]])
def test_error_cells_are_neither_blanks_nor_names(root, row):
    with pytest.raises(InputError, match=r"line 4: \w+ is #"):
        workbook(root, [["path", "speaker", "start"], row])


def test_merged_cells(root):
    rows = [["path", "speaker", "session"], ["b/x.wav", "B", "may"], ["b/é.wav"]]
    entries = workbook(root, rows, merged=["C4:C5", "D4:D5"])
    assert [(entry.speaker, entry.session) for entry in entries] == [("B", "may")] * 2


def test_a_spreadsheet_takes_minutes_for_hours(root):
    with pytest.raises(InputError, match=r"line 4: end: .*mm:ss as h:mm"):
        workbook(root, [["path", "speaker", "end"], ["a/x.wav", "A", datetime.time(1, 30)]])


def test_every_column(root):
    touch(root, "l.TextGrid", "t.rttm")
    entry, other = manifest(
        root,
        "Mood,turns,alphabet,tier,channel,start,labels,language,session,speaker,path\n"
        "Sad,t.rttm,sampa,MAU,right,2,l.TextGrid,fr,01,A,a/x.wav\n,,,,1.0,,,FR,2.0,B,b/x.wav",
    )
    audio = entry.recording
    assert (audio.turns, audio.speaker, audio.labels) == (root / "t.rttm", "A", root / "l.TextGrid")
    assert (audio.alphabet, audio.tier, audio.channel, audio.spans) == ("sampa", "MAU", 2, ((2, math.inf),))
    assert (entry.session, entry.language, entry.columns["mood"]) == ("01", "fr", "Sad")
    assert (other.session, other.language, other.recording.channel) == ("2", "fr", 1)


def test_all_bad_rows_are_reported_by_line(root):
    rows = ["gone.wav,A", "a/x.wav,", "", "a/x.wav,A,3,2", "a/x.wav,A,soon", "a/x.wav,A,1,5,2,5"]
    rows += ["a/x.wav,A,,,0", 'a/x.wav,A,0.5,"1,200"', "b/x.wav,A", "b/../b/x.wav,B", "x" * 5000 + ",A"]
    with pytest.raises(InputError) as error:
        manifest(root, "\n".join(["path,speaker,start,end,channel", *rows]))
    causes = ["2: path", "3: no speaker", "5: end", "6: start", "7: more cells", "8: channel"]
    causes += ["9: end: '1,200' is ambiguous", "11: the same audio as line 10", "12: path"]
    for line, cause in zip(str(error.value).splitlines()[1:], causes, strict=True):
        assert line.startswith(f"  line {cause}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("file,who\na/x.wav,A", "'path' and 'speaker'"),
        ("path,speaker\n", "no rows"),
        ("path,speaker,Speaker\na/x.wav,A,B", "more than one column 'speaker'"),
        ("path,speaker,start_ms\na/x.wav,A,5", "milliseconds"),
        ("PK\x03\x04 cut off", "spreadsheet"),
    ],
)
def test_tables_that_cannot_answer(root, text, cause):
    with pytest.raises(InputError, match=f"m.csv.*{cause}"):
        manifest(root, text)


def test_times():
    typed = ["1,5", "1.5 s", "01:02", "1:02:03,5", "1\u202f234,5", "1,234.5", "1.234,5", "5E-1", "１２"]
    assert list(map(parse_seconds, typed)) == [1.5, 1.5, 62, 3723.5, 1234.5, 1234.5, 1234.5, 0.5, 12]
    for text in ("nan", "inf", "1e999", "-1", "1:75", "1.2.3", "1_0", "5 ms", ""):
        with pytest.raises(InputError):
            parse_seconds(text)


def test_folder(root):
    touch(root, "007/may/y.FLAC", "a/._x.wav", "__MACOSX/a/x.wav", "a/notes.pdf", "README.txt")
    entries = read_corpus(root)
    assert [(e.speaker, e.session) for e in entries] == [
        ("007", "may"),
        ("a", None),
        ("b", None),
        ("b", None),
    ]
    assert as_corpus(iter(entries)) == entries


@pytest.mark.parametrize("name", ["loose.wav", "dev-clean/84/121/x.flac"])
def test_folder_that_does_not_name_speakers(root, name):
    touch(root, name)
    with pytest.raises(InputError, match="who its speaker is"):
        read_corpus(root)


def test_librispeech(tmp_path):
    touch(tmp_path, "84/121/84-121-0000.flac", "84/121/84-121-0001.flac")
    (tmp_path / "84/121/84-121.trans.txt").write_text("84-121-0000 GO ON\n84-121-0001 DO YOU HEAR\n")
    found = [(e.speaker, e.session, e.text) for e in read_corpus(tmp_path)]
    assert found == [("84", "121", "GO ON"), ("84", "121", "DO YOU HEAR")]


@pytest.mark.parametrize("name", ["binary.TextGrid", "TIMIT_CLOSURE.PHN", "esps.lab", "audacity.txt"])
def test_labels_beside_the_audio(root, name):
    beside = Path(shutil.copy(CASES / name, root / f"a/x{Path(name).suffix}"))
    for entries in (read_corpus(root), manifest(root, CLEAN)):
        assert [entry.recording.labels for entry in entries] == [beside, None, None]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("x.lab", "schwelling ca\n", "schwelling ca"),
        ("x.TXT", "0 46797 She had your suit.\n", "She had your suit."),
        ("x.txt", "12 14 Main Street\n", "12 14 Main Street"),
        ("x.txt", "0.0\t2.5\tA\n2.5\t4.0\tB\n", None),
        ("x.lab", "0.1 0.3 she\n0.3 0.5 washed\n0.5 0.6 the\n0.6 0.9 suit\n", None),
    ],
)
def test_transcripts_words_and_turns_are_not_phones(root, name, content, text):
    (root / "a" / name).write_text(content)
    entry = read_corpus(root)[0]
    assert (entry.recording.labels, entry.text) == (None, text)


def test_a_broken_label_file_is_not_passed_over(root):
    shutil.copy(CASES / "bad_truncated.TextGrid", root / "a/x.TextGrid")
    with pytest.raises(InputError, match="cut off"):
        read_corpus(root)


def test_one_language_typed_in_several_ways_is_one(tmp_path):
    (tmp_path / "a.wav").touch()
    rows = [f"a.wav,A,{n},{n + 1},{typed}" for n, typed in enumerate(["fr", "FR", "fr.", "ｆｒ"])]
    (tmp_path / "m.csv").write_text("\n".join(["path,speaker,start,end,language", *rows]), encoding="utf-8")
    assert {entry.language for entry in read_corpus(tmp_path / "m.csv")} == {"fr"}
