"""Names reach the terminal as text, whatever they hold."""

import errno
import json
import re

import pytest

from idiovox.cli._options import print_json
from idiovox.report.naming import isolated
from idiovox.report.table import Table, print_tables

NAME = "a\x1b]0;title\x07\x9b2J\r\u202eb"
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.mark.parametrize("arguments", [("inspect", NAME), ("inspect", "a.wav", NAME[:-2]), (NAME,)])
def test_messages(cli, arguments):
    status, _, message = cli(*arguments)
    assert status == 2 and "title" in message and not CONTROL.search(message)


def test_tables(capsys):
    print_tables(NAME, [Table(NAME, (NAME,), ((NAME + "\nforged",),), NAME)], [NAME])
    shown = capsys.readouterr().out
    assert shown.count("title") == 6 and not CONTROL.search(shown) and "\nforged" not in shown


def test_a_right_to_left_name_is_shown_without_its_marks(capsys):
    print_tables(isolated("مقابلة.wav"), [], [])
    assert capsys.readouterr().out == "مقابلة.wav\n"


def test_json_still_gives_the_name(capsys):
    print_json({"speaker": NAME + "\u2066"})
    shown = capsys.readouterr().out
    assert json.loads(shown) == {"speaker": NAME + "\u2066"} and not CONTROL.search(shown)


def test_a_full_disk_is_not_called_bad_input(cli, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("idiovox.verbs.batch.score_file", full)
    assert cli("score", "trials.csv", "-o", "scores.csv")[0] == 1
