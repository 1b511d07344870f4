"""The rule on overwriting, for every output of every verb. Verbs and outputs are found in the command line itself."""

import inspect
import os
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import get_type_hints

import pytest
import soundfile
import typer.main
from matplotlib.figure import Figure

import idiovox
from idiovox.calibration import calibrating
from idiovox.cli import build
from idiovox.io.audio.reader import AudioReader

READ_OPTIONS = {"system", "turns", "labels", "text", "key", "neural_model", "known_also", "questioned_also"}
"""Any other option that takes a path counts as an output. The cache names its own files."""

ARGUMENTS = {
    **dict.fromkeys(["known", "audio"], ("a1.wav",)),
    **dict.fromkeys(["corpus", "folder"], ("corpus.csv", "a1.wav")),
    "questioned": ("a2.wav",),
    "trials": ("trials.csv", "a1.wav"),
    "scores": ("scored.csv",),
    "case_file": ("case.toml", "a1.wav"),
}
"""What to give for an argument of that name, and then the files that it leads to."""

TABLES = {
    "corpus.csv": "path,speaker,session,language\n"
    + "".join(f"{who}{n}.wav,{who},{n},{'en' if n < 3 else 'fr'}\n" for who in "aj" for n in range(1, 5)),
    "trials.csv": "known,questioned\na1.wav,a2.wav\n",
    "scored.csv": "target,log10_lr\n1,2\n1,-0.5\n0,0.5\n0,-2\n",
    "case.toml": 'title = "T"\n[[known]]\nname = "K"\npath = "a1.wav"\n[[questioned]]\nname = "Q"\npath = "a2.wav"\n',
}
NOTES = b"My notes, which took an afternoon.\n"


def verbs(command, words=()):
    if not hasattr(command, "commands"):
        yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from verbs(inner, (*words, name))


def outputs(command):
    """Each option that writes, with a name for its file or folder."""
    types = get_type_hints(inspect.unwrap(command.callback))
    paths = [p for p in command.params if p.param_type_name == "option" and "Path" in str(types.get(p.name))]
    return {
        p.opts[0]: Path(f"out-{p.name}" + (Path(p.metavar or "").suffix or ".html" * (p.name == "report")))
        for p in paths
        if p.name not in {*READ_OPTIONS, "cache"}
    }


WRITERS = {words: verb for words, verb in verbs(typer.main.get_command(build())) if outputs(verb)}


class WorkStarted(BaseException):
    pass


class Verb:
    """Runs one verb on a small corpus. Unless ``work`` is asked for, it stops at the first audio."""

    def __init__(self, words, cli, monkeypatch):
        command, self.cli, self.monkeypatch = WRITERS[words], cli, monkeypatch
        given = [ARGUMENTS[p.name] for p in command.params if p.param_type_name == "argument"]
        options = {p.opts[0]: p for p in command.params}
        self.start = [*words, *(files[0] for files in given), *["--jobs", "1"] * ("--jobs" in options)]
        self.inputs = [Path(file) for files in given for file in files]
        self.outputs = outputs(command)
        self.folders = [path for option, path in self.outputs.items() if options[option].metavar == "DIR"]
        self.files = [path for path in self.outputs.values() if path not in self.folders]

    def __call__(self, *more, work=False, instead=()):
        def stop(*_):
            raise WorkStarted

        places = [word for pair in (self.outputs | dict(instead)).items() for word in pair]
        with self.monkeypatch.context() as patch:
            if not work:
                patch.setattr(AudioReader, "mono", stop)
            status, _, message = self.cli(*self.start, *places, *more)
        return status, message

    def written(self):
        return [*self.files, *(file for folder in self.folders for file in sorted(folder.iterdir()))]


@pytest.fixture(params=WRITERS, ids=" ".join)
def verb(request, voices, cli, tmp_path, monkeypatch):
    def calibrate(*_, **__):  # fitting takes more speakers than the examples have
        idiovox.read_samples("a1.wav", 8000)
        return idiovox.load_system()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(calibrating, "calibrate", calibrate)
    monkeypatch.setattr(Figure, "savefig", lambda _, stream, **__: stream.write(b"<svg></svg>"))
    for who, name in (("a", "allison-en-1"), ("j", "june-fr-1")):
        for n in range(4):
            soundfile.write(f"{who}{n + 1}.wav", voices[name][n * 48000 : (n + 1) * 48000], 16000)
    for name, text in TABLES.items():
        Path(name).write_text(text)
    return Verb(request.param, cli, monkeypatch)


def test_the_verbs_are_found():
    assert {("score",), ("align",), ("inspect",), ("study", "phonemes")} <= set(WRITERS)


def test_an_input_is_never_written_over(verb):
    for option, output in verb.outputs.items():
        for file in verb.inputs * (output in verb.files):
            before, link = file.read_bytes(), Path(f"link-{file.stem}{output.suffix}")
            if not link.exists():
                os.link(file, link)
            status, message = verb("--force", instead={option: link})
            assert (status, "inputs" in message, file.read_bytes()) == (2, True, before), message


def test_only_a_verbs_own_output_gives_way_without_force(verb, monkeypatch):
    def refused(file):
        file.write_bytes(NOTES)
        os.utime(file, (file.stat().st_mtime + 1,) * 2)  # past the clock's grain
        status, message = verb()
        assert (status, "--force" in message, file.read_bytes()) == (2, True, NOTES), message

    def write(text):
        if text:
            assert all(file.read_bytes() != NOTES for file in verb.written()), "printed before writing"
        return real_write(text)

    for file in verb.files:
        refused(file)
        file.unlink()
    for file in verb.files:
        file.write_bytes(NOTES)
    real_write = sys.stdout.write
    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", write)
        status, message = verb("--force", work=True)
    assert status == 0, message
    assert not list(Path().rglob("*.part*"))
    for file in verb.written():
        assert file.read_bytes() != NOTES
        if zipfile.is_zipfile(file) and os.name == "posix":  # systems and vectors describe voices
            assert file.stat().st_mode & 0o077 == 0

    if any(file.suffix == ".TextGrid" for file in verb.files):
        assert verb()[0] == 2
    else:
        with suppress(WorkStarted):
            assert verb()[0] == 0
    for file in verb.written():
        content, times = file.read_bytes(), file.stat()
        refused(file)
        file.write_bytes(content)
        os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))

    absolute = [file for file in verb.written() if os.fsencode(Path.cwd()) in file.read_bytes()]
    assert not absolute
