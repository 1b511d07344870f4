import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import gallery_writer
import pytest

import idiovox
from idiovox import InputError, ResourceError, enroll, identify, list_speakers
from idiovox.gallery import database, speakers

posix = pytest.mark.skipif(os.name != "posix", reason="limits the size of files")


def writer(gallery, numbers, *limit):
    command = [sys.executable, "-B", gallery_writer.__file__, gallery, ",".join(map(str, numbers)), *limit]
    return subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def whole(gallery, examples):
    """The speakers, once the file has passed every check and each of them has been scored."""
    names = {one.speaker for one in list_speakers(gallery)}
    with database.opened(gallery, "change") as db:
        assert db.execute("SELECT count(*) FROM speech").fetchall() == [(len(names),)]
    if names:
        found = identify(gallery, idiovox.Recording(examples / "allison-es.flac", spans=((0, 4),)))
        assert {one.speaker for one in found.ranking if one.log10_lr is not None} == names
    return names


def execute(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def test_killed_at_random_points(tmp_path, examples):
    gallery, rng, kept = tmp_path / "g.db", random.Random(0), set()
    for first in range(0, 24, 4):
        with writer(gallery, [*range(first, 24)]) as process:
            kept.add(process.stdout.readline().strip())
            time.sleep(rng.uniform(0, 0.05))
            process.kill()
            kept.update(process.stdout.read().split())
        assert kept <= whole(gallery, examples)


@posix
@pytest.mark.parametrize(
    "most_bytes", [20_000, 200_000, 800_000]
)  # in its creation, a first and a later commit
def test_killed_in_the_middle_of_a_write(tmp_path, examples, most_bytes):
    gallery = tmp_path / "g.db"
    kept = set(writer(gallery, range(9), most_bytes, "die").communicate()[0].split())
    assert (tmp_path / "g.db-journal").stat().st_mode & 0o077 == 0
    assert whole(gallery, examples) == kept
    assert enroll(gallery, gallery_writer.PIECES[20], speaker="later").speakers == len(kept) + 1


@posix
def test_the_disk_refuses_more(gallery, examples):
    kept, message = writer(gallery, range(6, 12), gallery.stat().st_size + 600_000, "fail").communicate()
    assert kept and "full" in message and "Traceback" not in message
    assert whole(gallery, examples) == {"Allison", "June", *kept.split()}


def test_the_disk_is_full(gallery, examples, monkeypatch):
    before = gallery.read_bytes()
    monkeypatch.setattr(database, "_SETTINGS", (*database._SETTINGS, "max_page_count = 1"))
    with pytest.raises(ResourceError, match="the disk is full"):
        enroll(gallery, examples / "june-fr-2.flac", speaker="June")
    assert gallery.read_bytes() == before


def test_two_writers_and_a_reader_at_once(tmp_path, examples):
    gallery, seen = tmp_path / "g.db", set()
    writers = [writer(gallery, range(16)), writer(gallery, range(23, 7, -1))]
    while any(process.poll() is None for process in writers):
        if gallery.exists():
            seen, before = {one.speaker for one in list_speakers(gallery)}, seen
            assert seen >= before
        if seen:
            found = identify(gallery, idiovox.Recording(examples / "allison-es.flac", spans=((0, 4),)))
            assert found.searched >= len(seen)
        time.sleep(0.05)
    assert [len(process.communicate()[0].split()) for process in writers] == [16, 16]
    assert whole(gallery, examples) == set(map(str, range(24)))


def test_a_busy_gallery_is_reported(gallery, monkeypatch):
    monkeypatch.setattr(database, "WAIT_S", 0)
    with closing(sqlite3.connect(gallery)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match="busy"):
            list_speakers(gallery)


def test_an_interrupted_erasing_is_finished_by_the_next_change(gallery, monkeypatch):
    size = gallery.stat().st_size
    monkeypatch.setattr(speakers, "finish_erasing", lambda *given: None)
    idiovox.remove_speakers(gallery, "June")
    assert gallery.stat().st_size == size
    idiovox.rename_speaker(gallery, "Allison", "A")
    assert gallery.stat().st_size < size


def overwritten(path, at):
    content = path.read_bytes()
    path.write_bytes(content[:at] + random.Random(0).randbytes(20_000) + content[at + 20_000 :])


SPOILERS = {
    "newer": (lambda path: execute(path, "PRAGMA user_version = 2"), "newer idiovox"),
    "other database": (lambda path: (path.unlink(), execute(path, "CREATE TABLE t (x)")), "not a gallery"),
    "text": (lambda path: path.write_text("path,speaker\n" * 50), "not a gallery"),
    "one byte": (lambda path: path.write_text("\n"), "not a gallery"),
    "cut off": (lambda path: path.write_bytes(path.read_bytes()[:300_000]), "damaged"),
    "overwritten": (lambda path: overwritten(path, 8192), "damaged"),
}


@pytest.mark.parametrize("kind", SPOILERS)
def test_a_wrong_file_is_refused_and_left_untouched(gallery, examples, kind):
    spoil, message = SPOILERS[kind]
    spoil(gallery)
    before, audio = gallery.read_bytes(), idiovox.Recording(examples / "june-fr-2.flac", spans=((0, 3),))
    for use in (
        lambda: enroll(gallery, audio, speaker="J"),
        lambda: identify(gallery, audio),
        lambda: list_speakers(gallery),
        lambda: idiovox.rename_speaker(gallery, "June", "J"),
        lambda: idiovox.remove_speakers(gallery, "June"),
    ):
        with pytest.raises(InputError, match=message):
            use()
    assert (gallery.read_bytes(), list(gallery.parent.iterdir())) == (before, [gallery])


def test_damage_deep_in_the_file_stops_any_writing(gallery, examples):
    overwritten(gallery, 250_000)
    before = gallery.read_bytes()
    with pytest.raises(InputError, match="damaged"):
        enroll(gallery, examples / "allison-es.flac", speaker="New")
    assert gallery.read_bytes() == before


@pytest.mark.parametrize(
    ("column", "table"), [("record", "records"), ("packed", "profiles"), ("flac", "speech")]
)
def test_one_changed_bit_never_becomes_a_number(gallery, examples, column, table):
    with closing(sqlite3.connect(gallery)) as db, db:
        blob = bytearray(db.execute(f"SELECT {column} FROM {table}").fetchall()[0][0])
        blob[5000] ^= 1
        db.execute(f"UPDATE {table} SET {column} = ?", [blob])
        if table == "speech":
            db.execute("UPDATE recordings SET stamp = 'old'")
    with pytest.raises(InputError, match="damaged"):
        identify(gallery, examples / "june-fr-2.flac")


def test_reading_makes_no_file(tmp_path):
    with pytest.raises(InputError, match="no such gallery"):
        list_speakers(tmp_path / "g.db")
    assert not list(tmp_path.iterdir())
