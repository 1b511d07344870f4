"""Explained, calibrated speaker comparison. The public names are listed in ``__init__.pyi``."""

import os

import lazy_loader

# Each reads its switch when it is imported. ONNX Runtime would store a device identifier, to send to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Names load on first use, so that `idiovox --help` imports no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
