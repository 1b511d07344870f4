import pickle
import sys

import numpy as np
import pytest
import soundfile
import soxr

import idiovox
from idiovox.errors import import_extra
from idiovox.runs.workers import attempt


@pytest.mark.parametrize("cause", ["ChannelNeeded", "SeveralVoices", "SharedAudio", "UnusableSpeech"])
def test_an_error_comes_back_from_a_worker_with_its_type_and_its_parts(cause):
    def fail(subject):
        raise kind("it is {odd}.", "Give {channel}.", subject=subject)

    kind = getattr(idiovox, f"{cause}Error")
    error = pickle.loads(pickle.dumps(attempt(fail, "{channel}.wav")))
    assert type(error) is kind and isinstance(error, idiovox.InputError)
    assert str(error) == "{channel}.wav: it is {odd}. Give --channel."
    assert error.worded(str.upper) == "{channel}.wav: it is {odd}. Give CHANNEL."


def test_a_file_s_name_is_not_taken_for_an_option(cli, voices, examples, tmp_path):
    man = soxr.resample(voices["june-fr-1"][:96000], 12000, 16000)[:96000]
    path = tmp_path / "call--speaker-2--channel.wav"
    soundfile.write(path, np.column_stack([voices["allison-es"][:96000], man]), 16000)
    status, _, err = cli("compare", path, examples / "june-fr-2.flac")
    assert status == 2
    assert path.name in err and "--known-channel" in err


def test_a_missing_extra_is_no_input_error(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(idiovox.ResourceError, match="'web' extra") as raised:
        import_extra("uvicorn", extra="web")
    assert not isinstance(raised.value, idiovox.InputError)
    assert cli("serve")[0] == 1
