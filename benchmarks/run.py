"""Every speed benchmark, as one Markdown table: ``python -m benchmarks.run [TOPIC...]``."""

import importlib
import sys

TOPICS = ("verbs", "report", "gallery", "studies", "tracks", "labels", "labeller")


def main(topics: list[str]) -> None:
    print("| Work | idiovox | Peer | Unit | Ratio |\n|---|--:|--:|---|--:|")
    for topic in topics or TOPICS:
        for row in importlib.import_module(f"benchmarks.{topic}").run():
            ours, peer, ratio = (
                "" if row[key] is None else f"{row[key]:.3g}" for key in ("ours", "peer", "ratio")
            )
            print(
                f"| {row['work']} | {ours} | {peer} | {row['unit']} | {ratio and ratio + '×'} |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
