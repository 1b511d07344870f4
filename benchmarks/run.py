"""Every speed benchmark, as one Markdown table: ``python -m benchmarks.run [TOPIC...]``."""

import importlib
import sys

from benchmarks.measuring import print_rows

TOPICS = ("peers", "verbs", "report", "page", "gallery", "studies", "tracks", "labels", "labeller")
TOPICS += ("phonetics", "evaluating", "grouping")


if __name__ == "__main__":
    topics = (importlib.import_module(f"benchmarks.{topic}") for topic in sys.argv[1:] or TOPICS)
    print_rows(row for topic in topics for row in topic.run())
