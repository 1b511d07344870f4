"""Turns a trained network into an ONNX graph with 8-bit convolutions."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn
from torch.nn import functional

from .layers import regrouped


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, inputs: Sequence[np.ndarray]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"mel": mel[None]} for mel in self._inputs), None)


class _FourBandsAtOnce(nn.Module):
    """A network's first convolution, with its ReLU, as the same sums over groups of four bands.

    ONNX Runtime's fast 8-bit kernel needs four input channels. With one, this layer is four times as slow.
    """

    def __init__(self, first: nn.Sequential) -> None:
        super().__init__()
        plain = nn.utils.fuse_conv_bn_eval(*first)
        # Three groups span 12 bands, and each group gives two of the outputs, two bands apart.
        spans = torch.cat([functional.pad(plain.weight[:, 0], (start, 7 - start)) for start in (2, 4)])
        self.channels = plain.out_channels
        self.grouped = nn.Conv2d(4, len(spans), (5, 3), (2, 1), (2, 1))
        self.grouped.load_state_dict(
            {"weight": spans.unflatten(2, (3, 4)).permute(0, 3, 1, 2), "bias": plain.bias.repeat(2)}
        )

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        maps = self.grouped(regrouped(mel, bands=16, channels=4)).relu()
        return regrouped(maps, bands=32, channels=self.channels)


def _for_inference(model: nn.Module) -> nn.Module:
    model = copy.deepcopy(model).eval()
    first = next(name for name, layer in model.named_modules() if isinstance(layer, nn.Conv2d))
    opening = model.get_submodule(first.rsplit(".", 2)[0])
    opening[0], opening[1] = _FourBandsAtOnce(opening[0]), nn.Identity()
    return model.eval()


def exported(model: nn.Module, examples: Sequence[np.ndarray]) -> bytes:
    """The graph, with activation ranges taken from ``examples`` of shape (frames, 64).

    Weights take 7 bits, so that processors without VNNI instructions cannot overflow and give other numbers.
    """
    with tempfile.TemporaryDirectory() as folder:
        plain, small = Path(folder, "plain.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            _for_inference(model),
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
