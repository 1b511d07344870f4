"""One utterance in every form of label file; ``expected.csv`` is its right reading."""

import csv
from pathlib import Path

import parselmouth
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parselmouth.praat import call

from idiovox.errors import InputError
from idiovox.intervals import Interval, Tier
from idiovox.io.labels import read_labels, read_turns, write_textgrid
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.labelled import read_phones
from idiovox.recording import Recording

CASES = Path(__file__).parents[2] / "data" / "labels"
EXPECTED = list(csv.DictReader((CASES / "expected.csv").read_text(encoding="utf-8").splitlines()))
REFUSED = {
    "bad_truncated.TextGrid": "declares 11 intervals and has 6",
    "bad_reversed.TextGrid": r"interval 11 \('m'\) ends at 1.1 s",
    "bad_transcript.lab": "transcript",
    "turns.rttm": "no phones",
    "two_speakers.TextGrid": "'spkB - phones'.*'spkA - phones'.*--tier",
}
CAUTIONS = {
    "size_too_small.TextGrid": "declares 8 intervals and has 11",
    "past_xmax.TextGrid": "past its declared end",
    "elan_unaligned_slot.eaf": "interpolated",
}
FILES = sorted(path.name for path in CASES.iterdir() if path.name != "expected.csv")


def phones_of(path, *, duration_s=1.5, rate_hz=16000, **options):
    return read_phones(Recording("case.wav", labels=path, **options), duration_s=duration_s, rate_hz=rate_hz)


def check(phones, moved=None):
    assert [(p.ipa, p.phone_class) for p in phones] == [(row["ipa"], row["class"]) for row in EXPECTED]
    times = [float((moved or {}).get(row[key], row[key])) for row in EXPECTED for key in ("start", "end")]
    assert [time for p in phones for time in (p.start, p.end)] == pytest.approx(times, abs=1e-5)


@pytest.mark.parametrize("name", [name for name in FILES if name not in REFUSED])
def test_reads(name):
    phones, cautions = phones_of(CASES / name, rate_hz=8000 if "8k" in name else 16000)
    check(phones, {"0.63": 0.635} if "unaligned" in name else None)
    assert CAUTIONS[name] in cautions[0] if name in CAUTIONS else not cautions


@pytest.mark.parametrize("name", REFUSED)
def test_refuses(name):
    with pytest.raises(InputError, match=f"{name}.*{REFUSED[name]}"):
        phones_of(CASES / name)


@pytest.mark.parametrize("options", [{"tier": "SPKA - phones"}, {"tier": "3"}, {"speaker": "spkA"}])
def test_one_of_two_speakers(options):
    check(phones_of(CASES / "two_speakers.TextGrid", **options)[0])


def test_never_takes_another_speakers_tier():
    with pytest.raises(InputError, match="no phone tier of 'spkB'"):
        phones_of(CASES / "elan_plain.eaf", speaker="spkB")


@pytest.mark.parametrize("tier", ["segments", "broad", "phones"])
def test_each_link_of_an_elan_chain(tier):
    check(phones_of(CASES / "elan_ref_chain.eaf", tier=tier)[0])


@pytest.mark.parametrize(
    ("name", "duration_s", "rate_hz"),
    [
        ("long_utf8.TextGrid", 1.0, 16000),
        ("long_utf8.TextGrid", 3.0, 16000),
        ("audacity.txt", 1.1, 16000),
        ("timit_16k.phn", 1.5, 8000),
        ("timit_16k.phn", 1.5, 48000),
        ("timit_8k.phn", 1.5, 16000),
    ],
)
def test_labels_of_other_audio(name, duration_s, rate_hz):
    with pytest.raises(InputError, match="does not fit"):
        phones_of(CASES / name, duration_s=duration_s, rate_hz=rate_hz)


@pytest.mark.parametrize("name", ["nonzero_start.TextGrid", "audacity.txt", "elan_plain.eaf"])
def test_labels_of_a_part_of_the_audio(name):
    check(phones_of(CASES / name, duration_s=60)[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["short_utf8.TextGrid", "chronological_utf8.TextGrid"])
def test_encodings_and_line_ends(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text((CASES / name).read_text("utf-8"), encoding, newline=newline)
    check(phones_of(tmp_path / name)[0])


def test_htk_master_file_with_triphones_and_scores(tmp_path):
    rows = [line.split() for line in (CASES / "htk.lab").read_text().splitlines()]
    body = "".join(
        f"{a} {b} {label if label == 'sil' else f'x-{label}+y'} -71.5 WORD\n" for a, b, label in rows
    )
    (tmp_path / "all.mlf").write_text(f'#!MLF!#\n"*/other.lab"\n0 900000 m\n.\n"*/case.rec"\n{body}.\n')
    check(phones_of(tmp_path / "all.mlf")[0])


def test_audacity_frequency_lines_and_points(tmp_path):
    text = (CASES / "audacity.txt").read_text("utf-8").replace("\n", "\n\\\t100.0\t4000.0\n")
    (tmp_path / "a.txt").write_text(text + "1.3\t1.3\tcheck this\n", "utf-8")
    check(phones_of(tmp_path / "a.txt")[0])


def test_overlapping_phones_are_never_merged(tmp_path):
    (tmp_path / "a.txt").write_text("0.1\t0.3\tʃ\n0.2\t0.4\ta\n", "utf-8")
    with pytest.raises(InputError, match="overlaps"):
        phones_of(tmp_path / "a.txt")


def test_elan_symbolic_subdivision(tmp_path):
    text = (CASES / "elan_ref_chain.eaf").read_text("utf-8")
    (tmp_path / "a.eaf").write_text(
        text.replace('_REF="a12"', '_REF="a11" PREVIOUS_ANNOTATION="a21"'), "utf-8"
    )
    phones, cautions = phones_of(tmp_path / "a.eaf")
    assert (phones[1].ipa, phones[1].start, phones[1].end) == ("w", pytest.approx(0.31), 0.37)
    assert "interpolated" in cautions[0]


def praat_reading(path):
    grid = parselmouth.read(str(path))
    queries = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    tiers = []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        count = call(grid, "Is interval tier", tier) and call(grid, "Get number of intervals", tier)
        intervals = (Interval(*(call(grid, query, tier, at + 1) for query in queries)) for at in range(count))
        tiers.append((call(grid, "Get tier name", tier), tuple(intervals)))
    return tiers


def our_reading(path):
    return [(tier.name, tier.intervals) for tier in read_labels(path)]


def test_public_textgrids_read_as_in_praat(shared):
    def with_labels(tiers):  # Praat gives a tier of no intervals an empty one
        return [(name, items if any(item.label for item in items) else ()) for name, items in tiers]

    paths = sorted((shared / "cases" / "public-textgrids").glob("*/*.TextGrid"))
    assert len(paths) == 12
    for path in paths:
        assert with_labels(our_reading(path)) == with_labels(praat_reading(path)), path


def test_timit_sample(shared):
    import soundfile

    for entry in read_corpus(shared / "speech" / "timit-sample"):
        info = soundfile.info(entry.recording.source)
        phones, cautions = read_phones(entry.recording, duration_s=info.duration, rate_hz=info.samplerate)
        assert len(phones) > 8
        assert not [caution for caution in cautions if "unknown" in caution]


LABELS = st.text(st.sampled_from('a1 "!<>[]=-.\n\\ʃé\u0303語😀'), max_size=8)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 50), LABELS), max_size=6))
def test_praat_opens_what_we_write_and_we_open_all_that_it_writes(tmp_path_factory, items):
    path, time, intervals = tmp_path_factory.mktemp("grid") / "a.TextGrid", 0.0, []
    for gap, length, label in items:
        intervals.append(Interval(time + gap / 100, time := time + (gap + length) / 100, label))
    write_textgrid(path, [Tier('a"b', tuple(intervals)), Tier("empty", ())], 7)
    written = praat_reading(path)
    assert [i.label for i in written[0][1] if i.label] == [i.label for i in intervals if i.label]
    assert [i.end for i in written[0][1] if i.label] == pytest.approx([i.end for i in intervals if i.label])
    assert [i.start for i in written[0][1][1:]] == [i.end for i in written[0][1][:-1]]
    assert our_reading(path) == written
    grid = parselmouth.read(str(path))
    call(grid, "Insert point tier", 3, "points")
    call(grid, "Insert point", 3, 0.5, "H*")
    for form in ("text", "short text", "binary", "chronological text"):
        call(grid, f"Save as {form} file", str(path))
        assert our_reading(path) == [*written, ("points", ())], form


EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 40) | st.just(10**6),
    st.binary(max_size=3)
    | st.sampled_from(
        [b'"', b"\n", b" ", b"-", b"1e999", b"nan", b"9" * 30, b"#\n", b"!", b"[", b"\xff\xff"]
    ),
)


@settings(max_examples=600)
@given(st.sampled_from(FILES), st.lists(EDITS, min_size=1, max_size=3))
def test_damaged_files_give_sound_phones_or_a_message(tmp_path_factory, name, edits):
    data = (CASES / name).read_bytes()
    for place, n_cut, inserted in edits:
        at = int(place * len(data))
        data = data[:at] + inserted + data[at + n_cut :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(data)
    for read in (lambda: [(p.start, p.end) for p in phones_of(path)[0]], lambda: read_turns(path, "spkA")):
        try:
            times = [time for span in read() for time in span]
        except InputError as error:
            assert name in str(error)
        else:
            assert times == sorted(times)
            assert min(times, default=0) >= 0
