import shutil
import subprocess
import sys
from itertools import pairwise

import numpy as np
import openpyxl
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from typer.testing import CliRunner

from idiovox import Entry, InputError, Recording, align, align_corpus, read_corpus, read_phones, read_samples
from idiovox.cli import build
from idiovox.phones import espeak
from idiovox.verbs import aligning
from idiovox.verbs.phones import find_phones, speech_spans

RATE_HZ = 16_000


@pytest.fixture(scope="module")
def english(examples):
    audio = examples / "allison-en-1.flac"
    return audio, audio.with_suffix(".txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def aligned(english):
    return align(english[0], text=english[1], language="en")


def command(*arguments):
    return CliRunner().invoke(build(), ["align", *map(str, arguments)], catch_exceptions=False)


def test_words_hold_their_phones(english, aligned):
    assert [word.label for word in aligned.words] == [word.strip(".,;?!") for word in english[1].split()]
    assert all(a.start < a.end <= b.start for a, b in pairwise(aligned.phones))
    assert {word.start for word in aligned.words} <= {phone.start for phone in aligned.phones}
    assert not aligned.cautions


@pytest.mark.parametrize("name", ["june-fr-2", "allison-es"])
def test_the_other_examples_fit_their_texts(examples, name):
    text = (examples / f"{name}.txt").read_text(encoding="utf-8")
    assert not align(examples / f"{name}.flac", text=text, language=name.split("-")[1]).cautions


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs the espeak-ng program")
@pytest.mark.parametrize(
    ("language", "text", "phonemes"),
    [
        ("fr", "La bise et le soleil", "l a b i z e l ə s o l ɛ j"),
        ("nl", "De zon was de sterkste", "d ə z ɔ n ʋ ɑ s d ə s t ɛ r k s t ə"),
    ],
)
def test_each_s_lies_on_its_hiss(tmp_path, language, text, phonemes):
    subprocess.run(["espeak-ng", "-v", language, "-w", tmp_path / "a.wav", text], check=True)
    phones = align(tmp_path / "a.wav", text=text, language=language).phones
    assert " ".join(phone.ipa for phone in phones) == phonemes
    samples, rate_hz = soundfile.read(tmp_path / "a.wav")
    for phone in phones:
        part = samples[round(phone.start * rate_hz) : round(phone.end * rate_hz)]
        hiss = np.sum(np.diff(part) ** 2) / np.sum(part**2)
        if phone.ipa == "s" or phone.phone_class == "vowel":
            assert (hiss > 0.5) == (phone.ipa == "s"), phone


def test_boundaries_are_near_a_corpus_own(shared):
    errors_s = []
    for entry in read_corpus(shared / "speech" / "timit-sample")[::7]:
        found = align(entry.recording, text=entry.text, language="en")
        edges_s = np.ravel([(phone.start, phone.end) for phone in found.phones])
        truth, _ = read_phones(entry.recording, duration_s=found.duration_s, rate_hz=RATE_HZ)
        errors_s += [np.abs(edges_s - phone.start).min() for phone in truth]
    assert np.mean(np.array(errors_s) <= 0.025) > 0.85


def test_a_long_silence_shifts_the_words_and_changes_nothing_else(english, aligned):
    samples = read_samples(Recording(english[0]), RATE_HZ)
    joined = np.concatenate([samples, np.zeros(60 * RATE_HZ - len(samples), np.float32), samples])
    found = align((joined, RATE_HZ), text=f"{english[1]} {english[1]}", language="en")
    wanted = [word.start + shift_s for shift_s in (0, 60) for word in aligned.words]
    assert [word.start for word in found.words] == pytest.approx(wanted, abs=0.1)


def test_a_selection_keeps_the_files_times_and_no_phone_crosses_a_cut(english):
    recording = Recording(english[0], spans=((1, 2.5), (6, 8)))
    phones = align(recording).phones
    assert {(1 <= p.start < p.end <= 2.5, 6 <= p.start < p.end <= 8) for p in phones} == {(1, 0), (0, 1)}
    assert (speech_spans(recording)[0][0], speech_spans(recording)[-1][1]) == pytest.approx((1, 8), abs=0.3)


def test_texts_that_are_not_said_are_refused_with_the_place(examples, english, aligned):
    audio, text = english
    other, words = (examples / "allison-en-2.txt").read_text(encoding="utf-8"), text.split()
    for wrong, language, message in [
        (other, "en", r"does not match the speech from [01]\.\d to"),
        (
            " ".join(words[:30]),
            "en",
            rf"to {aligned.words[-1].end:.1f}"[:-1] + r"\d s, near word (2\d|30) of 30",
        ),
        (text + other, "en", f"ends before the text does, at word {len(words) + 1} of"),
        (text, "fr", "fits better as 'en'"),
        (text, None, "no language"),
        (" ... [noise]", "en", "no words"),
        ("a " * 1_000_001, "en", "over 2,000,000 characters"),
    ]:
        with pytest.raises(InputError, match=f"{audio.name}.*{message}"):
            align(audio, text=wrong, language=language)


def test_checking_the_language_does_not_label_the_speech_again(english, monkeypatch):
    passes, posteriors = [], aligning.posteriors
    monkeypatch.setattr(aligning, "posteriors", lambda *given: passes.append(1) or posteriors(*given))
    with pytest.raises(InputError, match="fits better as 'en'"):
        align(english[0], text=english[1], language="fr")
    assert len(passes) == 1


@pytest.mark.parametrize("samples", [100, 200, RATE_HZ])
def test_silence(samples):
    silence = (np.zeros(samples, np.float32), RATE_HZ)
    found = align(silence)
    assert (found.phones, found.cautions[-1]) == ((), "array: no speech was found.")
    with pytest.raises(InputError, match="no speech"):
        align(silence, text="hello", language="en")


def test_find_phones_falls_back_with_a_caution(english, aligned, monkeypatch):
    def found(text, language="en"):
        return find_phones(Entry(Recording(english[0]), "a", language=language, text=text))

    assert (found(english[1]).source, found(english[1]).phones) == ("text", aligned.phones)
    assert (found(None).source, found(None).cautions) == ("labeller", ())
    doubted = {"does not match": found("Good morning"), "language column": found(english[1], None)}
    espeak._library.cache_clear()
    monkeypatch.setitem(sys.modules, "espeakng_loader", None)
    for cause, result in (doubted | {"'align' extra": found(english[1])}).items():
        assert (result.source, result.phones) == ("labeller", found(None).phones)
        assert cause in result.cautions[0]


def test_praat_and_our_reader_open_the_textgrid(english, aligned, tmp_path):
    audio, out = english[0], tmp_path / "new" / "a.TextGrid"
    command(audio, "--text", audio.with_suffix(".txt"), "--language", "en", "-o", out)
    grid = parselmouth.read(str(out))
    assert [call(grid, "Get tier name", tier) for tier in (1, 2)] == ["words", "phones"]
    assert call(grid, "Count intervals where", 2, "is not equal to", "") == len(aligned.phones)
    read = find_phones(Entry(Recording(audio, labels=out), "a", language="en", text="not used"))
    assert (read.source, read.phones) == ("labels", aligned.phones)


def test_the_output_never_replaces_an_input(english, tmp_path):
    (text := tmp_path / "a.txt").write_text("hello")
    with pytest.raises(InputError, match="one of the inputs"):
        command(english[0], "--text", text, "--language", "en", "-o", text)
    assert text.read_text() == "hello"


def test_a_corpus_keeps_files_apart_and_replaces_none(english, tmp_path):
    samples = read_samples(Recording(english[0], spans=((0, 2),)), RATE_HZ)
    for name in ("a/x.wav", "a/x.flac", "a/x-1.wav", "b/x.wav", "b/own.wav", "b/wrong.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(tmp_path / name, samples, RATE_HZ)
    (tmp_path / "a" / "broken.wav").write_text("not audio")
    (tmp_path / "b" / "wrong.txt").write_text("Colourless green ideas sleep furiously. " * 5)
    command(tmp_path / "b" / "own.wav", "--span", "0-1", "-o", own := tmp_path / "b" / "own.TextGrid")
    before = own.read_bytes()
    report = command(tmp_path, "-o", tmp_path, "--language", "en", "--jobs", "1").stderr
    names = {path.relative_to(tmp_path).with_suffix("").as_posix() for path in tmp_path.rglob("*.TextGrid")}
    assert names == {"a/x-1", "a/x-3", "a/x-4", "b/x", "b/own"}
    assert own.read_bytes() == before
    assert all(part in report for part in ("broken.wav", "wrong.wav", "Wrote 4", "1 were there", "2 failed"))


def test_a_workbook_with_macros_is_a_corpus_too(english, tmp_path):
    book = openpyxl.Workbook()
    for row in (("path", "speaker", "end"), (str(english[0]), "a", 2)):
        book.active.append(row)
    book.save(tmp_path / "corpus.xlsm")
    command(tmp_path / "corpus.xlsm", "-o", tmp_path / "out", "--jobs", "1")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["allison-en-1.TextGrid"]


def test_rows_of_one_file_get_a_textgrid_each(english, tmp_path):
    entries = [Entry(Recording(english[0], spans=((start, start + 1),)), "a") for start in (1, 5)]
    files = align_corpus(entries, tmp_path)
    assert [file.path.name for file in files] == ["allison-en-1-1.TextGrid", "allison-en-1-2.TextGrid"]
    assert files[0].path.read_bytes() != files[1].path.read_bytes()
    with pytest.raises(InputError, match="give a folder"):
        align_corpus(entries, files[0].path)
