"""Downloads, against a server of our own on this machine."""

import dataclasses
import hashlib
import http.server
import io
import os
import subprocess
import sys
import tarfile
import threading

import numpy as np
import pytest
import soundfile
from speaker_models import speaker_model

import idiovox
from idiovox import InputError
from idiovox.calibration import calibrating, downloads, neural_model, open_speech
from idiovox.calibration.downloads import Download, fetch

CONTENT = np.random.default_rng(0).bytes(300_000)


class Publisher(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        server = self.server
        server.asked.append((self.path, self.headers["Range"]))
        content = server.files.get(self.path.rpartition("/")[2])
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * server.ranges
        status = 404 if content is None else 416 if start >= len(content) else 206 if start else 200
        body = (content or b"")[start:]
        self.send_response(status)
        for header in (
            ("ETag", '"abc"'),
            ("X-Repo-Commit", neural_model.REVISION),
            ("Content-Length", len(body)),
        ):
            self.send_header(*header)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD()[: self.server.most])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv(downloads.VARIABLE, str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.asked, server.most, server.ranges = {}, [], None, True
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def published(server, name="set.tar.gz", content=CONTENT):
    server.files[name] = content
    return Download(f"{server.url}/{name}", 1, hashlib.sha256(content).hexdigest())


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_resumes_and_is_then_reused(server, ranges):
    download, server.most, server.ranges = published(server), 200_000, ranges
    with pytest.raises(InputError, match="again to resume"):
        fetch(download, [download], progress=False)
    assert not download.path.exists()
    server.most = None
    for _ in range(2):
        assert fetch(download, [download], progress=True).read_bytes() == CONTENT
    assert [start for _, start in server.asked] == [None, f"bytes={3 << 16}-"]
    assert list(downloads.folder().iterdir()) == [download.path]


def test_a_download_that_was_stopped_at_its_very_end_is_finished(server):
    download = published(server)
    downloads.folder().mkdir()
    (downloads.folder() / "set.tar.gz.part").write_bytes(CONTENT)
    assert fetch(download, [download], progress=False).read_bytes() == CONTENT


def test_wrong_bytes_are_discarded_and_the_user_s_own_file_is_kept(server):
    download = dataclasses.replace(published(server), sha256="0" * 64)
    with pytest.raises(InputError, match="SHA-256, and was discarded"):
        fetch(download, [download], progress=False)
    assert not list(downloads.folder().iterdir())
    download.path.write_bytes(b"mine")
    with pytest.raises(InputError, match="Remove it"):
        fetch(download, [download], progress=False)
    assert download.path.read_bytes() == b"mine"


def test_the_size_and_the_files_to_supply_are_those_still_missing(server, capsys):
    wanted = [published(server, name) for name in ("a.tar.gz", "b.tar.gz", "c.tar.gz")]
    fetch(wanted[0], wanted, progress=False)
    server.files.clear()
    downloads.announce(wanted)
    assert "2 MB" in capsys.readouterr().err
    with pytest.raises(InputError) as refusal:
        fetch(wanted[1], wanted, progress=False)
    assert str(refusal.value).endswith(f"in {downloads.folder()}:\n  {wanted[1].url}\n  {wanted[2].url}")


def archive(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as file:
        for name, content in members.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            file.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_the_archives_become_a_corpus_and_nothing_else_is_unpacked(server, monkeypatch, tmp_path):
    chapters = [f"LibriSpeech/dev-other/7/{c}/7-{c}-{n:04}.flac" for c in (4, 3, 2, 1) for n in (0, 1, 9)]
    words = [
        f"./word{letter}/{who * 8}_nohash_0.wav"
        for who, count in (("a", 12), ("b", 3))
        for letter in "abcdefghijkl"[:count]
    ]
    others = {"LibriSpeech/SPEAKERS.TXT": b";ID |SEX\n7    | F | dev-other | 10 | A\n", "../up.wav": b"x"}
    contents = [dict.fromkeys(chapters, b"flac") | others, dict.fromkeys(words, b"wav")]
    wanted = [published(server, f"{n}.tar.gz", archive(members)) for n, members in enumerate(contents)]
    monkeypatch.setattr(open_speech, "ARCHIVES", wanted)
    entries = open_speech.open_speech(wanted, progress=False)
    assert [(e.speaker, e.session, e.cell("sex"), e.recording.path.read_bytes()) for e in entries] == [
        *(("ls7", chapter, "f", b"flac") for chapter in "112233"),
        *[("scaaaaaaaa", None, "", b"wav")] * 12,
    ]
    assert not list(tmp_path.rglob("up.wav"))


def test_without_a_corpus_the_size_comes_first_and_the_shipped_system_is_the_start(
    server, cli, voices, monkeypatch, tmp_path
):
    soundfile.write(flac := io.BytesIO(), voices["june-fr-1"][:64000], 16000, format="FLAC")
    names = [f"LibriSpeech/dev-other/7/{chapter}/7-{chapter}-0000.flac" for chapter in (1, 2)]
    wanted = published(server, content=archive(dict.fromkeys(names, flac.getvalue())))
    given, model, output = {}, tmp_path / "model.onnx", tmp_path / "large.idiovox"

    def build_system(entries, networks, _, *, base, population, **options):
        given.update(
            entries=len(entries), neural=bool(networks.neural), base=base.name, population=population
        )
        return base

    model.write_bytes(speaker_model(end="bent"))
    monkeypatch.setattr(open_speech, "ARCHIVES", (wanted,))
    monkeypatch.setattr(calibrating, "build_system", build_system)
    monkeypatch.setenv("IDIOVOX_SYSTEM", str(output))
    status, _, err = cli("calibrate", "-o", output)
    assert (status, "--neural" in err, server.asked) == (2, True, [])
    status, _, err = cli("calibrate", "--neural-model", model, "-o", output)
    assert (status, err.startswith("Fetching 1 MB"), "stays one term" in err) == (0, True, True)
    shipped = idiovox.load_system("default").name
    assert given == {"entries": 2, "neural": True, "base": shipped, "population": open_speech.POPULATION}


@pytest.mark.parametrize("genuine", [True, False])
def test_the_default_model_is_fetched_at_its_revision_and_checked(genuine, server, tmp_path):
    model = published(server, neural_model.FILE)
    pin = f"m.MODEL = m.Download(m.MODEL.url, 1, {model.sha256!r}); " * genuine
    code = f"import idiovox.calibration.neural_model as m; {pin}print(len(m.fetch_default_model()))"
    kept = {
        name: value for name, value in os.environ.items() if "proxy" not in name.lower() and "HF_" not in name
    }
    mock = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=kept | mock, capture_output=True, text=True)
    assert (neural_model.MODEL.url.removeprefix("https://huggingface.co"), None) in server.asked
    assert (done.stdout.strip() == str(len(CONTENT))) if genuine else ("expected SHA-256" in done.stderr)


def test_a_system_of_open_speech_gives_weaker_lrs_by_telephone(voices):
    plain, calls = idiovox.load_system(), [(voices[name][::2], 8000) for name in ("june-fr-1", "june-fr-2")]
    before, after = (
        idiovox.score([calls], system=one)[0].log10_lr for one in (plain, open_speech.tempered(plain))
    )
    assert before > 0.5 and after == pytest.approx(0.75 * before, abs=1e-3)
