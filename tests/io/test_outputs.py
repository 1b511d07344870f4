import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim, claim_folder, own_archive, own_csv, own_text
from idiovox.recording import Entry, Recording

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links and signals")


@pytest.fixture
def notes(tmp_path):
    (path := tmp_path / "notes.txt").write_text("an afternoon's work")
    return path


def test_a_file_in_the_way_needs_force(notes):
    with pytest.raises(InputError, match=r"notes.txt already exists.*--force"):
        claim(notes, own=own_text("something else"))
    claim(notes, force=True)
    claim(notes, own=own_text("afternoon"))


@posix
def test_an_input_is_never_replaced_under_any_name(notes):
    (link := notes.with_name("link")).symlink_to(notes)
    for given in (str(link), Recording(notes), [Entry(Recording("a.wav", turns=link), "A")]):
        with pytest.raises(InputError, match="one of the inputs"):
            claim(notes, inputs=[None, (np.zeros(3), 8000), given], force=True, own=lambda path: True)


def test_an_unwritable_place_is_found_and_nothing_is_made(notes):
    with pytest.raises(InputError, match="cannot be written"):
        claim(notes / "deeper" / "scores.csv")
    claim(notes.parent / "new" / "scores.csv")
    assert list(notes.parent.iterdir()) == [notes]


@pytest.mark.parametrize(
    ("content", "is_own"),
    [
        (b"a,b\r\n1,2\r\n", True),
        (b"a,b,note\r\n1,2,x\r\n", False),
        (b"a,b\r\n1,2\r\nask the lab\r\n", False),
        (b"RIFF\xff\xfe", False),
    ],
)
def test_a_table_that_was_added_to_is_the_users(notes, content, is_own):
    notes.write_bytes(content)
    assert own_csv(["a", "b"])(notes) == is_own
    assert not own_archive("vectors.npy")(notes)


def test_a_folders_file_that_changed_since_the_run_is_the_users(notes):
    def claimed():
        claim_folder(notes.parent, [notes.name], last="all.json", own=own_text("{}"))

    with pytest.raises(InputError, match=notes.name):
        claimed()
    (summary := notes.with_name("all.json")).write_text("{}")
    claimed()
    os.utime(notes, (0, summary.stat().st_mtime + 1))
    with pytest.raises(InputError, match=notes.name):
        claimed()


@posix
def test_a_private_file_is_private_from_its_first_byte(notes):
    notes.chmod(0o644)
    with replacing(notes, private=True) as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
    assert notes.stat().st_mode & 0o777 == 0o600


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_an_interrupted_write_leaves_only_what_was_there(notes, name):
    script = f"""
import signal
from idiovox.io.atomic import replacing
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
with replacing({str(notes)!r}), replacing({str(notes) + "2"!r}):
    signal.raise_signal(signal.{name})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert done.returncode == -getattr(signal, name)
    assert [(path, path.read_text()) for path in notes.parent.iterdir()] == [(notes, "an afternoon's work")]
