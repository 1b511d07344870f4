import os
import subprocess
import sys
from types import SimpleNamespace

from idiovox.dsp import network


def test_importing_idiovox_switches_telemetry_off_before_either_library_loads():
    clean = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    script = """
import os, sys, idiovox
assert not {"onnxruntime", "huggingface_hub"} & set(sys.modules)
assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"
"""
    subprocess.run([sys.executable, "-c", script], env=clean, check=True)


def test_a_runtime_that_was_imported_first_is_silenced_before_any_session(monkeypatch):
    calls = []
    runtime = SimpleNamespace(
        disable_telemetry_events=lambda: calls.append("off"),
        SessionOptions=SimpleNamespace,
        InferenceSession=lambda *graph, **options: calls.append("session"),
    )
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime)
    network.session.__wrapped__(b"")
    assert calls == ["off", "session"]
