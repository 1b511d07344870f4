"""Files as they arrive: each format, wrong headers, damage and odd names."""

import socket
import struct

import numpy as np
import pytest
import soundfile
from audio_files import (
    EXACT_FORMS,
    FORMS,
    LOSSY_FORMS,
    RATE_HZ,
    TELEPHONE_FORMS,
    amr,
    encode,
    speech,
    wav_with_size,
    write,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.signal import correlate

from idiovox import InputError
from idiovox.io.audio.reader import AudioReader

SPEECH = speech(seconds=4)
PAUSED = np.concatenate([SPEECH[:32000], np.zeros(48000, np.float32), SPEECH[32000:]])


def read(path):
    reader = AudioReader(path)
    return np.concatenate(list(reader.blocks(RATE_HZ))), reader.facts


def lag_s_and_likeness(found, expected):
    sums = correlate(found, expected) / np.linalg.norm(found) / np.linalg.norm(expected)
    return (sums.argmax() - len(expected) + 1) / RATE_HZ, sums.max()


@pytest.mark.parametrize("form", EXACT_FORMS)
def test_exact_forms_give_the_samples(tmp_path, form):
    samples, facts = read(FORMS[form](tmp_path, SPEECH, RATE_HZ))
    np.testing.assert_allclose(samples, SPEECH, atol=0.015 if "48" in form else 2e-4)
    assert facts.duration_s == 4
    assert bool(facts.cautions) == any(word in form for word in ("stale", "stereo one", "stereo two"))


@pytest.mark.parametrize("form", LOSSY_FORMS | TELEPHONE_FORMS)
def test_coded_forms_keep_the_sound_and_its_times(tmp_path, form):
    samples, facts = read(FORMS[form](tmp_path, SPEECH, RATE_HZ))
    lag_s, likeness = lag_s_and_likeness(samples, SPEECH)
    assert abs(lag_s) <= {"vbr mp3 without header": 0.026, "amr": 0.006}.get(form, 0.0001)
    assert likeness > (0.7 if form == "amr" else 0.95)
    assert facts.duration_s == pytest.approx(4, abs=0.08)
    assert not facts.cautions or form == "amr"


@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ALAW", "IMA_ADPCM"]
)
def test_wav_samples_equal_libsndfiles(tmp_path, subtype):
    path = write(tmp_path / "a.wav", np.column_stack([SPEECH, SPEECH / 2]), RATE_HZ, subtype)
    expected = soundfile.read(path)[0][:, 0]
    np.testing.assert_allclose(
        read(path)[0], expected, atol=0.01 if subtype in ("PCM_U8", "IMA_ADPCM") else 3e-4
    )


@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW", "GSM610"])
@pytest.mark.parametrize("size", [0, 6500, 10**6, 0x7FFFF000])
def test_a_wav_is_read_to_its_real_end(tmp_path, subtype, size):
    facts = read(wav_with_size(tmp_path / "a.wav", SPEECH, 8000, lambda _: size, subtype))[1]
    assert facts.duration_s == 8
    assert any("cut off" in caution for caution in facts.cautions) == (size == 10**6)


@pytest.mark.parametrize("tail", [b"LIST" + struct.pack("<I", 4000) + b"x" * 4000, b"TAG" + b"x" * 125])
def test_what_follows_the_audio_of_a_wav_is_not_sound(tmp_path, tail):
    path = write(tmp_path / "a.wav", SPEECH, RATE_HZ)
    path.write_bytes(path.read_bytes() + tail)
    facts = read(path)[1]
    assert (facts.duration_s, facts.cautions) == (4, ())


@pytest.mark.parametrize("form", ["wav", "sphere", "48 kHz 24-bit flac", "gsm in wav", *LOSSY_FORMS])
def test_a_cut_off_file_is_reported(tmp_path, form):
    path = FORMS[form](tmp_path, SPEECH, RATE_HZ)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5 + 1])
    if form in ("m4a", "video"):  # their index is at the end
        with pytest.raises(InputError, match="cut off"):
            read(path)
    else:
        [caution] = read(path)[1].cautions
        assert "cut off after" in caution


@pytest.mark.parametrize("form", ["amr", "webm", "m4a"])
def test_left_out_packets_do_not_shift_the_times(tmp_path, form):
    if form == "amr":
        path = amr(tmp_path / "a.amr", PAUSED, RATE_HZ)
    else:
        codec = "libopus" if form == "webm" else "aac"
        path = encode(tmp_path / f"a.{form}", PAUSED, RATE_HZ, codec, drop=(2.5, 4.5))
    samples, facts = read(path)
    assert abs(lag_s_and_likeness(samples[80000:], PAUSED[80000:])[0]) < 0.006
    assert facts.duration_s == pytest.approx(7, abs=0.08)
    assert ["read as silence" in caution for caution in facts.cautions] == [True] * (form != "amr")


@pytest.mark.parametrize("form", ["flac", "mp3", "aiff"])
def test_tags_that_are_not_utf_8_do_no_harm(tmp_path, form):
    with soundfile.SoundFile(path := tmp_path / f"a.{form}", "w", RATE_HZ, 1) as file:
        file.title = "Entretien d'XXX"
        file.write(SPEECH)
    clean = read(path)[0]
    assert b"XXX" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"XXX", "été".encode("cp1252"), 1))
    np.testing.assert_array_equal(read(path)[0], clean)


def test_damage_inside_a_flac_does_not_shift_the_times(tmp_path):
    data = bytearray(write(tmp_path / "a.flac", SPEECH, RATE_HZ).read_bytes())
    data[20000:26000] = bytes(6000)
    (tmp_path / "a.flac").write_bytes(data)
    samples, facts = read(tmp_path / "a.flac")
    np.testing.assert_allclose(samples[-16000:], SPEECH[-16000:], atol=1e-3)
    assert facts.duration_s == 4 and "damaged" in facts.cautions[0]


@pytest.mark.parametrize(
    "name", ["a b é.flac", "録音 №1.FLAC", "-i.flac", "100%d.flac", "no suffix", "a.m3u8"]
)
def test_any_name_works(tmp_path, name):
    assert read(write(tmp_path / name, SPEECH, RATE_HZ, format="FLAC"))[1].duration_s == 4


@pytest.fixture
def listener():
    """A port of our own on loopback, which nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_like_a_url_is_a_path(tmp_path, monkeypatch, listener):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.flac", SPEECH, RATE_HZ)
    for name in (f"http://{listener}/a.flac", f"tcp://{listener}", "concat:a.flac", "file:a.flac"):
        with pytest.raises(InputError, match=r"no such file|cannot be opened"):
            read(name)


def test_a_playlist_opens_nothing(tmp_path, monkeypatch, listener):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "a.ts", SPEECH, RATE_HZ, "aac")
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"
    for name, text in [
        ("list.wav", "ffconcat version 1.0\nfile a.ts\n"),
        ("near.m3u8", hls.format("a.ts")),
        ("far.m3u8", hls.format(f"http://{listener}/a.ts")),
    ]:
        (tmp_path / name).write_text(text)
        with pytest.raises(InputError, match="playlist"):
            read(name)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", None, "no such file"),
        ("", None, "folder"),
        ("a.wav", b"", "empty"),
        ("a.mp3", b"Dear Sir or Madam,\n" * 500, "cannot be decoded"),
        ("a.flac", b"Dear Sir or Madam,\n" * 500, "cannot be decoded"),
        ("a.wav", b"RIFF\0\0\0\0WAVEfmt ", "cannot be decoded"),
        ("a.ul", bytes(range(256)) * 99, "cannot be decoded"),
        ("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n", "no sound track"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_audio_is_refused_by_name(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as error:
        read(tmp_path / name)
    assert str(tmp_path / name) in str(error.value)


def test_a_header_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="no audio"):
        read(write(tmp_path / "a.wav", SPEECH[:0], RATE_HZ))


@pytest.mark.parametrize("form", ["wav", "gsm in wav", "flac named wav", "aiff", "mp3", "m4a", "webm"])
def test_damaged_bytes_give_audio_or_a_message(tmp_path, form):
    path = FORMS[form](tmp_path, SPEECH[:8000], RATE_HZ)
    whole = path.read_bytes()

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(st.integers(-700, 100) | st.integers(0, 60), st.integers(0, 255), max_size=6))
    def check(changes):
        data = bytearray(whole)
        for place, byte in changes.items():
            data[place] = byte
        path.write_bytes(data)
        try:
            assert np.isfinite(read(path)[0]).all()
        except InputError as error:
            assert str(path) in str(error)

    check()
