"""Selections, arrays, offsets, clipping and limits."""

import hashlib
import tracemalloc

import numpy as np
import pytest
import soxr
from audio_files import RATE_HZ, encode, hiss, speech, wav_with_size, write
from hypothesis import given
from hypothesis import strategies as st

from idiovox import InputError, Recording
from idiovox.io.audio import decoding, sound
from idiovox.io.audio import reader as audio
from idiovox.io.audio.reader import AudioReader, read_samples, sha256
from idiovox.timeline import Timeline, merged, overlap

SPEECH = speech(seconds=4)


def read(recording, rate_hz=RATE_HZ):
    reader = AudioReader(recording)
    return np.concatenate(list(reader.blocks(rate_hz))), reader


def test_blocks_join_into_the_resampled_whole():
    samples = hiss(65 * 22050, -20)
    blocks = list(AudioReader((samples, 22050)).blocks(16000))
    assert [(len(block), block.dtype) for block in blocks] == [(s * 16000, np.float32) for s in (20, 20, 25)]
    np.testing.assert_allclose(np.concatenate(blocks), soxr.resample(samples, 22050, 16000), atol=5e-4)


spans = st.lists(st.tuples(st.integers(0, 390), st.integers(1, 100)), min_size=1, max_size=5).map(
    lambda pairs: tuple((start / 100, (start + length) / 100) for start, length in pairs)
)


def mask(spans):
    times = (np.arange(len(SPEECH)) + 0.5) / RATE_HZ
    return np.any([(start < times) & (times < end) for start, end in [(0, 0), *spans]], axis=0)


@given(spans)
def test_every_sample_read_maps_back_to_its_time_in_the_file(spans):
    ramp = np.arange(len(SPEECH), dtype=np.float32)
    samples, reader = read(Recording(ramp, RATE_HZ, spans=spans))
    expected = ramp[mask(spans)]
    np.testing.assert_allclose(samples, expected - expected.mean(), atol=0.02)
    times = np.arange(len(samples)) / RATE_HZ
    np.testing.assert_allclose(reader.timeline.to_file(times) * RATE_HZ, expected, atol=1e-6)
    np.testing.assert_allclose(reader.timeline.from_file(expected.astype(float) / RATE_HZ), times, atol=1e-9)
    assert (reader.facts.duration_s, reader.facts.selected_s) == (4, len(expected) / RATE_HZ)


@given(spans, spans)
def test_overlap_is_what_lies_in_both(a, b):
    assert (mask(overlap(merged(a), merged(b))) == mask(a) & mask(b)).all()


def test_a_time_on_a_join_can_end_the_earlier_span():
    timeline = Timeline(((1, 2), (5, 7)))
    assert timeline.to_file([0, 1, 3]).tolist() == [1, 5, 7]
    assert timeline.to_file([0, 1, 3], side="end").tolist() == [1, 2, 7]


@pytest.mark.parametrize(
    ("name", "subtype"), [("a.flac", None), ("a.wav", "ULAW"), ("a.aiff", None), ("a.ogg", None)]
)
@pytest.mark.parametrize("kept", [1, 0.8])
def test_spans_far_apart_equal_those_of_a_full_decode(tmp_path, name, subtype, kept):
    path = write(tmp_path / name, hiss(300 * 4000, -20), 4000, subtype)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    whole, full = read(path, 4000)
    spans = ((30.25, 31), (32, 33), (200.5, 201), (225, 226))
    samples, reader = read(Recording(path, spans=spans), 4000)
    expected = np.concatenate([whole[round(start * 4000) : round(end * 4000)] for start, end in spans])
    np.testing.assert_allclose(samples, expected - expected.mean(), atol=2e-3)
    assert (reader.facts.duration_s, reader.facts.cautions) == (full.facts.duration_s, full.facts.cautions)
    assert any("cut off" in caution for caution in full.facts.cautions) == (kept < 1)


def test_turns_select_one_speaker_within_the_spans(tmp_path):
    turns = tmp_path / "turns.txt"
    turns.write_text("0\t1\tAnn\n1\t2\tBob\n2\t3.5\tAnn\n")
    _, reader = read(Recording(SPEECH, RATE_HZ, turns=turns, speaker="Ann", spans=((0.5, 3),)))
    assert reader.timeline.spans == ((0.5, 1), (2, 3))
    with pytest.raises(InputError, match="no turn"):
        read(Recording(SPEECH, RATE_HZ, turns=turns, speaker="Bob", spans=((3, 4),)))


@pytest.mark.parametrize(
    "span", [(2, 1), (1, 1), (-1, 2), (np.nan, 1), (500, 900), (1e30, np.inf), (1, 1.000001)]
)
def test_an_impossible_span_is_refused(span):
    with pytest.raises(InputError, match=r"not a span|lasts 4\.00 s"):
        read(Recording(SPEECH, RATE_HZ, spans=(span,)))


def test_a_span_past_the_end_is_shortened_with_a_caution():
    _, reader = read(Recording(SPEECH, RATE_HZ, spans=((3, 9),)))
    assert reader.timeline.spans == ((3, 4),)
    assert reader.facts.cautions == ("The selection runs to 9 s, but the audio ends at 4.0 s.",)


@pytest.mark.parametrize(
    "array",
    [
        SPEECH.astype(float),
        (SPEECH * 2**15).astype(">i2"),
        (SPEECH * 2**15).astype(int),
        (SPEECH * 2**31).astype(np.int32),
        (SPEECH * 2**15 + 2**15).astype(np.uint16),
        SPEECH[None],
        np.stack([SPEECH, SPEECH]),
        np.stack([0 * SPEECH, SPEECH], axis=1),
    ],
)
def test_arrays_of_any_type_and_shape_read_alike_and_are_left_alone(array):
    array.flags.writeable = False
    np.testing.assert_allclose(read_samples((array, RATE_HZ), RATE_HZ), SPEECH - SPEECH.mean(), atol=1e-6)


@pytest.mark.parametrize(
    ("array", "rate_hz", "cause"),
    [
        (SPEECH, None, "no sample rate"),
        (SPEECH, 16, "in hertz"),
        (SPEECH, np.nan, "in hertz"),
        (SPEECH, 10**6, "384000"),
        (np.append(SPEECH, [np.nan]), RATE_HZ, "NaN"),
        (np.append(SPEECH, [1e300]), RATE_HZ, "huge"),
        (SPEECH[:0], RATE_HZ, "not audio"),
        (SPEECH.astype(complex), RATE_HZ, "not audio"),
        (np.zeros((9, 9, 9)), RATE_HZ, "not audio"),
        (np.zeros((900, 65)), RATE_HZ, "65 channels"),
        (np.broadcast_to(0.0, 25 * 3600 * 8000), 8000, "24 hours"),
    ],
)
def test_bad_arrays_are_refused(array, rate_hz, cause):
    with pytest.raises(InputError, match=cause):
        read(Recording(array, rate_hz))


def test_a_file_that_hides_its_length_is_stopped_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sound, "MAX_DURATION_S", 2)
    with pytest.raises(InputError, match="longer than"):
        read(encode(tmp_path / "a.aac", SPEECH, RATE_HZ, "aac"))


@pytest.mark.parametrize("inner", [True, False])
def test_an_offset_goes_and_digital_silence_stays_zero(inner):
    padded = np.pad(SPEECH, 30 * RATE_HZ)
    samples, _ = read((np.pad(SPEECH + 0.2, 30 * RATE_HZ) if inner else padded + 0.2, RATE_HZ))
    assert not samples[: 30 * RATE_HZ].any() and not samples[-30 * RATE_HZ :].any()
    np.testing.assert_allclose(samples, padded, atol=1e-4)


@pytest.mark.parametrize("gain", [1, 0.1])
def test_clipping_is_found_at_any_gain(gain):
    loud = speech() * 12
    clipped_pct = 100 * np.mean(np.abs(loud) >= 1)
    assert (
        0.7 * clipped_pct < read((np.clip(loud, -1, 1) * gain, RATE_HZ))[1].facts.clipped_pct <= clipped_pct
    )
    assert read((loud * gain, RATE_HZ))[1].facts.clipped_pct < 0.001


def test_clipping_is_found_after_a_lossy_codec(tmp_path):
    path = encode(tmp_path / "a.m4a", np.clip(SPEECH * 12, -1, 1), RATE_HZ, "aac")
    assert read(path)[1].facts.clipped_pct > 1


def test_long_stereo_streams_in_small_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "_KEPT_BYTES", 2**20)
    path = wav_with_size(tmp_path / "a.wav", np.column_stack([0 * SPEECH, SPEECH]), RATE_HZ, lambda size: 0)
    with path.open("ab") as file:
        file.write(path.read_bytes()[-4 * len(SPEECH) :] * 149)
    reader = AudioReader(path)
    tracemalloc.start()
    length = sum(len(block) for block in reader.blocks(8000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (length, reader.facts.channel) == (600 * 8000, 2)
    assert peak < 25e6  # the samples fill 77 MB


def test_the_hash_is_that_of_the_whole_file(examples):
    path = examples / "june-fr-1.flac"
    assert sha256(Recording(path, spans=((0, 1),))) == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_span_in_a_long_flac_is_reached_without_decoding_the_rest(tmp_path, monkeypatch):
    path, decoded, add = write(tmp_path / "a.flac", hiss(3600 * 4000, -60), 4000), [], decoding.Batch.add
    monkeypatch.setattr(
        decoding.Batch, "add", lambda batch, frame: (decoded.append(frame.samples), add(batch, frame))
    )
    assert read(Recording(path, spans=((1800, 1801),)))[1].facts.duration_s == 3600
    assert 0 < sum(decoded) < 300 * 4000
