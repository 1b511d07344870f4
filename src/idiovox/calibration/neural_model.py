"""Gets the speaker model for the `neural` cue. This is the only download, and only on request."""

import hashlib
from pathlib import Path

from idiovox.cues.neural import check_model
from idiovox.errors import InputError, import_extra
from idiovox.recording import StrPath

REPOSITORY = "csukuangfj/speaker-embedding-models"
REVISION = "0743f301363dec56491a490f6d6cbc9d67f9a3bf"
FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
SHA256 = "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"
MOST_BYTES = 900 << 20


def read_model(path: StrPath) -> bytes:
    path = Path(path)
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise InputError(
            f"{path}: there is no such model file, or it is over 900 MB. Give an ONNX speaker model."
        )
    check_model(graph := path.read_bytes(), str(path))
    return graph


def fetch_default_model() -> bytes:
    """3D-Speaker's CAM++, from Hugging Face or from its cache on this machine."""
    hub = import_extra("huggingface_hub", extra="neural")
    try:
        path = hub.hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False)
    except Exception as error:  # the hub's errors come from several libraries
        raise InputError(
            f"{FILE} could not be fetched from {REPOSITORY} on Hugging Face ({type(error).__name__}). "
            "Download it yourself and give --neural-model FILE."
        ) from error
    if hashlib.sha256(Path(path).read_bytes()).hexdigest() != SHA256:
        raise InputError(f"{path} does not have the expected SHA-256. Delete it and try again.")
    return read_model(path)
