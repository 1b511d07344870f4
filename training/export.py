"""Turns a trained network into an ONNX graph with 8-bit convolutions."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, inputs: Sequence[np.ndarray]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"mel": mel[None]} for mel in self._inputs), None)


def exported(model: nn.Module, examples: Sequence[np.ndarray]) -> bytes:
    """The graph, with activation ranges taken from ``examples`` of shape (frames, 64).

    Weights take 7 bits, so that processors without VNNI instructions cannot overflow and give other numbers.
    """
    with tempfile.TemporaryDirectory() as folder:
        plain, small = Path(folder, "plain.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            model.eval(),
            (torch.from_numpy(examples[0][None]),),
            plain,
            dynamo=False,
            opset_version=17,
            input_names=["mel"],
            dynamic_axes={"mel": {1: "frames"}},
        )
        nodes = [node.name for node in onnx.load(plain).graph.node if node.op_type in ("Conv", "Add", "Relu")]
        quantization.quantize_static(
            plain,
            small,
            _Examples(examples),
            nodes_to_quantize=nodes,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
        )
        return small.read_bytes()
