import numpy as np
import pytest
from audio_files import RATE_HZ, encode, far_microphone, hiss, speech, write

from idiovox import InputError, Recording
from idiovox.io.audio.reader import AudioReader

A, B, SAME_VOICE = (speech(name, seconds=12) for name in ("allison-en-1", "june-fr-1", "allison-en-2"))
TIMES = np.arange(len(A)) / RATE_HZ
A_TURNS, B_TURNS = A * (TIMES % 6 < 3), B * (TIMES % 6 >= 3)
HUM = 0.05 * np.sin(2 * np.pi * 300 * TIMES)


def chosen(*channels, **selection):
    reader = AudioReader(Recording(np.column_stack(channels), RATE_HZ, **selection))
    list(reader.blocks())
    return reader.facts.channel


DIFFERENT = {
    "in turns": (A_TURNS, B_TURNS),
    "at once": (A, B),
    "like voices at once": (A, SAME_VOICE),
    "in noise": (A_TURNS + hiss(len(A), -42), B_TURNS + hiss(len(A), -42, 1)),
    "with crosstalk": (A_TURNS + B_TURNS / 10, B_TURNS + A_TURNS / 10),
    "panned": (A_TURNS + B_TURNS * 0.4, B_TURNS + A_TURNS * 0.4),
    "one faint": (A_TURNS, B_TURNS / 30),
    "one brief": (A * (TIMES > 2), B * (TIMES < 1.5)),
    "a microphone each": (
        A_TURNS + far_microphone(B_TURNS, RATE_HZ) / 2,
        B_TURNS + far_microphone(A_TURNS, RATE_HZ) / 2,
    ),
    "third channel": (A_TURNS, A_TURNS, B_TURNS),
}


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_talkers_are_never_mixed(case):
    with pytest.raises(InputError, match="--channel"):
        chosen(*DIFFERENT[case])
    assert chosen(*DIFFERENT[case], channel=2) == 2


@pytest.mark.parametrize(
    ("other", "best"),
    [
        (A, 1),
        (A / 8, 2),
        (np.roll(A, 160) + hiss(len(A), -35), 2),
        (np.diff(A, prepend=0), 2),
        (far_microphone(A, RATE_HZ, reverb_s=0.7, direct_db=-6), 2),
        (HUM, 2),
        (0 * A + 0.3, 2),
        (hiss(len(A), -70) + (np.arange(len(A)) == 9000), 2),
    ],
)
def test_of_one_source_the_clearest_channel_is_used(other, best):
    assert chosen(other, A) == best


def test_only_the_selected_times_decide():
    assert chosen(A_TURNS, B_TURNS, spans=((3, 6), (9, 12))) == 2


@pytest.mark.parametrize("length", [10, 2000, 32000])
def test_silent_or_tiny_stereo_is_left_for_later_checks(length):
    assert chosen(np.zeros(length), np.zeros(length)) == 1
    assert chosen(hiss(length, -20), hiss(length, -20)) == 1


def test_a_codecs_leak_into_a_silent_channel_is_not_a_talker(tmp_path):
    for name, codec in [("a.mp3", "libmp3lame"), ("a.opus", "libopus")]:
        reader = AudioReader(
            encode(tmp_path / name, np.column_stack([0 * A, A]), RATE_HZ, codec, bit_rate=24000)
        )
        list(reader.blocks())
        assert reader.facts.channel == 2


@pytest.mark.parametrize("channel", [0, 3, -1, 1.5])
def test_a_channel_that_is_not_there_is_refused(channel):
    with pytest.raises(InputError, match="counts from 1"):
        chosen(A, B, channel=channel)


@pytest.mark.parametrize("name", ["a.flac", "a.caf"])
def test_many_channels_need_a_choice(tmp_path, name):
    count = 8 if name == "a.flac" else 12
    path = write(tmp_path / name, np.outer(A[:16000], np.arange(count) == 6), RATE_HZ)
    np.testing.assert_allclose(next(AudioReader(Recording(path, channel=7)).blocks()), A[:16000], atol=1e-3)
    if count > 8:
        with pytest.raises(InputError, match="12 channels"):
            next(AudioReader(path).blocks())
