"""Takes in the speaker model for the `neural` cue: gets it, checks it, and prepares it once for a system."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from idiovox.calibration.downloads import Download, checked, unreachable
from idiovox.cues.large_network import LEAST_FRAMES, NOTE, FrontEnd, Preparation, filter_banks, preparation
from idiovox.cues.source import Networks
from idiovox.dsp import network
from idiovox.dsp.features import RATE_HZ
from idiovox.dsp.kaldi import BANDS
from idiovox.engine.refusals import refusal
from idiovox.errors import InputError, UnusableSpeechError, import_extra
from idiovox.phones.speech import analyse_sound, label_speech
from idiovox.recording import Entry, Recording, StrPath

REPOSITORY = "csukuangfj/speaker-embedding-models"
REVISION = "0743f301363dec56491a490f6d6cbc9d67f9a3bf"
FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
MODEL = Download(
    f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE}",
    28,
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)
MOST_BYTES = 900 << 20
_NARROW_TOP_HZ = 3900
_PROBES, _PROBE_FRAMES = 12, 400
_REMEDY = "Give a WeSpeaker or 3D-Speaker model for 16 kHz, as ONNX."


def fetch_default_model(wanted: Sequence[Download] = (MODEL,)) -> bytes:
    """3D-Speaker's CAM++: from the folder of downloads, else from Hugging Face or its cache on this machine."""
    if MODEL.path.exists():
        return checked(MODEL.path, MODEL).read_bytes()
    hub = import_extra("huggingface_hub", extra="neural")
    # For a program that imported it before idiovox.
    vars(import_extra("huggingface_hub.constants", extra="neural"))["HF_HUB_DISABLE_TELEMETRY"] = True
    try:
        path = hub.hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False)
    except Exception as error:  # the hub's errors come from several libraries
        raise unreachable(MODEL, error, wanted) from error
    return checked(Path(path), MODEL).read_bytes()


def read_model(path: StrPath) -> bytes:
    """Refuses a file that is not a speaker model of (batch, frames, 80) filter banks at 16 kHz."""
    path = Path(path)
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise InputError("there is no such model file, or it is over 900 MB.", _REMEDY, subject=path)
    graph, noise = (
        path.read_bytes(),
        np.random.default_rng(0).standard_normal((LEAST_FRAMES, BANDS), np.float32),
    )
    try:
        embedding = network.run(graph, noise)
    except Exception as error:  # ONNX Runtime's errors have no common class
        cause = f"it is not a speaker model that idiovox can run: {error}"
        raise InputError(cause, _REMEDY, subject=path) from error
    if embedding.ndim != 1 or len(embedding) < 16 or not np.isfinite(embedding).all():
        raise InputError("it does not turn filter banks into one embedding.", _REMEDY, subject=path)
    try:
        front_end_of(graph)
    except ValueError as error:
        raise InputError(
            f"its metadata asks for {error}, which idiovox lacks.", _REMEDY, subject=path
        ) from error
    return graph


def front_end_of(graph: bytes) -> FrontEnd:
    """From the keys that sherpa-onnx reads. Raises ValueError, with the key, for what cannot be given.

    WeSpeaker trains with Hamming's window and without each band's mean, though no key says so. Its own exports
    have no metadata at all, and are known by the names of their ends.
    """
    session = network.session(graph)
    said = session.get_modelmeta().custom_metadata_map
    ends = (session.get_inputs()[0].name, session.get_outputs()[0].name)
    wespeaker = said["framework"] == "wespeaker" if "framework" in said else ends == ("feats", "embs")
    known = {
        "framework": ("wespeaker", "3d-speaker"),
        "sample_rate": (str(RATE_HZ),),
        "normalize_samples": ("0", "1"),
        "feature_normalize_type": ("", "global-mean"),
    }
    for key, values in known.items():
        if said.get(key, values[0]) not in values:
            raise ValueError(f"{key} = {said[key]}")
    whole_numbers = said.get("normalize_samples", "0" if wespeaker else "1") == "0"
    centring = said.get("feature_normalize_type", "" if "framework" in said else "global-mean")
    return FrontEnd(wespeaker, 32768.0 if whole_numbers else 1.0, wespeaker or bool(centring), _NARROW_TOP_HZ)


def prepared_model(graph: bytes, recordings: Sequence[Recording], labeller: bytes) -> bytes:
    """The graph as a system stores it. Each change is tried on speech from ``recordings``."""
    onnx = import_extra("onnx", extra="neural")
    from idiovox.calibration.neural_graph import cut_before_pooling
    from idiovox.calibration.neural_speed import quickened

    front_end, model = front_end_of(graph), onnx.load_from_string(graph)
    banks = _probes(recordings, front_end, labeller)
    cut = cut_before_pooling(model, banks[:4])
    model, eight_bit = quickened(cut or model, banks)
    note = Preparation(hashlib.sha256(graph).hexdigest(), front_end, cut is not None, eight_bit)
    onnx.helper.set_model_props(model, {NOTE: msgspec.json.encode(note).decode()})
    return model.SerializeToString()


def with_model(
    networks: Networks, graph: bytes, entries: Sequence[Entry], on_caution: Callable[[str], object]
) -> Networks:
    """A system's networks with this model, which must be the one that they hold, if they hold any."""
    stored = networks.neural or prepared_model(graph, [e.recording for e in entries], networks.labeller)
    found = preparation(stored)
    if found.source_sha256 != hashlib.sha256(graph).hexdigest():
        raise InputError(
            f"The system was calibrated with another neural model (SHA-256 {found.source_sha256}).",
            "Give that one, or start from the default system.",
        )
    if not found.cut:
        on_caution(
            "The model cannot be cut before a mean, a standard deviation and a linear layer, so its evidence "
            "stays one term and is not split by phone."
        )
    return replace(networks, neural=stored)


def _probes(recordings: Sequence[Recording], front_end: FrontEnd, labeller: bytes) -> list[np.ndarray]:
    banks = []
    for row in np.random.default_rng(0).permutation(len(recordings)):
        speech = label_speech(analyse_sound(recordings[row]), labeller)
        if not refusal(speech):
            bank = next(filter_banks(speech, front_end))[1][:_PROBE_FRAMES]
            banks.append(bank - front_end.centred * bank.mean(axis=0))
        if len(banks) == _PROBES:
            break
    if len(banks) < 2:
        raise UnusableSpeechError(
            "The corpus holds next to no usable speech.", "Check it with idiovox inspect."
        )
    return banks
