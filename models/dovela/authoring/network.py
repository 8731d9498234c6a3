"""Layers of a given geometry, with random weights and scales that keep their outputs lively."""

from collections.abc import Sequence
from math import inf, log2, prod, sqrt
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from dovela.authoring.builder import Builder, fused, sliding
from dovela.graph import Array, Pair, Shape, Tensor

_T = TypeVar("_T")
_WEIGHT_SPREAD = 73
"""The standard deviation of a uniform byte."""


def span(tensor: Tensor) -> float:
    """The real distance between a tensor's least and greatest integer."""
    low, high = tensor.limits
    return tensor.scale * (high - low + 1)


def _slid(image: Shape, kernel: Pair, stride: Pair, dilation: Pair, padding: str) -> Shape:
    """Batch, height and width after a sliding window."""
    axes = zip(image[1:3], kernel, stride, dilation, strict=True)
    lost = padding == "VALID"
    return (image[0], *((n - 1 - lost * (k - 1) * d) // s + 1 for n, k, s, d in axes))


class Network(Builder):
    """A model under construction. With `ties`, scales are powers of two, so rounding often ties."""

    def __init__(self, seed: int = 0, *, ties: bool = False) -> None:
        super().__init__()
        self.random = np.random.default_rng(seed)
        self.inputs: list[Tensor] = []
        self._ties = ties

    def model(self, *outputs: Tensor) -> bytes:
        """The file. With no `outputs`, they are whatever no layer reads."""
        return self.finish(self.inputs, outputs or self.loose_ends())

    def between(self, low: int, high: int) -> int:
        """A random integer, both ends included."""
        return int(self.random.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

    def pick(self, choices: Sequence[_T]) -> _T:
        return choices[self.between(0, len(choices) - 1)]

    def _near(self, scale: float) -> float:
        exponent = log2(scale) + self.random.uniform(-1, 1)
        return float(2.0 ** (round(exponent) if self._ties else exponent))

    def quantised(
        self, shape: Shape, dtype: DTypeLike, width: float, data: Array | None = None
    ) -> Tensor:
        """A tensor whose integers span about `width`, with a random zero point."""
        info = np.iinfo(np.dtype(dtype).name)
        middle = (info.min + info.max + 1) // 2
        zero_points = (info.min, info.max, middle, *(middle + self.random.integers(-50, 50, 9)))
        zero_point = 0 if info.bits == 16 else self.pick(zero_points)
        scale = self._near(min(max(width, 2**-10), 2**12) / 2**info.bits)
        return self.tensor(shape, dtype, scale, zero_point, data=data)

    def input(self, shape: Shape, dtype: DTypeLike = np.int8, width: float = 8) -> Tensor:
        self.inputs.append(self.quantised(shape, dtype, width))
        return self.inputs[-1]

    def constant(self, shape: Shape, dtype: DTypeLike, width: float) -> Tensor:
        info = np.iinfo(np.dtype(dtype).name)
        data = self.random.integers(info.min, info.max + 1, shape)
        return self.quantised(shape, dtype, width, data)

    def _weighted(
        self, x: Tensor, shape: Shape, axis: int, output: Shape, per_channel: bool = True
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Weights whose output channels lie along `axis`, their biases, and the output."""
        channels, depth = shape[axis], prod(shape) // shape[axis]
        scale = self._near(1 / (_WEIGHT_SPREAD * sqrt(depth)))
        values = self.random.integers(-127, 128, shape)
        if x.dtype == np.uint8:
            weights = self.tensor(shape, np.uint8, scale, self.between(112, 144), data=values + 128)
        else:
            scales = [self._near(scale) for _ in range(channels if per_channel else 1)]
            weights = self.tensor(shape, np.int8, scales, data=values, axis=axis)
        units = x.scale * np.array(weights.scales)
        biases = self.random.normal(0, span(x) / 8, channels) / units
        # LiteRT's int16 depthwise kernel takes only int64 biases; the others take either.
        wide = x.dtype == np.int16 and (axis == 3 or depth > 256 or self.chance(0.7))
        bias = self.tensor((channels,), np.int64 if wide else np.int32, units, data=biases)
        return weights, bias, self.quantised(output, x.dtype, 2 * span(x))

    def convolution(
        self,
        x: Tensor,
        channels: int,
        kernel: Pair = (1, 1),
        stride: Pair = (1, 1),
        *,
        dilation: Pair = (1, 1),
        padding: str = "SAME",
        activation: str = "NONE",
        groups: int = 1,
        depthwise: bool = False,
    ) -> Tensor:
        """`channels` counts the output's, for a depthwise layer too."""
        output = (*_slid(x.shape, kernel, stride, dilation, padding), channels)
        options = sliding(stride, padding) | fused(activation)
        options |= {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
        if depthwise:
            kind, shape, axis = "DEPTHWISE_CONV_2D", (1, *kernel, channels), 3
            options["depthMultiplier"] = channels // x.shape[3]
        else:
            kind, shape, axis = "CONV_2D", (channels, *kernel, x.shape[3] // groups), 0
        weights, bias, y = self._weighted(x, shape, axis, output, self.chance(0.8))
        return self.operator(kind, [x, weights, bias], y, **options)

    def transposed_convolution(
        self,
        x: Tensor,
        channels: int,
        kernel: Pair,
        stride: Pair,
        *,
        padding: str = "SAME",
        activation: str = "NONE",
    ) -> Tensor:
        axes = zip(x.shape[1:3], kernel, stride, strict=True)
        sizes = (n * s if padding == "SAME" else (n - 1) * s + k for n, k, s in axes)
        output = (x.shape[0], *sizes, channels)
        weights, bias, y = self._weighted(x, (channels, *kernel, x.shape[3]), 0, output)
        inputs = [self.integers(output), weights, x, bias][: self.pick((3, 4, 4))]
        options = sliding(stride, padding) | fused(activation)
        return self.operator("TRANSPOSE_CONV", inputs, y, **options)

    def fully_connected(self, x: Tensor, channels: int, activation: str = "NONE") -> Tensor:
        """Along the last axis."""
        output = (*x.shape[:-1], channels)
        weights, bias, y = self._weighted(x, (channels, x.shape[-1]), 0, output, self.chance(0.5))
        inputs = [x, weights, bias if self.chance(0.8) else None]
        return self.operator("FULLY_CONNECTED", inputs, y, keepNumDims=True, **fused(activation))

    def matmul(
        self, a: Tensor, b: Tensor, transposed: tuple[bool, bool] = (False, False)
    ) -> Tensor:
        rows, depth = a.shape[:-3:-1] if transposed[0] else a.shape[-2:]
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        output = (*batch, rows, b.shape[-2 if transposed[1] else -1])
        y = self.quantised(output, a.dtype, span(a) * span(b) * sqrt(depth) / 2)
        return self.operator("BATCH_MATMUL", [a, b], y, adjX=transposed[0], adjY=transposed[1])

    def elementwise(self, kind: str, a: Tensor, b: Tensor, activation: str = "NONE") -> Tensor:
        """ADD, SUB or MUL."""
        width = span(a) * span(b) / 3 if kind == "MUL" else span(a) + span(b)
        y = self.quantised(np.broadcast_shapes(a.shape, b.shape), a.dtype, width)
        general: dict[str, Any] = {} if kind == "MUL" else {"potScaleInt16": False}
        return self.operator(kind, [a, b], y, **fused(activation), **general)

    def pool(
        self,
        kind: str,
        x: Tensor,
        kernel: Pair,
        stride: Pair,
        padding: str = "VALID",
        activation: str = "NONE",
    ) -> Tensor:
        """AVERAGE_POOL_2D or MAX_POOL_2D."""
        y = self.like(x, (*_slid(x.shape, kernel, stride, (1, 1), padding), x.shape[3]))
        options = sliding(stride, padding) | fused(activation)
        return self.operator(kind, [x], y, filterHeight=kernel[0], filterWidth=kernel[1], **options)

    def mean(self, x: Tensor, axes: Sequence[int], keep: bool = True) -> Tensor:
        shape = np.broadcast_to(0, x.shape).sum(tuple(axes), keepdims=keep).shape
        y = self.like(x, shape) if self.chance(0.3) else self.quantised(shape, x.dtype, span(x))
        return self.operator("MEAN", [x, self.integers(axes)], y, keepDims=keep)

    def function(self, kind: str, x: Tensor, **options: Any) -> Tensor:
        """An operator that keeps its input's shape and type: a ReLU, TANH, SOFTMAX and so on."""
        low, high = x.limits
        middle = (low + high + 1) // 2
        wide = x.dtype == np.int16
        if kind in ("LOGISTIC", "SOFTMAX"):
            y = self.tensor(x.shape, x.dtype, 2**-15 if wide else 2**-8, 0 if wide else low)
        elif kind == "TANH":
            y = self.tensor(x.shape, x.dtype, 2**-15 if wide else 2**-7, middle)
        else:
            widest = {"RELU6": 12, "RELU_N1_TO_1": 3, "RELU_0_TO_1": 3}.get(kind, inf)
            y = self.quantised(x.shape, x.dtype, min(span(x), widest))
        return self.operator(kind, [x], y, **options)

    def requantise(self, x: Tensor, dtype: DTypeLike) -> Tensor:
        return self.operator("QUANTIZE", [x], self.quantised(x.shape, dtype, span(x)))

    def reshape(self, x: Tensor, shape: Shape) -> Tensor:
        return self.operator("RESHAPE", [x, self.integers(shape)], self.like(x, shape))

    def transpose(self, x: Tensor, axes: Sequence[int]) -> Tensor:
        y = self.like(x, tuple(x.shape[axis] for axis in axes))
        return self.operator("TRANSPOSE", [x, self.integers(axes)], y)

    def pad(self, x: Tensor, widths: Sequence[Pair], value: int | None = None) -> Tensor:
        y = self.like(x, tuple(n + sum(pair) for n, pair in zip(x.shape, widths, strict=True)))
        if value is None:
            return self.operator("PAD", [x, self.integers(widths)], y)
        fill = self.tensor((), x.dtype, x.scales, x.zero_points, data=value)
        return self.operator("PADV2", [x, self.integers(widths), fill], y)

    def strided_slice(self, x: Tensor, cuts: Sequence[slice | int]) -> Tensor:
        """`x[cuts]`, as numpy means it."""
        slices = [cut if isinstance(cut, slice) else slice(cut, cut + 1) for cut in cuts]
        bounds = zip(*((s.start or 0, s.stop or 0, s.step or 1) for s in slices), strict=True)
        return self.operator(
            "STRIDED_SLICE",
            [x, *map(self.integers, bounds)],
            self.like(x, np.broadcast_to(0, x.shape)[tuple(cuts)].shape),
            beginMask=sum(1 << i for i, s in enumerate(slices) if s.start is None),
            endMask=sum(1 << i for i, s in enumerate(slices) if s.stop is None),
            shrinkAxisMask=sum(1 << i for i, cut in enumerate(cuts) if isinstance(cut, int)),
        )

    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        shape = np.concatenate([np.empty(part.shape, bool) for part in parts], axis).shape
        return self.operator("CONCATENATION", parts, self.like(parts[0], shape), axis=axis)

    def resize(self, x: Tensor, size: Pair, corners: bool = False, centres: bool = False) -> Tensor:
        inputs, y = [x, self.integers(size)], self.like(x, (x.shape[0], *size, x.shape[3]))
        options: dict[str, Any] = {"alignCorners": corners, "halfPixelCenters": centres}
        return self.operator("RESIZE_NEAREST_NEIGHBOR", inputs, y, **options)

    def lstm(
        self,
        x: Tensor,
        units: int,
        *,
        time_major: bool = False,
        coupled: bool = False,
        cell_point: int = 12,
        output_point: int = 7,
    ) -> Tensor:
        """With `coupled` there is no input gate. A point counts fraction bits."""
        shape = (x.shape[1 if time_major else 0], units)
        state = self.tensor(shape, np.int8, 2**-output_point, self.between(-3, 3), variable=True)
        cell = self.tensor(shape, np.int16, 2**-cell_point, variable=True)
        operands: list[Tensor | None] = [x, *[None] * 17, state, cell, *[None] * 4]
        for gate in range(coupled, 4):
            for first, source in ((1, x), (5, state)):
                depth = source.shape[-1]
                scale = self._near(6 / (span(source) * _WEIGHT_SPREAD * sqrt(depth)))
                values = self.random.integers(-127, 128, (units, depth))
                operands[first + gate] = self.tensor((units, depth), np.int8, scale, data=values)
            biases = self.random.integers(-9000, 9000, units)
            operands[12 + gate] = self.tensor((units,), np.int32, 1, data=biases)
        return self.operator(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            operands,
            self.like(state, (*x.shape[:2], units)),
            intermediates=[self.like(state, (0,)) for _ in range(5)],
            cellClip=self.pick((0.0, 1.5, 10.0)),
            timeMajor=time_major,
            **fused("TANH"),
        )
