"""What a case's report costs, and how long the page takes from choosing the files to the answer."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import write_long
from benchmarks.measuring import PAIR, ROOT, Row, in_turn, verb


def _page(folder: Path) -> Iterator[Row]:
    sys.path.insert(0, str(ROOT / "tests"))
    import page_driver
    from case_files import write_case

    if not page_driver.CHROMIUM:
        return

    def long_file(page, folder: Path) -> None:
        page_driver.add(page, "known", folder / "long.wav")
        page_driver.add(page, "questioned", PAIR[0])
        page_driver.press(page, "Compare")
        page.locator(".ratio b").wait_for(timeout=page_driver.PATIENCE_MS)

    write_case(folder)
    write_long(folder / "long.wav", minutes=12)
    flows = {
        "The page: two files, a voice, a channel, and the answer": page_driver.compare_case,
        "The page: 12 minutes at 44.1 kHz, and the answer": long_file,
    }
    with page_driver.server(folder) as (_, address), page_driver.chromium() as browser:
        for work, flow in flows.items():
            page = browser.new_page()
            page.goto(address)
            start = time.perf_counter()
            flow(page, folder)
            yield Row(work, time.perf_counter() - start, unit="s")


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "report.html"
        with_report, without = in_turn(
            lambda: verb("compare", *PAIR, "--report", report).cpu_s,
            lambda: verb("compare", *PAIR).cpu_s,
            rounds=5,
        )
        return [
            Row("Time that --report adds to compare, imports included", with_report - without),
            Row("Size of a case's report", report.stat().st_size / 1e6, unit="MB"),
            *_page(Path(name)),
        ]
