"""Starts ``idiovox serve`` on loopback, and works its page in Chromium."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE_MS = 90_000
_FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"  # noqa: E501


@contextmanager
def server(temporary_folder, *options):
    """Yield the process and its address."""
    command = [sys.executable, "-m", "idiovox", "serve", "--no-browser", *map(str, options)]
    environment = os.environ | {"TMPDIR": str(temporary_folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()


class Client(httpx.Client):
    """Asks what the page asks, without a browser."""

    def __init__(self, address):
        root, key = address.split("#")
        super().__init__(
            base_url=f"{root}api/", headers={"Idiovox-Key": key}, trust_env=False, timeout=PATIENCE_MS / 1000
        )

    @property
    def state(self):
        return self.get("case").raise_for_status().json()

    def change(self, method, address, json=None, **query):
        return self.request(method, address, json=json, params={"revision": self.state["revision"]} | query)

    def upload(self, path, name=None):
        return self.put("uploads", params={"name": name or path.name}, content=path.read_bytes()).json()[
            "upload"
        ]

    def add(self, side, path, name=None):
        """Returns the new exhibit's address."""
        self.change("POST", "exhibits", side=side, upload=self.upload(path, name)).raise_for_status()
        return "exhibits/" + [one["key"] for one in self.state["exhibits"] if one["side"] == side][-1]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS.split())


def until(condition):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def choose(page, side, path, name=None):
    file = {"name": name, "mimeType": "audio/wav", "buffer": path.read_bytes()} if name else path
    page.locator(f"#{side} .drop input").set_input_files(file)


def add(page, side, path, name=None):
    """Choose a file, and return its card."""
    expect(page.locator("#saved:visible, #saving:visible")).to_be_visible()
    cards = page.locator(f"#{side} .card")
    card = cards.nth(cards.count())
    choose(page, side, path, name)
    expect(card).to_be_visible()
    return card


def saved(page):
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click(timeout=PATIENCE_MS)


def enter(place, label, text):
    field = place.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")
    saved(field.page)
    return field


def point(card, share):
    """The place at that share of the waveform's width, which is brought into view."""
    expect(card.locator(".waveform canvas").first).to_be_visible()
    card.locator(".waveform").scroll_into_view_if_needed()
    box = card.locator(".waveform").bounding_box()
    return box["x"] + share * box["width"], box["y"] + 50


def drag(card, start, end, *, shift=False):
    """Between two shares of the waveform's width."""
    page, first, last = card.page, point(card, start), point(card, end)
    if shift:
        page.keyboard.down("Shift")
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last, steps=2)
    page.mouse.up()
    page.keyboard.up("Shift")
    saved(page)


def download(page, name, folder):
    with page.expect_download(timeout=PATIENCE_MS) as started:
        press(page, name)
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / name
