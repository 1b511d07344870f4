"""A search among many speakers, and a million trials. Run with a manifest, it gives the search's accuracy.

Timing uses the example recordings' profiles with noise added, since the work does not depend on whose they are.
"""

import dataclasses
import math
import sys
import tempfile
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy as np

import idiovox
from benchmarks.measuring import EXAMPLES, Row, cpu_s, print_rows
from idiovox import Recording
from idiovox.engine import weighing
from idiovox.engine.examining import examine
from idiovox.engine.model import AudioPrint
from idiovox.engine.scoring import log10_lrs
from idiovox.gallery import database, rows
from idiovox.gallery.enrolling import take
from idiovox.gallery.identifying import SUPPORTED, search
from idiovox.gallery.rebuilding import stamp_of
from idiovox.runs import profiles
from idiovox.verbs import batch

SYSTEM = idiovox.load_system()


def profile(audio):
    return examine(audio, SYSTEM).profile()


def _other_voice(real, rng):
    """Far enough from the real profile, and from each other, to be nobody's voice."""
    moved = {
        cue: dataclasses.replace(m, values=m.values + 3 * np.nanstd(m.values) * noise)
        for cue, m in real.measurements.items()
        for noise in [rng.standard_normal(m.values.shape[1 if cue == "traits" else 0 :], np.float32)]
    }
    marks = real.prints[0].landmarks
    times = rng.permutation(marks) & 0xFFFFFF  # the same peaks at other times share no audio
    return dataclasses.replace(
        real, measurements=moved, prints=(AudioPrint("", np.sort(marks >> 24 << 24 | times)),)
    )


def searches(folder, sizes=(1_000, 10_000)):
    taken = take(SYSTEM, Recording(EXAMPLES / "june-fr-1.flac", spans=((0, 10),)))
    audio, path, rng = EXAMPLES / "june-fr-2.flac", folder / "gallery.db", np.random.default_rng(0)
    query, found, stamp = profile(audio), idiovox.inspect(audio), stamp_of(SYSTEM)
    for first, size in zip((0, *sizes), sizes, strict=False):
        with database.opened(path, "create") as db, database.transaction(db, write=True):
            for name in map(str, range(first, size)):
                flac = dataclasses.replace(taken.flac, samples_sha256=name)
                recording = rows.insert(db, name, taken.excerpt, flac, ())
                rows.save_profile(db, recording, _other_voice(taken.profile, rng), SYSTEM, stamp)
        work = f"identify among {size:,} speakers, after profiling"
        yield Row(work, cpu_s(lambda: search(path, query, found, SYSTEM), 3))
        tracemalloc.start()
        assert search(path, query, found, SYSTEM).searched == size
        yield Row(work, tracemalloc.get_traced_memory()[1] / 1e6, unit="MB allocated at the peak")
        tracemalloc.stop()


def trials(folder, count=1_000_000, recordings=2_000, speakers=100):
    """From the list on disk to the scores on disk. One pair in a hundred is of one speaker."""
    real, rng = profile(EXAMPLES / "june-fr-1.flac"), np.random.default_rng(0)
    voices = [_other_voice(real, rng) for _ in range(speakers)]
    prepared = []
    for number in range(recordings):
        (folder / f"{number}.wav").touch()
        own = dataclasses.replace(voices[number % speakers], prints=_other_voice(real, rng).prints)
        prepared.append(weighing.prepared(own, SYSTEM))
    first = rng.integers(recordings, size=count)
    second = (first + rng.integers(1, recordings, size=count)) % recordings
    lines = (f"{a}.wav,{b}.wav\n" for a, b in zip(first.tolist(), second.tolist(), strict=True))
    (folder / "trials.csv").write_text("known,questioned\n" + "".join(lines), encoding="utf-8")
    records = np.stack([one.records for one in prepared])
    above_pct = 100 * np.mean(
        log10_lrs(records, first[:20_000], records, second[:20_000], SYSTEM).bounded > 0
    )

    def profiled(function, items, **options):
        return (prepared[int(item.path.stem)] for item in items)

    with mock.patch.object(profiles, "map_recordings", profiled):
        spent_s = cpu_s(lambda: batch.score_file(folder / "trials.csv", folder / "scores.csv"))
    work = f"{count:,} trials over {recordings:,} profiled recordings, {above_pct:.1f}% with an LR above 1"
    yield Row(work, spent_s)


def accuracy(folder, manifest):
    """Enrolls each speaker's first session. A search without the true speaker is one for a stranger."""
    entries = [
        entry for entry in idiovox.read_corpus(manifest) if entry.columns.get("kind", "wide") == "wide"
    ]
    first = {entry.speaker: entry.session for entry in sorted(entries, key=lambda e: e.session, reverse=True)}
    done = idiovox.enroll(folder / "gallery.db", [e for e in entries if e.session == first[e.speaker]])
    yield Row(
        f"Speakers enrolled, with {len(done.refused)} recordings refused", done.speakers, unit="speakers"
    )
    queries, outcomes = [entry for entry in entries if entry.session != first[entry.speaker]], []
    for entry in queries:
        try:
            found = idiovox.identify(folder / "gallery.db", entry.recording)
        except idiovox.InputError:
            continue
        stranger = next(one.log10_lr for one in found.ranking if one.speaker != entry.speaker)
        outcomes.append(
            {
                "The speaker ranks first": found.ranking[0].speaker == entry.speaker,
                "The speaker alone is supported": found.supported == (entry.speaker,),
                "Not enrolled, and somebody has an LR above 1": stranger > 0,
                "Not enrolled, and somebody has an LR of 10 or more": stranger >= 1,
                "Not enrolled, and somebody is supported": stranger - math.log10(found.searched - 1)
                >= SUPPORTED,
            }
        )
    yield Row("Recordings refused by identify", len(queries) - len(outcomes), unit="recordings")
    for work in outcomes[0]:
        yield Row(
            work, 100 * sum(outcome[work] for outcome in outcomes) / len(queries), unit=f"% of {len(queries)}"
        )


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [*searches(Path(folder)), *trials(Path(folder))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(accuracy(Path(scratch), sys.argv[1]))
