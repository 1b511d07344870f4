"""Every verb and its Python function, on small and large inputs. It needs ``../shared``. Unix only."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import idiovox
from benchmarks.inputs import wav_corpus, write_long, write_table
from benchmarks.measuring import PAIR, SPEECH, Row, cpu_s, verb


def _both(work: str, arguments: tuple, call: Callable[[], object]) -> Iterator[Row]:
    cost = verb(*arguments)
    yield Row(f"{work}: the command, which peaks at {cost.peak_mb:.0f} MB", cost.cpu_s)
    yield Row(f"{work}: in Python, one job", cpu_s(call, 2 if cost.cpu_s < 3 else 1))


def one_recording(folder: Path) -> Iterator[Row]:
    text, grid = PAIR[0].with_suffix(".txt"), folder / "labels.TextGrid"
    yield from _both(
        "align, 20 s with its text",
        ("align", PAIR[0], "--text", text, "--language", "en", "-o", grid),
        lambda: idiovox.align(PAIR[0], text=text.read_text(encoding="utf-8"), language="en"),
    )
    for length, path in (("20 s", PAIR[1]), ("12 minutes", write_long(folder / "long.wav", minutes=12))):
        yield from _both(
            f"compare, {length}", ("compare", PAIR[0], path), partial(idiovox.compare, PAIR[0], path)
        )
        yield from _both(f"inspect, {length}", ("inspect", path), partial(idiovox.inspect, path))
        yield from _both(
            f"align, {length}", ("align", path, "-o", grid, "--force"), partial(idiovox.align, path)
        )
    path = write_long(folder / "long.wav", minutes=120)
    yield from _both("compare, two hours", ("compare", PAIR[0], path), lambda: idiovox.compare(PAIR[0], path))


def corpora(folder: Path) -> Iterator[Row]:
    corpus, alone = wav_corpus(folder), idiovox.Run(jobs=1)
    manifest = write_table(folder / "manifest.csv", [("path", "speaker", "session", "sex"), *corpus])
    bilingual, commands, gallery = SPEECH / "bilingual", SPEECH / "french-commands", folder / "gallery.db"
    yield from _both(
        "study languages, 42 files",
        ("study", "languages", bilingual),
        lambda: idiovox.study_languages(bilingual, run=alone),
    )
    yield from _both(
        "study phonemes, 234 files",
        ("study", "phonemes", commands),
        lambda: idiovox.study_phonemes(commands, run=alone),
    )
    yield from _both(
        f"enroll, {len(corpus)} files",
        ("enroll", gallery, manifest),
        lambda: idiovox.enroll(folder / "other.db", manifest, run=alone),
    )
    yield from _both(
        "identify, 40 speakers", ("identify", gallery, PAIR[0]), lambda: idiovox.identify(gallery, PAIR[0])
    )
    exhibits = zip(["known"] * 5 + ["questioned"] * 20, sorted(corpus, key=lambda row: row[1]), strict=False)
    (case := folder / "case.toml").write_text(
        "".join(f"[[{side}]]\nname = '{path.stem}'\npath = '{path.name}'\n" for side, (path, *_) in exhibits)
    )
    yield from _both("case, 5 by 20 exhibits", ("case", case), lambda: idiovox.work_case(case, run=alone))
    yield from _both("gallery list", ("gallery", "list", gallery), lambda: idiovox.list_speakers(gallery))
    yield from _both(
        "validate --system, 40 speakers",
        ("validate", manifest, "--system", "default"),
        lambda: idiovox.validate(manifest, system="default", run=alone),
    )
    yield from _both(
        "calibrate, 40 speakers",
        ("calibrate", manifest, "-o", folder / "own.idiovox"),
        lambda: idiovox.calibrate(manifest, run=alone),
    )


@threadpool_limits.wrap(1)
def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        return [
            Row("--help", verb("--help").wall_s, unit="s"),
            *one_recording(Path(name)),
            *corpora(Path(name)),
        ]
