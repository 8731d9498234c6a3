"""Random layers that compute. Each takes a tensor of any shape and type, and returns its output."""

from typing import Any

import numpy as np

from dovela.authoring.network import span
from dovela.authoring.sketch import Sketch
from dovela.graph import Pair, Tensor

_ACTIVATIONS = ("NONE", "NONE", "NONE", "RELU", "RELU", "RELU6", "RELU_N1_TO_1")
_LONGEST_SOFTMAX = 511
"""LiteRT's 8-bit kernel aborts on a longer row of equal values."""


def _pair(sketch: Sketch, choices: tuple[int, ...]) -> Pair:
    first = sketch.pick(choices)
    return first, first if sketch.chance(0.5) else sketch.pick(choices)


def _window(sketch: Sketch, x: Tensor, dilation: Pair = (1, 1)) -> dict[str, Any]:
    kernel = _pair(sketch, (1, 1, 2, 3, 3, 3, 4, 5, 7))
    fits = all((k - 1) * d < n for k, d, n in zip(kernel, dilation, x.shape[1:3], strict=True))
    return {
        "kernel": kernel,
        "stride": _pair(sketch, (1, 1, 1, 2, 2, 3, 4)),
        "padding": "VALID" if fits and sketch.chance(0.5) else "SAME",
        "activation": sketch.pick(_ACTIVATIONS),
    }


def _dilated(sketch: Sketch, x: Tensor) -> dict[str, Any]:
    dilation = _pair(sketch, (1, 1, 1, 1, 2, 3))
    return _window(sketch, x, dilation) | {"dilation": dilation}


def _signed(sketch: Sketch, x: Tensor) -> Tensor:
    return sketch.requantise(x, np.int8) if x.dtype == np.uint8 else x


def convolution(sketch: Sketch, x: Tensor) -> Tensor:
    x = sketch.with_rank(x, 4)
    window, depth = _dilated(sketch, x), x.shape[3]
    room = min(sketch.room(x), 8 * sketch.elements // (depth * np.prod(window["kernel"])))
    divisors = [n for n in range(1, min(depth, max(room, 1)) + 1) if depth % n == 0]
    groups = sketch.pick(divisors) if sketch.chance(0.25) else 1
    return sketch.convolution(x, groups * sketch.size(room // groups), groups=groups, **window)


def depthwise(sketch: Sketch, x: Tensor) -> Tensor:
    x = sketch.with_rank(x, 4)
    multiplier = sketch.size(min(sketch.elements // x.size, 9)) if sketch.chance(0.3) else 1
    return sketch.convolution(x, multiplier * x.shape[3], depthwise=True, **_dilated(sketch, x))


def transposed_convolution(sketch: Sketch, x: Tensor) -> Tensor:
    x = sketch.with_rank(x, 4)
    kernel, stride = _pair(sketch, (1, 2, 3, 4, 5)), _pair(sketch, (1, 2, 2, 3))
    if sketch.room(x) < stride[0] * stride[1]:
        stride = (1, 1)
    padding = sketch.pick(("SAME", "VALID")) if min(x.shape[1:3]) > 3 else "SAME"
    channels = sketch.size(min(sketch.room(x) // (stride[0] * stride[1]), 33))
    activation = sketch.pick(_ACTIVATIONS)
    return sketch.transposed_convolution(
        x, channels, kernel, stride, padding=padding, activation=activation
    )


def fully_connected(sketch: Sketch, x: Tensor) -> Tensor:
    if sketch.chance(0.5) and x.size <= 4096:
        x = sketch.reshape(x, (1, x.size))
    room = min(sketch.room(x), 8 * sketch.elements // x.shape[-1])
    return sketch.fully_connected(x, sketch.size(room), sketch.pick(_ACTIVATIONS))


def matmul(sketch: Sketch, x: Tensor) -> Tensor:
    x = sketch.with_rank(_signed(sketch, x), 3 if np.prod(x.shape[:-2]) <= 9 else 2)
    swapped = sketch.chance(0.3), sketch.chance(0.5)
    axis = -2 if swapped[0] else -1
    depth, batch = x.shape[axis], x.shape[:-2] if sketch.chance(0.7) else ()
    columns = sketch.size(min(sketch.room(x, axis), sketch.room(x, -3 - axis)))
    shape = (*batch, columns, depth) if swapped[1] else (*batch, depth, columns)
    return sketch.matmul(x, sketch.partner(x, shape), swapped)


def elementwise(sketch: Sketch, x: Tensor) -> Tensor:
    shape = x.shape
    if sketch.chance(0.5):
        shape = tuple(n if sketch.chance(0.5) else 1 for n in shape)
        shape = shape[sketch.between(0, len(shape)) :]
        if shape and x.shape[-1] == 1:
            shape = (*shape[:-1], sketch.size(sketch.room(x)))
    operands = (x, sketch.partner(x, shape))[:: sketch.pick((1, -1))]
    kind = sketch.pick(("ADD", "ADD", "SUB", "MUL"))
    return sketch.elementwise(kind, operands[0], operands[1], sketch.pick(_ACTIVATIONS))


def pool(sketch: Sketch, x: Tensor) -> Tensor:
    x = sketch.with_rank(x, 4)
    window = _window(sketch, x)
    if sketch.chance(0.2):
        window |= {"kernel": x.shape[1:3], "padding": "VALID"}
    return sketch.pool(sketch.pick(("AVERAGE_POOL_2D", "MAX_POOL_2D")), x, **window)


def mean(sketch: Sketch, x: Tensor) -> Tensor:
    rank = len(x.shape)
    axes = sketch.random.permutation(rank)[: sketch.between(1, rank)].tolist()
    axes = [axis - rank * sketch.chance(0.3) for axis in axes]
    return sketch.mean(x, axes, keep=len(axes) == rank or sketch.chance(0.5))


def function(sketch: Sketch, x: Tensor) -> Tensor:
    kinds = ["RELU", "RELU6", "LEAKY_RELU", "LOGISTIC", "TANH"]
    kinds += ["SOFTMAX"] * 2 * (x.shape[-1] <= _LONGEST_SOFTMAX)
    if x.dtype != np.int16:
        kinds += ["RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH"]
    kind = sketch.pick(kinds)
    if kind == "LEAKY_RELU":
        return sketch.function(kind, x, alpha=sketch.pick((0.01, 0.2, 0.5, 1.5, -0.3)))
    if kind == "SOFTMAX":
        return sketch.function(kind, x, beta=sketch.pick((1.0, 1.0, 0.3, 40 / span(x))))
    return sketch.function(kind, x)


def requantise(sketch: Sketch, x: Tensor) -> Tensor:
    types = {
        "int8": ("int8", "uint8", "int16"),
        "uint8": ("int8", "uint8"),
        "int16": ("int8", "int16"),
    }
    return sketch.requantise(x, sketch.pick(types[x.dtype.name]))


def lstm(sketch: Sketch, x: Tensor) -> Tensor:
    if x.dtype != np.int8:
        x = sketch.requantise(x, np.int8)
    time_major = sketch.chance(0.3)
    steps = sketch.pick([n for n in range(1, 6) if x.size % n == 0])
    batch = sketch.pick([n for n in range(1, 4) if x.size // steps % n == 0])
    depth = x.size // (steps * batch)
    x = sketch.reshape(x, (steps, batch, depth) if time_major else (batch, steps, depth))
    units = sketch.size(min(2 * sketch.elements // depth, 65))
    return sketch.lstm(
        x,
        units,
        time_major=time_major,
        coupled=sketch.chance(0.2),
        cell_point=sketch.between(9, 15),
    )
