"""Tiny ONNX speaker models with random weights, built as the large ones are."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def speaker_model(seed=0, *, end="linear", ends=("x", "embedding"), **metadata):
    """Planar convolutions, a gate for each 20 frames as in CAM++, pooling, a linear layer and ``end``."""
    rng, node = np.random.default_rng(seed), helper.make_node
    shapes = {"first": (4, 1, 3, 3), "second": (4, 4, 3, 3), "gate": (80, 80, 1), "w": (160, 32), "b": (32,)}
    values = {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()}
    values |= {"one": np.array([1]), "flat": np.array([0, -1]), "nearly": np.float32(1.005)}
    values |= {"rows": np.array([0, 80, -1]), "copies": np.array([1, 1, 1, 20]), "gate": values["gate"] / 10}
    values |= {"zero": np.array([0]), "two": np.array([2]), "three": np.array([3])}
    nodes = [
        node("Transpose", [ends[0]], ["bands"], perm=[0, 2, 1]),
        node("Unsqueeze", ["bands", "one"], ["image"]),
        node("Conv", ["image", "first"], ["c1"], pads=[1] * 4, strides=[2, 1]),
        node("Relu", ["c1"], ["r1"]),
        node("Conv", ["r1", "second"], ["c2"], pads=[1] * 4, strides=[2, 2]),
        node("Relu", ["c2"], ["r2"]),
        node("Reshape", ["r2", "rows"], ["ungated"]),
        node("AveragePool", ["ungated"], ["segments"], kernel_shape=[20], strides=[20], ceil_mode=1),
        node("Unsqueeze", ["segments", "three"], ["column"]),
        node("Expand", ["column", "copies"], ["copied"]),
        node("Reshape", ["copied", "rows"], ["repeated"]),
        node("Shape", ["ungated"], ["length"], start=2),
        node("Slice", ["repeated", "zero", "length", "two"], ["context"]),
        node("Conv", ["context", "gate"], ["c3"]),
        node("Sigmoid", ["c3"], ["mask"]),
        node("Mul", ["ungated", "mask"], ["frames"]),
        node("ReduceMean", ["frames"], ["mean"], axes=[-1]),
        node("Sub", ["frames", "mean"], ["away"]),
        node("Mul", ["away", "away"], ["squares"]),
        node("ReduceMean", ["squares"], ["biased"], axes=[-1]),
        node("Mul", ["biased", "nearly"], ["variance"]),
        node("Sqrt", ["variance"], ["deviation"]),
        node("Reshape", ["mean", "flat"], ["means"]),
        node("Reshape", ["deviation", "flat"], ["deviations"]),
        node("Concat", ["means", "deviations"], ["pooled"], axis=1),
        node("Gemm", ["pooled", "w", "b"], ["linear"]),
        node({"linear": "Identity", "bent": "Relu"}[end], ["linear"], [ends[1]]),
    ]
    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in zip(ends, (["B", "T", 80], ["B", 32]), strict=True)
    )
    weights = [numpy_helper.from_array(value, name) for name, value in values.items()]
    graph = helper.make_graph(nodes, "tiny", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    return model.SerializeToString()
