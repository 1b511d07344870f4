"""Reads a system's trait network back from its 8-bit graph, so that its training can go on."""

from collections.abc import Iterator

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from idiovox.cues.source import Networks

from .loop import on_device

_USUAL_WEIGHT = 0.06  # the size at which training holds a kernel's weights


def _convolutions(graph: bytes) -> Iterator[list[Tensor]]:
    """The weights and the bias of each, with its normalisation folded in."""
    parsed = onnx.load_from_string(graph).graph
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in parsed.initializer}
    sources = {node.output[0]: node.input for node in parsed.node}
    for node in parsed.node:
        if node.op_type == "Conv":
            parts = ([stored[name].astype(np.float32) for name in sources[one]] for one in node.input[1:])
            yield [on_device(((values.T - zero) * step).T) for values, step, zero in parts]


def restore(model: nn.Module, networks: Networks, examples: Tensor) -> None:
    """Make ``model`` compute what the graph does, with normalisations that fit ``examples`` of its input."""
    kernels = list(_convolutions(networks.traits))
    grouped, bias = kernels[0]  # as `export` spreads it over groups of four bands
    kernels[0] = [grouped.permute(0, 2, 3, 1).flatten(2)[:32, None, :, 2:7], bias[:32]]
    plain, norms = (
        [m for m in model.modules() if isinstance(m, kind)] for kind in (nn.Conv2d, nn.BatchNorm2d)
    )
    for layer, norm, (weights, bias) in zip(plain, norms, kernels, strict=True):
        norm.weight[:] = weights.square().mean((1, 2, 3)).sqrt() / _USUAL_WEIGHT + 1e-9
        layer.weight[:], norm.bias[:] = weights / norm.weight[:, None, None, None], bias

    def fit(norm: nn.Module, inputs: tuple[Tensor]) -> None:
        norm.running_var, norm.running_mean = torch.var_mean(inputs[0].float().transpose(0, 1).flatten(1), 1)
        spread = (norm.running_var + norm.eps).sqrt()
        if norm.affine:
            norm.bias += norm.weight * norm.running_mean
            norm.weight *= spread
        else:
            model.projection.weight[:] = on_device(networks.projection.copy()) * spread

    hooks = [norm.register_forward_pre_hook(fit) for norm in (*norms, model.pooled_norm)]
    model.eval().embedding(examples)
    for hook in hooks:
        hook.remove()
