"""What a case's report costs, and how long the page takes from choosing the files to the answer."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]


def _command_cpu_s(*arguments) -> float:
    """The least of three cold starts, so that every import counts."""
    times = []
    for _ in range(3):
        before = os.times()
        subprocess.run([sys.executable, "-m", "idiovox", *arguments], check=True, capture_output=True)
        after = os.times()
        times.append(
            after.children_user + after.children_system - before.children_user - before.children_system
        )
    return min(times)


def _page_s(folder: Path) -> float | None:
    sys.path.insert(0, str(ROOT / "tests"))
    import page_driver
    from case_files import write_case

    if not page_driver.CHROMIUM:
        return None
    write_case(folder)
    with page_driver.server(folder) as (_, address), page_driver.chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        start = time.perf_counter()
        page_driver.compare_case(page, folder)
        return time.perf_counter() - start


def run() -> list[dict]:
    compare = ["compare", *(ROOT / "examples" / f"allison-en-{number}.flac" for number in (1, 2))]
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "report.html"
        added_s = _command_cpu_s(*compare, "--report", report) - _command_cpu_s(*compare)
        figures = [
            ("Time that --report adds to compare, imports included", added_s, "CPU s"),
            ("Size of a case's report", report.stat().st_size / 1e6, "MB"),
            ("The page: two files, a voice, a channel, and the answer", _page_s(Path(name)), "s"),
        ]
    return [
        {"work": work, "ours": ours, "peer": None, "unit": unit, "ratio": None}
        for work, ours, unit in figures
        if ours is not None
    ]


if __name__ == "__main__":
    for row in run():
        print("{work}: {ours:.2f} {unit}".format(**row))
