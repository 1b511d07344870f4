"""The openly licensed speech that calibrates a large network when the user gives no corpus."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from idiovox.calibration.downloads import Download, fetch, folder
from idiovox.engine.model import System
from idiovox.io.atomic import replacing
from idiovox.recording import Entry, Recording
from idiovox.stats.performance import performance

_TEMPER = 0.75  # about what calibrating on more corpora does to the telephone weights
POPULATION = "adults reading audiobooks or saying single words at home, in English"
ARCHIVES = (
    Download(
        "https://www.openslr.org/resources/12/dev-other.tar.gz",
        314,
        "12661c48e8c3fe1de2c1caa4c3e135193bfb1811584f11f569dd12645aa84365",
    ),
    Download(
        "https://www.openslr.org/resources/12/test-other.tar.gz",
        329,
        "d09c181bba5cf717b3dee7d4d592af11a3ee3a09e08ae025c5506f6ebe961c29",
    ),
    Download(
        "https://storage.googleapis.com/download.tensorflow.org/data/speech_commands_test_set_v0.02.tar.gz",
        113,
        "cc2a00c1147c2254e9be3fa0f779d8c17421dc349b86366567a8edfa9acd51df",
    ),
)

_READING = re.compile(
    r"LibriSpeech/[a-z-]+/\d+/\d+/(?P<name>(?P<speaker>\d+)-(?P<chapter>\d+)-000[0-4]\.flac)"
)
_WORD = re.compile(r"(?P<name>[a-z]+/(?P<speaker>[0-9a-f]{8})_nohash_[01]\.wav)")
_SEX = re.compile(rb"^(\d+) *\| *([FM]) ", re.MULTILINE)
_CHAPTERS = 3
_WORD_SPEAKERS = 60
_LEAST_WORDS = 12


def open_speech(wanted: Sequence[Download], *, progress: bool) -> list[Entry]:
    """Fetch the archives, and unpack the little that is used of them. ``wanted`` is all that the command needs."""
    chapters = defaultdict[str, dict[str, list[Path]]](dict)
    words, sexes = defaultdict[str, list[Path]](list), dict[str, str]()
    for archive in [fetch(download, wanted, progress=progress) for download in ARCHIVES]:
        with tarfile.open(archive, "r|gz") as members:
            for member in members:
                name = member.name.removeprefix("./")
                if not member.isfile() or not (content := members.extractfile(member)):
                    continue
                if name == "LibriSpeech/SPEAKERS.TXT":
                    sexes |= {who.decode(): sex.decode().lower() for who, sex in _SEX.findall(content.read())}
                elif found := _READING.fullmatch(name):
                    own = chapters[found["speaker"]].setdefault(found["chapter"], [])
                    own.append(_unpacked(found["name"], content.read()))
                elif found := _WORD.fullmatch(name):
                    words[found["speaker"]].append(_unpacked(found["name"], content.read()))
    entries = [
        Entry(
            Recording(path),
            f"ls{who}",
            chapter,
            "en",
            columns={"corpus": "librispeech", "sex": sexes.get(who, "")},
        )
        for who in sorted(chapters)
        for chapter in sorted(chapters[who])[:_CHAPTERS]
        for path in sorted(chapters[who][chapter])
    ]
    talkative = sorted(words, key=lambda who: (-len(words[who]), who))[:_WORD_SPEAKERS]
    return entries + [
        Entry(Recording(path), f"sc{who}", None, "en", columns={"corpus": "commands"})
        for who in talkative
        if len(words[who]) >= _LEAST_WORDS
        for path in sorted(words[who])
    ]


def _unpacked(name: str, content: bytes) -> Path:
    """A file that is already right is left as it is, so that ``--cache`` knows it again."""
    path = folder() / "open-speech" / name
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as temporary:
            temporary.write_bytes(content)
    return path


def tempered(system: System) -> System:
    """With its telephone LRs drawn toward 1.

    Two corpora cannot show how alike one accent and one vocabulary make strangers' calls.
    """
    if not (own := system.pairings.get("narrow")):
        return system
    fusion = replace(
        own.fusion, **{name: _TEMPER * getattr(own.fusion, name) for name in ("weights", "bias", "shifts")}
    )
    same, different = _TEMPER * own.same_quantiles, _TEMPER * own.different_quantiles
    figures = performance(np.r_[same, different], np.arange(2 * len(same)) < len(same))
    narrow = replace(
        own,
        fusion=fusion,
        bounds=(_TEMPER * own.bounds[0], _TEMPER * own.bounds[1]),
        performance=replace(figures, same=own.performance.same, different=own.performance.different),
        same_quantiles=same,
        different_quantiles=different,
    )
    return replace(system, pairings=system.pairings | {"narrow": narrow})
