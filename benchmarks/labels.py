"""Reading a one-hour TextGrid against Praat, and streaming a million trials against the csv module."""

import csv
import tempfile
from pathlib import Path

import parselmouth
from parselmouth.praat import call

from benchmarks.measuring import Row, cpu_s
from idiovox.intervals import Interval, Tier
from idiovox.io.labels import write_textgrid
from idiovox.io.tables.table import write_csv
from idiovox.io.tables.trials import Trials
from idiovox.phones.inventory import UNITS
from idiovox.phones.labelled import read_phones
from idiovox.recording import Recording

HOUR_S, N_PHONES, N_WORDS, N_TRIALS = 3600, 45_000, 11_250, 1_000_000


def _textgrid(path):
    def tier(name, count, labels):
        step = HOUR_S / count
        spans = (Interval(i * step, (i + 1) * step, labels[i % len(labels)]) for i in range(count))
        return Tier(name, tuple(spans))

    def ours():
        phones, _ = read_phones(Recording("hour.wav", labels=path), duration_s=HOUR_S, rate_hz=16000)
        assert len(phones) == N_PHONES

    def praat():  # its quickest way to hand all the intervals to Python
        table = call(parselmouth.read(str(path)), "Down to Table", "no", 6, "yes", "no")
        rows = [line.split("\t") for line in call(table, "List", "no").splitlines()[1:]]
        assert len([(float(row[0]), float(row[3]), row[2]) for row in rows]) == N_PHONES + N_WORDS

    write_textgrid(path, [tier("words", N_WORDS, ["soleil"]), tier("phones", N_PHONES, UNITS)], HOUR_S)
    return Row("Phones of a one-hour TextGrid (peer: Praat through Parselmouth)", cpu_s(ours), cpu_s(praat))


def _trials(path, output):
    def ours():
        trials = Trials(path)
        trials.recordings()
        write_csv(output, trials.header, trials)

    def plain():
        with path.open(newline="") as source, output.open("w", newline="") as sink:
            assert len({cell for row in csv.reader(source) for cell in row[:2]}) == 2002
            source.seek(0)
            csv.writer(sink).writerows(csv.reader(source))

    rows = ((f"known/{i // 1000}.wav", f"questioned/{i % 1000}.wav", i % 2) for i in range(N_TRIALS))
    write_csv(path, ["known", "questioned", "same"], rows)
    return Row(
        "A million trials read twice and written (peer: the csv module, unchecked)", cpu_s(ours), cpu_s(plain)
    )


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [_textgrid(folder / "hour.TextGrid"), _trials(folder / "trials.csv", folder / "scores.csv")]
