"""Translators for the TFLite operators that compute."""

from dataclasses import replace
from math import inf, log2
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from dovela import graph
from dovela.errors import Refusal
from dovela.graph import Operator, Pair, Shape
from dovela.importers.tflite.file import Node, names_of

_ACTIVATIONS = names_of(schema.ActivationFunctionType)
_REAL_BOUNDS = {
    "NONE": (-inf, inf),
    "RELU": (0.0, inf),
    "RELU6": (0.0, 6.0),
    "RELU_0_TO_1": (0.0, 1.0),
    "RELU_N1_TO_1": (-1.0, 1.0),
}
_FUNCTIONS = {
    "HARD_SWISH": graph.HardSwish,
    "LOGISTIC": graph.Logistic,
    "QUANTIZE": graph.Requantise,
    "TANH": graph.Tanh,
}


def common(node: Node, *positions: int) -> dict[str, Any]:
    """The fields of every Operator, with the data operands at `positions`."""
    activation = _ACTIVATIONS[node.option("fusedActivationFunction", 0)]
    if activation not in _REAL_BOUNDS:
        raise Refusal(f"with a fused {activation} is not supported")
    return {
        "source": node.kind,
        "inputs": tuple(map(node.input, positions)),
        "output": node.output,
        "clamp": None if activation == "NONE" else node.output.bounds(*_REAL_BOUNDS[activation]),
    }


def _bias(node: Node, position: int, channels: int) -> NDArray[np.int64]:
    if node.has(position):
        return node.constant(position, "biases").values.ravel()
    return np.zeros(channels, np.int64)


def _weighted(node: Node, bias_position: int, channels: int) -> dict[str, Any]:
    """The fields of a Weighted operator."""
    narrow = node.option("quantizedBiasType", 0) == schema.TensorType.INT32
    if node.has(bias_position):
        narrow = node.input(bias_position).dtype == np.int32
    return {
        "weights": node.constant(1, "weights"),
        "bias": _bias(node, bias_position, channels),
        "narrow_sums": narrow and node.output.dtype == np.int16,
    }


def _window(node: Node, image: Shape, kernel: Shape) -> dict[str, Any]:
    """The fields of a Windowed operator that slides over the NHWC shape `image`."""
    strides = (node.options.strideH, node.options.strideW)
    dilations = (node.option("dilationHFactor", 1), node.option("dilationWFactor", 1))
    padding: list[Pair] = []
    for size, taps, stride, dilation in zip(image[1:3], kernel, strides, dilations, strict=True):
        reach = (size - 1) // stride * stride + (taps - 1) * dilation + 1
        total = max(reach - size, 0) if node.options.padding == schema.Padding.SAME else 0
        padding.append((total // 2, total - total // 2))
    return {"stride": strides, "dilation": dilations, "padding": tuple(padding)}


def convolution(node: Node) -> list[Operator]:
    kind = graph.Convolution if node.kind == "CONV_2D" else graph.DepthwiseConvolution
    window = _window(node, node.input(0).shape, node.input(1).shape[1:3])
    return [kind(**common(node, 0), **window, **_weighted(node, 2, node.output.shape[3]))]


def transposed_convolution(node: Node) -> list[Operator]:
    window = _window(node, node.sized_image(0).shape, node.input(1).shape[1:3])
    weighted = _weighted(node, 3, node.output.shape[3])
    return [graph.TransposedConvolution(**common(node, 2), **window, **weighted)]


def fully_connected(node: Node) -> list[Operator]:
    if node.option("weightsFormat", 0):
        raise Refusal("with shuffled weights is not supported")
    return [graph.FullyConnected(**common(node, 0), **_weighted(node, 2, node.output.shape[-1]))]


def matmul(node: Node) -> list[Operator]:
    transposed = (bool(node.option("adjX", False)), bool(node.option("adjY", False)))
    return [graph.MatMul(**common(node, 0, 1), transposed=transposed)]


def add(node: Node) -> list[Operator]:
    exponents = [log2(tensor.scale) for tensor in (node.input(0), node.input(1), node.output)]
    shifts_only = (
        node.output.dtype == np.int16
        and bool(node.option("potScaleInt16", False))
        and all(abs(exponent - round(exponent)) < 1e-3 for exponent in exponents)
    )
    kind = graph.Add if node.kind == "ADD" else graph.Subtract
    return [kind(**common(node, 0, 1), shifts_only=shifts_only)]


def multiply(node: Node) -> list[Operator]:
    return [graph.Multiply(**common(node, 0, 1))]


def pool(node: Node) -> list[Operator]:
    kind = graph.MaxPool if node.kind == "MAX_POOL_2D" else graph.AveragePool
    kernel = (node.options.filterHeight, node.options.filterWidth)
    return [kind(**common(node, 0), **_window(node, node.input(0).shape, kernel), kernel=kernel)]


def mean(node: Node) -> list[Operator]:
    every_axis = range(len(node.input(0).shape))
    axes = {every_axis[axis] for axis in node.integers(1, "axes")}
    return [graph.Mean(**common(node, 0), axes=tuple(sorted(axes)))]


def function(node: Node) -> list[Operator]:
    return [_FUNCTIONS[node.kind](**common(node, 0))]


def relu(node: Node) -> list[Operator]:
    clamp = node.output.bounds(*_REAL_BOUNDS[node.kind])
    return [replace(graph.Relu(**common(node, 0)), clamp=clamp)]


def leaky_relu(node: Node) -> list[Operator]:
    return [graph.LeakyRelu(**common(node, 0), alpha=node.option("alpha", 0.0))]


def softmax(node: Node) -> list[Operator]:
    return [graph.Softmax(**common(node, 0), beta=node.option("beta", 0.0))]


def lstm(node: Node) -> list[Operator]:
    extras = {"peepholes": 10, "a projection": 16, "layer normalisation": 21}
    if used := [extra for extra, position in extras.items() if node.has(position)]:
        raise Refusal(f"with {' and '.join(used)} is not supported")

    def gate(number: int) -> graph.Gate:
        weights = node.constant(1 + number, "weights")
        recurrent = node.constant(5 + number, "weights")
        return graph.Gate(weights, recurrent, _bias(node, 12 + number, weights.shape[0]))

    return [
        graph.Lstm(
            source=node.kind,
            inputs=(node.input(0),),
            output=node.output,
            input_gate=gate(0) if node.has(1) else None,
            forget_gate=gate(1),
            cell_gate=gate(2),
            output_gate=gate(3),
            state=node.input(18),
            cell=node.input(19),
            hidden=node.file.tensor(node.intermediates[4]),
            cell_clip=node.options.cellClip,
            time_major=bool(node.options.timeMajor),
        )
    ]
