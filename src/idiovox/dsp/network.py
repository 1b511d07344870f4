"""Runs ONNX networks over spectrograms of any length."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import onnxruntime

_BLOCK = 2400  # frames; with the context, a multiple of every network's stride
_CONTEXT = 40  # frames on each side, more than any of our networks sees


@functools.lru_cache(maxsize=4)
def session(graph: bytes) -> onnxruntime.InferenceSession:
    """A session on one thread: recordings run side by side, and results don't depend on the core count."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that imported it before idiovox
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # every input has another length
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def run(graph: bytes, frames: np.ndarray) -> np.ndarray:
    """The network's first output for one input of shape (frames, bands)."""
    network = session(graph)
    return network.run(None, {network.get_inputs()[0].name: frames[None]})[0][0]


def run_in_blocks(
    graph: bytes, frames_at: Callable[[slice], np.ndarray], count: int, *, stride: int = 1
) -> Iterator[tuple[slice, np.ndarray]]:
    """Each block of ``count`` frames, with one row of output for every ``stride`` of them."""
    for start in range(0, count, _BLOCK):
        stop, first = min(start + _BLOCK, count), max(start - _CONTEXT, 0)
        output = run(graph, frames_at(slice(first, stop + _CONTEXT)))
        yield slice(start, stop), output[(start - first) // stride : -((first - stop) // stride)]
