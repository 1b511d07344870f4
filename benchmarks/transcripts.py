"""How often `align` refuses right and wrong transcripts: python -m benchmarks.transcripts"""

from collections import defaultdict

import numpy as np

from benchmarks.measuring import SPEECH, Row, print_rows
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.simulation import simulate
from idiovox.errors import InputError
from idiovox.io.audio.reader import read_samples
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.speech import analyse_sound
from idiovox.phones.transcript import pronounce
from idiovox.recording import Entry, Recording
from idiovox.verbs.aligning import align_sound

SENTENCES = 120
POOR_LINE = "reverb:0.4,noise:15,telephone"


def versions(entry: Entry, entries: list[Entry]) -> dict[str, tuple[str, str]]:
    """The right text and language, and four ways to get them wrong."""
    others = [e.text for e in entries if e.language == entry.language and e.text != entry.text]
    other, words = min(others, key=lambda text: abs(len(text) - len(entry.text))), entry.text.split()
    found = {
        "right text": (entry.text, entry.language),
        "another text": (other, entry.language),
        "an extra sentence": (f"{entry.text} {other}", entry.language),
        "wrong language": (entry.text, "fr" if entry.language == "en" else "en"),
    }
    return found | (
        {"half of the text": (" ".join(words[: len(words) // 2]), entry.language)} if words[1:] else {}
    )


def outcome(sound, text: str, language: str) -> str:
    try:
        cautions = align_sound(sound, pronounce(text, language), language).cautions
    except InputError:
        return "refused"
    return "doubted" if cautions != sound.facts.cautions else "accepted"


def run() -> list[Row]:
    train = [
        e for e in read_corpus(SPEECH / "train") if e.text and e.language in ("fr", "nl", "de", "es", "it")
    ]
    timit = read_corpus(SPEECH / "timit-sample")
    cases = {
        "Training sentences": (train, None),
        "TIMIT": (timit, None),
        "TIMIT by telephone": (timit, POOR_LINE),
        "French commands": (read_corpus(SPEECH / "french-commands"), None),
    }
    rows, rng = [], np.random.default_rng(0)
    for name, (entries, channel) in cases.items():
        outcomes = defaultdict(list)
        for place in rng.permutation(len(entries))[:SENTENCES]:
            samples = read_samples(entries[place].recording, RATE_HZ)
            sound = analyse_sound(
                Recording(simulate(samples, RATE_HZ, channel, rng) if channel else samples, RATE_HZ)
            )
            for kind, version in versions(entries[place], entries).items():
                outcomes[kind].append(outcome(sound, *version))
        for kind, found in outcomes.items():
            for verdict in ("refused", "doubted"):
                work, share = f"{name}, {kind}: {verdict}", 100 * found.count(verdict) / len(found)
                rows.append(Row(work, share, unit="%"))
    return rows


if __name__ == "__main__":
    print_rows(run())
