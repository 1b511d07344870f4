"""How long each step takes on the page, with a short and with a long known recording."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.inputs import write_long, write_short
from benchmarks.measuring import PAIR, ROOT, Row


def _steps(page, known: Path, questioned: Path) -> Iterator[str]:
    """Does each step, and then names it."""
    from page_driver import add, download, enter, expect, press

    card = add(page, "known", known)
    expect(card.locator(".lanes")).to_have_attribute("aria-busy", "false")
    yield "from choosing the file to its waveform and spectrogram"
    expect(card.locator(".facts")).to_contain_text("of speech")
    yield "then to its phones and voices"
    if (vouch := card.get_by_label("I hear only one person")).is_visible():
        vouch.click()
    press(card, "Zoom in")
    expect(card.locator(".lanes")).to_have_attribute("aria-busy", "false")
    yield "zooming, to the new spectrogram"
    enter(card, "Exhibit's name", "K1")
    yield "saving a change"
    expect(add(page, "questioned", questioned).locator(".facts")).to_contain_text("of speech")
    yield "adding 5 s of questioned speech"
    press(page, "Compare")
    expect(page.locator("#tables table")).to_be_visible()
    yield "from Compare to the LR"
    expect(page.locator(".ratio b")).to_be_visible()
    yield "then to its reasons"
    download(page, "report.html", known.parent)
    yield "saving the report"


def run() -> Iterator[Row]:
    sys.path.insert(0, str(ROOT / "tests"))
    from page_driver import chromium, expect, server

    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        questioned, short = map(
            write_short, (folder / "questioned.wav", folder / "short.wav"), PAIR, strict=True
        )
        expect.set_options(timeout=600_000)
        for length, known in {
            "5 s": short,
            "Two hours": write_long(folder / "long.wav", minutes=120),
        }.items():
            with server(folder) as (process, address):
                page, served = browser.new_page(), psutil.Process(process.pid)
                page.goto(address)
                before = time.perf_counter(), sum(served.cpu_times()[:2])
                for step in _steps(page, known, questioned):
                    now = time.perf_counter(), sum(served.cpu_times()[:2])
                    yield Row(f"{length}: {step}", now[0] - before[0], unit="s")
                    yield Row("The same, in the server", now[1] - before[1])
                    before = now
                yield Row(
                    f"{length}: the server's memory at the end", served.memory_info().rss / 1e6, unit="MB"
                )
                page.close()
