"""The page's server without a browser: its guards, its edits, and what it leaves when it is stopped or killed."""

import itertools
import os
import random
import signal
import threading
import time
from contextlib import suppress

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from page_driver import PATIENCE_MS, Client, server
from report_reading import idiovox

from idiovox.casework.model import Case
from idiovox.casework.reading import read_case
from idiovox.casework.seals import checked_digests
from idiovox.web import edits, guard
from idiovox.web.open_case import OpenCase
from idiovox.web.results import file_name

KILLS = int(os.environ.get("IDIOVOX_KILLS", 2))


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"headers": {"Host": "other.test"}}, 403),
        ({"headers": {"Host": "localhost.other.test"}}, 403),
        ({"headers": {"Origin": "http://other.test"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"content": b"x" * 20_000_001}, 413),
        ({"content": [b"x"]}, 411),
        *(({"params": {"name": name}}, 400) for name in ("../a.wav", "..", "", "a" * 300)),
    ],
)
def test_a_refused_upload_leaves_nothing(client, temporary, request_parts, status):
    response = client.put("uploads", **{"params": {"name": "a.wav"}, "content": b"x"} | request_parts)
    assert response.status_code == status
    assert str(temporary) not in response.json()["error"]


def test_the_case_is_shown_only_to_its_user(client, monkeypatch):
    assert httpx.get(f"{client.base_url}case", trust_env=False).status_code == 403
    keyless = client.get("case", headers={"Idiovox-Key": ""})
    assert keyless.status_code == (200 if guard.KNOWS_USERS else 403)

    stream = keyless.extensions["network_stream"]
    ends = stream.get_extra_info("client_addr"), stream.get_extra_info("server_addr")
    monkeypatch.setattr(os, "geteuid", lambda: -1, raising=False)  # as if another user had started it
    assert guard.stranger({"idiovox-key": "é"}, "key", *ends)[0] == 403
    assert guard.stranger({"idiovox-key": "key"}, "key", *ends) is None


def test_a_change_never_replaces_one_made_elsewhere(client, files, tmp_path):
    exhibit = client.add("known", files / "note-1.m4a")
    client.change("POST", "case/save", path=str(path := tmp_path / "case.toml")).raise_for_status()
    seen = client.state["revision"]
    path.write_text(edited := path.read_text() + 'notes = "typed by hand"\n')
    refused = client.change("PATCH", exhibit, {"one_voice": True}, revision=seen)
    assert "changed in another tab or program" in refused.json()["error"]
    assert client.state["exhibits"][0]["notes"] == "typed by hand"

    for values in ({"path": "other.wav"}, {"name": " "}, {"channel": 0}, {"speaker": "A"}):
        assert client.change("PATCH", exhibit, values).status_code == 400
    assert path.read_text() == edited


def test_files_with_one_name_are_kept_apart_and_a_removed_one_stays(client, files, tmp_path):
    client.change("POST", "case/save", path=str(path := tmp_path / "case.toml")).raise_for_status()
    sources = [files / name for name in ("call.wav", "interview.wav", "call.wav")]
    last = [client.add("known", source, "call.wav") for source in sources][-1]
    known = read_case(path).known
    assert [exhibit.name for exhibit in known] == ["call.wav", "call.wav (2)", "call.wav (3)"]
    assert [exhibit.path.read_bytes() for exhibit in known] == [source.read_bytes() for source in sources]
    client.change("DELETE", last).raise_for_status()
    assert read_case(path).known == known[:2]
    assert len(list(tmp_path.rglob("call.wav"))) == 2


@given(st.lists(st.sampled_from(["undo", "redo", "a", "b", "c"]), max_size=12))
def test_undo_and_redo_walk_through_what_was_saved(tmp_path_factory, steps):
    file, titles, place = OpenCase(tmp_path_factory.mktemp("undo") / "case.toml", Case()), [""], 0
    for step in steps:
        if step in ("undo", "redo"):
            getattr(file, step)()
            place = min(max(place + (1 if step == "redo" else -1), 0), len(titles) - 1)
        else:
            file.change(edits.with_details(file.case, {"title": step}))
            if step != titles[place]:
                titles, place = [*titles[: place + 1], step], place + 1
        assert OpenCase(file.path, Case()).case.title == titles[place]


@given(st.lists(st.sampled_from(["a", "A", "a (2)", "a/b", "é" * 200, "é" * 201]), max_size=6))
def test_downloads_have_short_names_of_their_own(stems):
    names = []
    for stem in stems:
        names.append(file_name(stem, ".TextGrid", names))
    assert len({name.lower() for name in names}) == len(stems)
    assert all(len(name.encode()) < 150 and "/" not in name for name in names)


def test_a_port_in_use_and_a_broken_case_file_are_explained(address, tmp_path):
    status, printed = idiovox("serve", "--no-browser", "--port", httpx.URL(address).port)
    assert status == 2
    assert "cannot be used" in printed
    (tmp_path / "case.toml").write_text("title = x")
    status, printed = idiovox("serve", "--no-browser", tmp_path / "case.toml")
    assert status == 2
    assert "not TOML" in printed


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP"])
def test_a_stopped_server_deletes_its_copies(files, tmp_path, ending):
    with server(tmp_path) as (process, address), Client(address) as client:
        assert address.startswith("http://127.0.0.1:")
        client.get(client.add("known", files / "call.wav") + "/sound")
        assert list(tmp_path.glob("idiovox-*/*"))
        process.send_signal(getattr(signal, ending))
        assert process.wait(PATIENCE_MS / 1000) == 0
    assert not list(tmp_path.glob("idiovox-*"))


def test_a_killed_server_loses_at_most_the_last_change(files, tmp_path):
    """Changes follow each other without a pause, while a reader looks at the file as a kill would leave it."""
    (path := tmp_path / "case.toml").write_text('# mine\ntitle = "0"\n')
    audio, chance, numbers = (files / "call.wav").read_bytes(), random.Random(1), itertools.count(1)
    answered = []

    def keep_changing(client):
        with suppress(httpx.TransportError):
            for number in numbers:
                client.change("PATCH", "case", {"title": str(number)}).raise_for_status()
                answered.append(number)
                (tmp_path / "next.wav").write_bytes(audio + number.to_bytes(4))
                client.change("DELETE", client.add("known", tmp_path / "next.wav", f"{number}.wav"))

    for _ in range(KILLS):
        answered.clear()
        with server(tmp_path, path) as (process, address), Client(address) as client:
            (changing := threading.Thread(target=keep_changing, args=(client,))).start()
            while not answered and changing.is_alive():
                time.sleep(0.01)
            deadline = time.monotonic() + chance.uniform(0, 0.4)
            while time.monotonic() < deadline:
                assert int(read_case(path).title) >= answered[0]
            process.kill()
            changing.join()
        case = read_case(path)
        assert int(case.title) - answered[-1] in (0, 1)
        assert case.text.startswith("# mine\n")
        checked_digests(case)  # raises if an exhibit is missing or changed
