"""Starts ``idiovox serve`` on loopback, and works its page in Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE_MS = 90_000
_FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"  # noqa: E501


@contextmanager
def server(temporary_folder, *options):
    """Yield the process and its address."""
    command = [sys.executable, "-m", "idiovox", "serve", "--no-browser", *options]
    environment = os.environ | {"TMPDIR": str(temporary_folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS.split())


def add(page, side, path):
    """Choose a file, and return its card."""
    cards = page.locator(f"#{side} .card")
    card = cards.nth(cards.count())
    page.locator(f"#{side} .drop input").set_input_files(path)
    return card


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click(timeout=PATIENCE_MS)


def compare_case(page, folder):
    """The quickest way through the case of `case_files.write_case`."""
    interview, call = (
        add(page, "known", folder / "interview.wav"),
        add(page, "questioned", folder / "call.wav"),
    )
    press(interview, "Select voice 2")
    press(call, "Channel 2")
    press(page, "Compare")
    expect(page.locator(".ratio b")).to_be_visible()
