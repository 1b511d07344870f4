"""Cuts a speaker model's ONNX graph before its pooling, so that its embedding can be split by phone."""

import itertools
from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from idiovox.cues.large_network import LINEAR_LAYER
from idiovox.dsp import network
from idiovox.stats.subspaces import unit_length

_CANDIDATES = 4  # of each kind, from the graph's end
_CUT_COSINE = 0.999  # models differ a little in how they take a standard deviation
_FRAMES = "idiovox.frames"


def cut_before_pooling(model: onnx.ModelProto, banks: Sequence[np.ndarray]) -> onnx.ModelProto | None:
    """The model up to its last frames, with its `LINEAR_LAYER`; None unless those give its embeddings of ``banks``.

    Exporters spell the pooling in many ways, so it is found by its values and not by its operators.
    """
    graph, whole = model.graph, model.SerializeToString()
    averaged = [node.input[0] for node in graph.node if node.op_type == "ReduceMean"][-_CANDIDATES:]
    joined = [node.output[0] for node in graph.node if node.op_type == "Concat"][-_CANDIDATES:]
    if not (averaged and joined):
        return None
    names, entrance = list(dict.fromkeys(averaged + joined)), network.session(whole).get_inputs()[0].name
    probe = network.session(part(model, entrance, names).SerializeToString())
    values = dict(zip(names, probe.run(names, {entrance: banks[0][None]}), strict=True))
    for frames, pooled, axis in itertools.product(dict.fromkeys(averaged), joined, (-1, 1)):
        if values[frames].ndim < 3:
            continue
        order = [0, axis % values[frames].ndim]
        order += [other for other in range(values[frames].ndim) if other not in order]
        means = values[frames].transpose(order)[0].mean(axis=0).ravel()
        found = values[pooled].ravel()
        if len(found) != 2 * len(means) or not np.allclose(found[: len(means)], means, atol=1e-3):
            continue
        if not (layer := _linear_layer(model, pooled, values[pooled].shape)):
            continue
        cut = part(model, entrance, [frames])
        _end_with_frames(cut.graph, order, len(means), layer)
        if agreement(embeddings(cut, banks), [network.run(whole, bank) for bank in banks]) >= _CUT_COSINE:
            return cut
    return None


def part(model: onnx.ModelProto, entrance: str, exits: Sequence[str]) -> onnx.ModelProto:
    """What lies between some tensors. ``onnx.utils.Extractor`` would need their shapes, which are often unknown."""
    needed, nodes = set(exits), []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output) - {entrance}:
            nodes.append(node)
            needed.update(node.input)
    declared = [value for value in model.graph.input if value.name == entrance]
    graph = helper.make_graph(
        nodes[::-1],
        model.graph.name,
        declared or [_floats(entrance)],
        [helper.make_empty_tensor_value_info(name) for name in exits],
        [weights for weights in model.graph.initializer if weights.name in needed],
    )
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=max(model.ir_version, 4))


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)


def _linear_layer(model: onnx.ModelProto, pooled: str, shape: tuple[int, ...]) -> list[np.ndarray] | None:
    """The projection and the bias that the graph's end would be, if it were linear."""
    size = int(np.prod(shape))
    one_hot = (np.eye(1, size, place, np.float32) for place in range(-1, size))
    try:
        end = network.session(part(model, pooled, [model.graph.output[0].name]).SerializeToString())
        rows = np.array([end.run(None, {pooled: row.reshape(shape)})[0].ravel() for row in one_hot])
    except Exception:  # the end reads more than the pooled values
        return None
    return [(rows[1:] - rows[0]).T, rows[0]]


def _end_with_frames(graph: onnx.GraphProto, order: list[int], width: int, layer: list[np.ndarray]) -> None:
    graph.node.extend(
        [
            helper.make_node("Transpose", [graph.output.pop().name], ["idiovox.in_time"], perm=order),
            helper.make_node("Reshape", ["idiovox.in_time", "idiovox.shape"], [_FRAMES]),
        ]
    )
    graph.initializer.append(numpy_helper.from_array(np.array([0, 0, width], np.int64), "idiovox.shape"))
    graph.initializer.extend(map(numpy_helper.from_array, layer, LINEAR_LAYER, strict=True))
    graph.output.extend(map(_floats, (_FRAMES, *LINEAR_LAYER)))


def embeddings(model: onnx.ModelProto, banks: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Of a whole model or a cut one."""
    session, found = network.session(model.SerializeToString()), []
    for bank in banks:
        (first,), *layer = session.run(None, {session.get_inputs()[0].name: bank[None]})
        cut = model.graph.output[0].name == _FRAMES
        found.append(layer[0] @ np.r_[first.mean(axis=0), first.std(axis=0)] + layer[1] if cut else first)
    return found


def agreement(ones: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> float:
    return float(np.vecdot(unit_length(np.array(ones)), unit_length(np.array(others))).mean())
