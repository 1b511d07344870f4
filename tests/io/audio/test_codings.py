"""Every coding gives its own sound at its own times, or a refusal that names it."""

import re
import shutil

import av
import numpy as np
import pytest
import soundfile
import soxr
from audio_files import RATE_HZ, encode, speech, wav_with_size, write
from scipy.signal import correlate

from idiovox import InputError, Recording
from idiovox.io.audio.reader import AudioReader

SPEECH, OTHER = speech(seconds=2), speech("june-fr-2", seconds=2)
NARROW = soxr.resample(SPEECH, RATE_HZ, 8000)


def read(recording, rate_hz=8000):
    reader = AudioReader(recording)
    return np.concatenate(list(reader.blocks(rate_hz))), reader.facts


def likeness(found, expected):
    return correlate(found, expected).max() / np.linalg.norm(found) / np.linalg.norm(expected)


def is_audio_encoder(name):
    try:
        return av.Codec(name, "w").type == "audio"
    except ValueError:
        return False


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", "W64", "AU", "AIFF", "CAF", "NIST"])
def test_all_that_libsndfile_writes(tmp_path, container):
    count = 0
    for subtype in soundfile.available_subtypes(container):
        for endian in ("LITTLE", "BIG") if container in ("WAV", "AU", "NIST") else ("FILE",):
            if "DWVW" in subtype:  # libsndfile cannot read it back
                continue
            try:
                path = write(tmp_path / "a.wav", NARROW, 8000, subtype, format=container, endian=endian)
            except ValueError, soundfile.SoundFileError:
                continue
            samples, facts = read(path)
            assert likeness(samples, NARROW) > 0.98, (subtype, endian)
            assert (facts.duration_s, facts.cautions) == (pytest.approx(2, abs=0.05), ()), (subtype, endian)
            count += 1
    assert count >= 6


@pytest.mark.parametrize("channels", [1, 2])
def test_all_that_ffmpeg_writes_into_wav(tmp_path, channels):
    samples, refused, count = SPEECH if channels == 1 else np.column_stack([SPEECH, SPEECH]), {}, 0
    for codec in filter(is_audio_encoder, sorted(av.codecs_available)):
        bit_rate = {"g723_1": 6300, "g726": 32000, "wmav1": 64000, "wmav2": 64000}.get(codec)
        for rate_hz in (8000, 16000, 44100):
            try:
                path = encode(tmp_path / "a.wav", samples, RATE_HZ, codec, to_hz=rate_hz, bit_rate=bit_rate)
            except av.FFmpegError, ValueError:
                continue
            count += 1
            try:
                found, facts = read(Recording(path, channel=1))
                assert (likeness(found, NARROW) > 0.95, facts.cautions) == (True, ()), (codec, rate_hz)
            except InputError as error:
                refused[codec] = str(error)
    assert count > 40
    assert set(refused) <= {"aac"}  # FFmpeg writes its frames with nothing to tell them apart
    assert all(f"as {codec}" in message for codec, message in refused.items())


@pytest.mark.parametrize("size", [0, 2000, 10**6])
def test_g721_is_read_to_its_real_end_and_by_spans(tmp_path, size):
    path = wav_with_size(tmp_path / "a.wav", NARROW, 8000, lambda _: size, "G721_32")
    samples, facts = read(Recording(path, spans=((1, 1.5),)))
    assert facts.duration_s == pytest.approx(2, abs=0.02)
    assert np.corrcoef(samples, NARROW[8000:12000])[0, 1] > 0.99


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"\x02#!SILK_V3", "SILK"),
        (b"\x06dss", "DSS"),
        (b"\x03ds2", "DS2"),
        (
            b"NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 1\n"
            b"sample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n",
            "sph2pipe",
        ),
        (
            b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x34\x12\1\0\x40\x1f\0\0\x40\x1f\0\0\1\0\x08\0data\0\0\0\0",
            "tag 0x1234",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_intact_file_of_another_format_is_named_and_not_called_damaged(tmp_path, content, named):
    (path := tmp_path / "a.amr").write_bytes(content + bytes(4000))
    with pytest.raises(InputError, match=named) as error:
        read(path)
    assert "damaged" not in error.value.cause


@pytest.mark.parametrize("suffix", ["aac", "mp3"])
@pytest.mark.parametrize(("channels", "rate_hz"), [(2, 16000), (1, 32000), (2, 32000)])
def test_each_part_of_joined_files_is_read_as_it_is_alone(tmp_path, suffix, channels, rate_hz):
    options = {"muxer": {"write_xing": "0", "id3v2_version": "0"}} if suffix == "mp3" else {}
    later = np.column_stack([SPEECH, OTHER]) if channels == 2 else OTHER
    first = encode(tmp_path / f"1.{suffix}", SPEECH, RATE_HZ, suffix, **options)
    second = encode(tmp_path / f"2.{suffix}", later, RATE_HZ, suffix, to_hz=rate_hz, **options)
    change_s = read(first)[1].duration_s
    (joined := tmp_path / f"a.{suffix}").write_bytes(first.read_bytes() + second.read_bytes())
    with pytest.raises(InputError, match="changes from mono at 16000 Hz") as error:
        read(joined)
    assert float(re.findall(r"at 0:(\S+),", str(error.value))[0]) == pytest.approx(
        change_s, abs=0.08
    )  # a frame
    assert likeness(read(Recording(joined, spans=((0, change_s),)))[0], NARROW) > 0.97
    samples, facts = read(Recording(joined, spans=((round(change_s, 1), 9),), channel=channels))
    assert (facts.rate_hz, facts.channels) == (rate_hz, channels)
    assert likeness(samples, read(Recording(second, channel=channels))[0]) > 0.99
    if channels == 2:
        with pytest.raises(InputError, match="different talkers"):
            read(Recording(joined, spans=((change_s, 9),)))


def delayed(source, target, delay_s, from_s):
    """The same packets, of which the sound's come later from one time on."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in old.demux():
            if packet.pts is not None:
                if packet.stream.type == "audio" and packet.pts * packet.time_base >= from_s:
                    packet.pts = packet.dts = packet.pts + round(delay_s / packet.time_base)
                packet.stream = streams[packet.stream.index]
                new.mux(packet)
    return target


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(("delay_s", "from_s"), [(3.9, -1), (700, -1), (700, 0.5)])
def test_times_stay_true_after_a_late_start_or_a_long_gap(tmp_path, suffix, delay_s, from_s):
    source = encode(tmp_path / "a.mp4", SPEECH, RATE_HZ, "aac", video=True)
    path = delayed(source, tmp_path / f"b.{suffix}", delay_s, from_s)
    samples, facts = read(Recording(path, spans=((delay_s + 0.8, delay_s + 1.8),)))
    assert likeness(samples, NARROW[6400:14400]) > 0.9
    assert ["skip 700.0 s" in caution for caution in facts.cautions] == [True] * (from_s > 0)


def test_an_archive_of_recordings_is_not_played_as_one(tmp_path):
    (tmp_path / "in").mkdir()
    encode(tmp_path / "in" / "a.mp3", SPEECH, RATE_HZ, "libmp3lame")
    for kind in ("zip", "tar"):
        with pytest.raises(InputError, match="archive"):
            read(shutil.make_archive(tmp_path / "all", kind, tmp_path / "in"))


def test_a_chained_ogg_is_not_called_cut_off(tmp_path):
    parts = [
        encode(tmp_path / "a.ogg", samples, RATE_HZ, "libopus").read_bytes()
        for samples in (SPEECH, np.column_stack([SPEECH, OTHER]))
    ]
    (tmp_path / "a.ogg").write_bytes(b"".join(parts))
    (caution,) = read(tmp_path / "a.ogg")[1].cautions
    assert "first 2.0 s" in caution and "joined" in caution
