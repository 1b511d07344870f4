"""Rewrites a speaker model's ONNX graph to run faster. A change is kept only if the embeddings stay."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from idiovox.calibration.neural_graph import agreement, embeddings, part

_EXACT_COSINE, _EIGHT_BIT_COSINE = 0.9999, 0.98
_LEAST_WEIGHTS = 10_000  # a smaller convolution along time loses more by converting than it gains
_REPEATING = ("Unsqueeze", "Expand", "Reshape", "Slice")
_POINTWISE = ("Add", "Conv", "Relu", "Sigmoid")


def quickened(model: onnx.ModelProto, banks: Sequence[np.ndarray]) -> tuple[onnx.ModelProto, bool]:
    """The model made faster, and whether 8 bits were close enough to use.

    Half of ``banks`` set the ranges of the numbers, and the other half judge each change.
    """
    expected, kept = embeddings(model, banks[1::2]), False
    for change, least in (
        (_gating_by_segments, _EXACT_COSINE),
        (lambda model: _in_eight_bits(model, banks[::2]), _EIGHT_BIT_COSINE),
    ):
        try:
            changed = change(model)
            kept = bool(changed and agreement(embeddings(changed, banks[1::2]), expected) >= least)
        except Exception:  # ONNX Runtime's errors have no common class
            kept = False
        model = changed if changed and kept else model
    return model, kept


def _settings(node: onnx.NodeProto) -> dict[str, onnx.AttributeProto]:
    return {setting.name: setting for setting in node.attribute}


def _gating_by_segments(original: onnx.ModelProto) -> onnx.ModelProto:
    """CAM++ repeats each segment's mean for all its frames, and then makes a gate of every copy. Make it once."""
    (model := onnx.ModelProto()).CopyFrom(original)
    nodes, readers = list(model.graph.node), defaultdict(list)
    for node in nodes:
        for name in node.input if node.op_type != "Shape" else ():
            readers[name].append(node)

    def following(node: onnx.NodeProto, kinds: Sequence[str]) -> list[onnx.NodeProto]:
        after = readers[node.output[0]]
        return (
            [after[0], *following(after[0], kinds)] if len(after) == 1 and after[0].op_type in kinds else []
        )

    added = {}
    for pool in (node for node in nodes if node.op_type == "AveragePool"):
        repeating = following(pool, _REPEATING)
        if tuple(node.op_type for node in repeating) != _REPEATING:
            continue
        if not (gate := following(trim := repeating[-1], _POINTWISE)):
            continue
        if counting := _settings(pool).get("count_include_pad"):
            counting.i = 0  # there is none to count, and the other way is slow
        name, frames = gate[-1].output[0], _settings(pool)["kernel_shape"].ints[0]
        once, none, scales, repeated = (f"{name}.{end}" for end in ("once", "none", "scales", "repeated"))
        gate[0].input[list(gate[0].input).index(trim.output[0])], gate[-1].output[0] = pool.output[0], once
        factors = (np.array(values, np.float32) for values in ([], [1, 1, frames]))
        model.graph.initializer.extend(map(numpy_helper.from_array, factors, (none, scales), strict=True))
        nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        added[once] = [
            helper.make_node("Resize", [once, none, scales], [repeated], **nearest),
            helper.make_node("Slice", [repeated, *trim.input[1:]], [name]),
        ]
    del model.graph.node[:]
    model.graph.node.extend(one for node in nodes for one in (node, *added.get(node.output[0], ())))
    trimmed = part(model, model.graph.input[0].name, [end.name for end in model.graph.output])
    del trimmed.graph.output[:]
    trimmed.graph.output.extend(model.graph.output)
    return trimmed


def _in_eight_bits(model: onnx.ModelProto, banks: Sequence[np.ndarray]) -> onnx.ModelProto | None:
    """The large convolutions, and what lies between them. The first reads the filter banks, and keeps its precision."""
    from onnxruntime import quantization

    large = {w.name for w in model.graph.initializer if len(w.dims) == 4 or np.prod(w.dims) >= _LEAST_WEIGHTS}
    nodes, outputs = [], set[str]()
    for place, node in enumerate(model.graph.node):
        convolves = node.op_type == "Conv" and node.input[1] in large
        if convolves or (node.op_type in ("Add", "Relu") and outputs.issuperset(node.input)):
            node.name = node.name or f"idiovox.{place}"
            nodes.append(node)
            outputs.update(node.output)
    if len(convolutions := [place for place, node in enumerate(nodes) if node.op_type == "Conv"]) < 2:
        return None
    feeds = ({model.graph.input[0].name: bank[None]} for bank in banks)

    class Reader(quantization.CalibrationDataReader):
        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(feeds, None)

    logging.disable(logging.WARNING)  # its advice goes to the root logger
    try:
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(model, path := Path(folder, "model.onnx"))
            quantization.quantize_static(
                path,
                path,
                Reader(),
                quant_format=quantization.QuantFormat.QOperator,
                op_types_to_quantize=["Conv", "Add", "Relu"],
                nodes_to_quantize=[node.name for node in nodes[convolutions[1] :]],
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # or some processors' sums overflow, and results depend on the machine
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)
