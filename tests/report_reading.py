"""Runs the command line in this process, and reads its reports as a person would."""

import html
import io
import re
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

import pytest

from idiovox.cli import main


def idiovox(*arguments):
    """The exit status, and all that was printed."""
    printed = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["idiovox", *map(str, arguments)]),
        redirect_stdout(printed),
        redirect_stderr(printed),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return ended.value.code, printed.getvalue()


def report_text(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page, flags=re.S)).split())


def report_command(page):
    """The arguments of the command that repeats a case."""
    return shlex.split(report_text(re.search(r"<pre.*?</pre>", page)[0]))[1:]
