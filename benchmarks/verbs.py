"""Every verb, as a command and in Python, on short and long audio and on small and large corpora.

``python -m benchmarks.verbs [WORD...]`` times only the rows that hold all the words, such as ``hours Python``.
It needs ``../shared``. Unix only.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import soundfile
from threadpoolctl import threadpool_limits

import idiovox
from benchmarks.inputs import recordings, write_long, write_short, write_table
from benchmarks.measuring import PAIR, Row, cpu_s, print_rows, verb
from idiovox.calibration.fitting import LEAST_SPEAKERS

Work = tuple[str, tuple, Callable[[], object]]
"""Its name, the command's arguments, and the same work in Python."""
_ALONE = idiovox.Run(jobs=1)
_VOUCHED = "--one-voice"  # the two hours hold many voices; vouching changes none of the work


def _manifest(folder: Path, rows: list[tuple]) -> Path:
    return write_table(folder / "manifest.csv", [("path", "speaker", "session", "language"), *rows])


def _case(folder: Path, known: list[Path], questioned: list[Path]) -> Iterator[Work]:
    case, report = folder / "case.toml", folder / "case.html"
    sides = [("known", path) for path in known] + [("questioned", path) for path in questioned]
    table = "[[{0}]]\nname = '{1.stem}'\npath = '{1}'\none_voice = true\n"
    case.write_text("".join(table.format(*side) for side in sides))
    yield (
        "case --report",
        ("case", case, "--report", report),
        lambda: idiovox.write_report(idiovox.work_case(case, run=_ALONE), report),
    )


def _on_any_corpus(folder: Path, manifest: Path, pairs: list[tuple]) -> Iterator[Work]:
    trials = write_table(folder / "trials.csv", [("known", "questioned", "target"), *pairs])
    scores, vectors, tokens = (folder / name for name in ("scores.csv", "vectors.npz", "tokens.csv"))
    gallery, other = folder / "gallery.db", folder / "other.db"
    yield "score", ("score", trials, "-o", scores), partial(idiovox.score_file, trials, scores, run=_ALONE)
    entries = [
        replace(one, recording=replace(one.recording, one_voice=True))
        for one in idiovox.read_corpus(manifest)
    ]
    yield (
        "enroll",
        ("enroll", gallery, manifest, _VOUCHED),
        partial(idiovox.enroll, other, entries, run=_ALONE),
    )
    yield (
        "embed",
        ("embed", manifest, "-o", vectors, _VOUCHED),
        lambda: idiovox.write_embeddings(idiovox.embed(manifest, one_voice=True, run=_ALONE), vectors),
    )
    yield (
        "measure",
        ("measure", manifest, "-o", tokens),
        lambda: idiovox.write_measurements(idiovox.measure(manifest, run=_ALONE), tokens),
    )
    yield (
        "group",
        ("group", folder / "audio", _VOUCHED),
        partial(idiovox.group, folder / "audio", one_voice=True, run=_ALONE),
    )


def one_recording(folder: Path, *, write: Callable[[Path], Path]) -> Iterator[Work]:
    """Where a verb needs a second recording, that lasts 5 s."""
    path, other = write(folder / "audio" / "timed.wav"), write_short(folder / "audio" / "other.wav", PAIR[0])
    report, grid = folder / "report.html", folder / "labels.TextGrid"
    vouched = idiovox.Recording(path, one_voice=True)
    yield "compare", ("compare", other, path, _VOUCHED), partial(idiovox.compare, other, vouched)
    yield (
        "compare --report",
        ("compare", other, path, "--report", report, _VOUCHED),
        lambda: idiovox.write_report(idiovox.compare(other, vouched), report),
    )
    yield from _case(folder, [other], [path])
    yield "inspect", ("inspect", path), partial(idiovox.inspect, path)
    yield "align", ("align", path, "-o", grid), partial(idiovox.align, path)
    idiovox.enroll(gallery := folder / "small.db", other, speaker="a")
    yield "identify", ("identify", gallery, path, _VOUCHED), partial(idiovox.identify, gallery, vouched)
    yield from _on_any_corpus(folder, _manifest(folder, [(path, "a", 1, "en")]), [(other, path, 1)])


def _by_speaker() -> list[tuple]:
    return sorted(recordings("wide"), key=lambda row: row[1:3])


def _corpus(folder: Path, sources: list[tuple], parts: int) -> list[tuple]:
    """Each source is cut into WAV files, of which every other one passes for French."""
    rows = []
    for source, speaker, session, _ in sources:
        samples = idiovox.read_samples(source, 16000)
        for part in samples[: len(samples) // parts * parts].reshape(parts, -1):
            soundfile.write(path := folder / "audio" / f"{len(rows)}.wav", part, 16000)
            rows.append((path, speaker, session, ("en", "fr")[len(rows) % 2]))
    return rows


def corpus(folder: Path, *, count: int, parts: int) -> Iterator[Work]:
    rows = _corpus(folder, _by_speaker()[: -(-count // parts)], parts)
    for path, *_ in rows[count:]:
        path.unlink()
    manifest = _manifest(folder, rows := rows[:count])
    pairs = [
        (a[0], b[0], int(a[1] == b[1]))
        for step in (1, count // 2)
        for a, b in zip(rows, rows[step:], strict=False)
    ]
    yield from _on_any_corpus(folder, manifest, pairs)
    gallery = next(folder.glob("*.db"), folder / "gallery.db")
    yield "identify", ("identify", gallery, PAIR[0]), partial(idiovox.identify, gallery, PAIR[0])
    yield "gallery list", ("gallery", "list", gallery), partial(idiovox.list_speakers, gallery)
    scores, grids, system = folder / "scores.csv", folder / "grids", folder / "own.idiovox"
    yield "evaluate", ("evaluate", scores), partial(idiovox.evaluate, scores)
    yield (
        "align",
        ("align", manifest, "-o", grids),
        partial(idiovox.align_corpus, manifest, folder / "other grids", run=_ALONE),
    )
    for name, study in (("languages", idiovox.study_languages), ("phonemes", idiovox.study_phonemes)):
        yield f"study {name}", ("study", name, manifest), partial(study, manifest, run=_ALONE)
    yield (
        "validate --system",
        ("validate", manifest, "--system", "default"),
        partial(idiovox.validate, manifest, system="default", run=_ALONE),
    )
    if len({speaker for _, speaker, *_ in rows}) >= LEAST_SPEAKERS:
        yield (
            "calibrate",
            ("calibrate", manifest, "-o", system),
            lambda: idiovox.save_system(idiovox.calibrate(manifest, run=_ALONE), system),
        )


def exhibits(folder: Path) -> Iterator[Work]:
    paths = [row[0] for row in _corpus(folder, _by_speaker()[:25], 1)]
    return _case(folder, paths[:5], paths[5:])


SIZES: dict[str, Callable[[Path], Iterator[Work]]] = {
    "5 s": partial(one_recording, write=partial(write_short, example=PAIR[1])),
    "two hours": partial(one_recording, write=partial(write_long, minutes=120)),
    "20 files": partial(corpus, count=20, parts=1),
    "2,000 files": partial(corpus, count=2000, parts=7),
    "5 by 20 exhibits": exhibits,
}


def _command(work: str, arguments: tuple, call: Callable[[], object]) -> Row:
    cost = verb(*arguments)
    return Row(f"{work}, which peaks at {cost.peak_mb:.0f} MB", cost.cpu_s)


def _in_python(work: str, arguments: tuple, call: Callable[[], object]) -> Row:
    with threadpool_limits(1):
        return Row(work, cpu_s(call))


def run(words: Sequence[str] = ()) -> Iterator[Row]:
    idiovox.compare(*PAIR)  # loads the system and the networks
    for size, works in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "audio").mkdir()
            for name, *work in works(Path(folder)):
                for way, timed in (("the command", _command), ("in Python", _in_python)):
                    if all(word in f"{name}, {size}: {way}" for word in words):
                        yield timed(f"{name}, {size}: {way}", *work)


if __name__ == "__main__":
    print_rows(run(sys.argv[1:]))
