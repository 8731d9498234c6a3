"""The quantised graph that every importer produces and the compiler consumes.

Images are NHWC and operators mean what TFLite's do. Each operator has one output, and everything
that a file leaves implicit (padding, activation bounds, negative axes) is resolved.
"""

from dataclasses import dataclass
from enum import Enum
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Pair = tuple[int, int]


def round_away(real: ArrayLike) -> NDArray[np.float64]:
    """To the nearest integer, ties away from zero, as C's `round`."""
    fraction, whole = np.modf(np.asarray(real, np.float64))
    rounded: NDArray[np.float64] = whole + np.trunc(2 * fraction)
    return rounded


class Runtime(Enum):
    """Whose arithmetic an operator follows."""

    LITERT = "LiteRT"
    """The reference kernels' integer arithmetic, bit for bit."""
    ONNX = "ONNX Runtime"
    """The real-valued result rounded to nearest, to within one step."""


@dataclass(frozen=True, eq=False)
class Tensor:
    """Integers that stand for `scale * (value - zero_point)`. Constants carry `data`.

    `scales` and `zero_points` are equally long: one entry, or for weights one an output channel.
    """

    name: str
    shape: Shape
    dtype: np.dtype[Any]
    scales: tuple[float, ...] = (1.0,)
    zero_points: tuple[int, ...] = (0,)
    data: Array | None = None

    @property
    def scale(self) -> float:
        (scale,) = self.scales
        return scale

    @property
    def zero_point(self) -> int:
        (zero_point,) = self.zero_points
        return zero_point

    @property
    def quantisation(self) -> tuple[object, ...]:
        """Equal for two tensors whose integers mean the same."""
        return self.dtype, self.scales, self.zero_points

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def limits(self) -> Pair:
        """The least and greatest value of the type."""
        info = np.iinfo(self.dtype)
        return int(info.min), int(info.max)

    def bounds(self, low: float, high: float) -> Pair:
        """The integers nearest to two real values, kept within the type."""
        with np.errstate(all="ignore"):  # A damaged scale is refused later, with its cause.
            steps = np.nan_to_num(round_away(np.array([low, high], "f4") / np.float32(self.scale)))
        least, greatest = np.clip(steps + self.zero_point, *self.limits)
        return int(least), int(greatest)

    @property
    def values(self) -> NDArray[np.int64]:
        """A constant's data, widened."""
        assert self.data is not None, f"{self.name} is not a constant"
        return self.data.astype(np.int64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Operator:
    """One layer. `inputs` are its data operands, which may be constants; weights are fields."""

    source: str
    """What the model file calls this kind of operator, such as CONV_2D."""
    inputs: tuple[Tensor, ...]
    output: Tensor
    clamp: Pair | None = None
    """A fused activation, as bounds on the output's integers."""
    runtime: Runtime = Runtime.LITERT

    @property
    def name(self) -> str:
        return self.output.name

    @property
    def input(self) -> Tensor:
        (tensor,) = self.inputs
        return tensor

    @property
    def bounds(self) -> Pair:
        """What the output saturates to."""
        return self.clamp or self.output.limits


@dataclass(frozen=True, eq=False, kw_only=True)
class Weighted(Operator):
    """A sum of products with constant weights, the output channel last in the output."""

    weights: Tensor
    bias: NDArray[np.int64]
    """One an output channel, in units of input scale x weight scale; zeros if the file has none."""
    narrow_sums: bool = False
    """An int16 layer with int32 biases, which LiteRT rescales as it does an 8-bit one."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Windowed(Operator):
    """A window that slides over the height and width of an NHWC input. Pairs are (y, x)."""

    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: tuple[Pair, Pair] = ((0, 0), (0, 0))
    """((top, bottom), (left, right))"""


@dataclass(frozen=True, eq=False, kw_only=True)
class Convolution(Weighted, Windowed):
    """Weights are [output channel, y, x, input channel within the group]."""

    @property
    def groups(self) -> int:
        return self.input.shape[3] // self.weights.shape[3]


@dataclass(frozen=True, eq=False, kw_only=True)
class DepthwiseConvolution(Weighted, Windowed):
    """Weights are [1, y, x, output channel]; output channel c reads input c // depth_multiplier."""

    @property
    def depth_multiplier(self) -> int:
        return self.output.shape[3] // self.input.shape[3]


@dataclass(frozen=True, eq=False, kw_only=True)
class TransposedConvolution(Weighted, Windowed):
    """Weights are [output channel, y, x, input channel].

    Input row i and kernel row k add to output row `i * stride + k * dilation - top`. The output's
    shape alone says where it ends.
    """


class FullyConnected(Weighted):
    """Weights are [output channel, depth]. The input, of any shape, is read as rows of depth."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MatMul(Operator):
    """numpy's `matmul` of inputs of rank 2 or more, after swapping a flagged one's last axes."""

    transposed: tuple[bool, bool] = (False, False)

    @property
    def operand_shapes(self) -> list[Shape]:
        """The inputs' shapes after any swap."""
        return [
            (*tensor.shape[:-2], *tensor.shape[:-3:-1]) if swapped else tensor.shape
            for tensor, swapped in zip(self.inputs, self.transposed, strict=True)
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Add(Operator):
    """The two inputs broadcast as in numpy."""

    shifts_only: bool = False
    """LiteRT's int16 kernel for scales that are powers of two: each input is rounded alone."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Subtract(Operator):
    """The first input less the second; otherwise as `Add`."""

    shifts_only: bool = False


class Multiply(Operator):
    """The two inputs broadcast as in numpy."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AveragePool(Windowed):
    kernel: Pair
    counts_padding: bool = False
    """Whether padding counts as real zeros, or is left out of the divisor."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MaxPool(Windowed):
    kernel: Pair


@dataclass(frozen=True, eq=False, kw_only=True)
class Mean(Operator):
    axes: tuple[int, ...]
    """Sorted. The output's shape may keep or drop them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pad(Operator):
    padding: tuple[Pair, ...]
    """(before, after) for each axis."""
    value: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Concatenate(Operator):
    """Inputs that are quantised unlike the output are requantised."""

    axis: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Slice(Operator):
    ranges: tuple[range, ...]
    """The indices kept on each input axis. The output's shape may add or drop axes of length 1."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Transpose(Operator):
    axes: tuple[int, ...]
    """As in numpy: output axis i is input axis `axes[i]`."""


class Reshape(Operator):
    """The same integers in the same order."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ResizeNearest(Operator):
    """The input row of each output row, and likewise for columns, of an NHWC image."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]


class Requantise(Operator):
    """The same real values in another scale, zero point or type."""


class Relu(Operator):
    """A requantisation with a `clamp`: the whole ReLU family."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LeakyRelu(Operator):
    alpha: float


class Logistic(Operator):
    """1 / (1 + exp(-x))"""


class Tanh(Operator):
    """The hyperbolic tangent."""


class HardSwish(Operator):
    """x * relu6(x + 3) / 6"""


@dataclass(frozen=True, eq=False, kw_only=True)
class Softmax(Operator):
    """Of `beta * x`, along the last axis."""

    beta: float = 1.0


@dataclass(frozen=True, eq=False)
class Gate:
    """Weights are [unit, input] and [unit, unit]; the bias is in the input product's units."""

    input_weights: Tensor
    recurrent_weights: Tensor
    bias: NDArray[np.int64]


@dataclass(frozen=True, eq=False, kw_only=True)
class Lstm(Operator):
    """A sequence [batch, time, input], or time first, from a state of real zeros."""

    input_gate: Gate | None
    """None couples it to the forget gate."""
    forget_gate: Gate
    cell_gate: Gate
    output_gate: Gate
    state: Tensor
    """The quantisation with which an output is read back at the next step."""
    hidden: Tensor
    """The quantisation with which an output is written."""
    cell: Tensor
    cell_clip: float
    """0 for none."""
    time_major: bool

    @property
    def gates(self) -> list[Gate]:
        """In the order input, forget, cell, output."""
        every = (self.input_gate, self.forget_gate, self.cell_gate, self.output_gate)
        return [gate for gate in every if gate is not None]

    @property
    def units(self) -> int:
        return len(self.forget_gate.bias)


@dataclass(frozen=True, eq=False)
class Edge:
    """A model's input or output as the user sees it, and the chip's tensor behind it."""

    name: str
    tensor: Tensor
    dtype: np.dtype[Any]
    """The tensor's own, or a float type, which the host converts."""
    axes: tuple[int, ...] | None = None
    """The chip's tensor is the user's array transposed by these; None keeps the order."""
    runtime: Runtime = Runtime.LITERT

    @property
    def shape(self) -> Shape:
        """The user's shape for one run."""
        shape = self.tensor.shape
        return shape if self.axes is None else tuple(shape[i] for i in np.argsort(self.axes))

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    def quantise(self, real: Array) -> Array:
        """Real values as the tensor's integers. ONNX rounds ties to even, LiteRT away from 0."""
        steps = (real.astype(np.float32) / np.float32(self.tensor.scale)).astype(np.float64)
        rounded = np.rint(steps) if self.runtime is Runtime.ONNX else round_away(steps)
        clipped: Array = np.clip(rounded + self.tensor.zero_point, *self.tensor.limits)
        return clipped.astype(self.tensor.dtype)

    def to_chip(self, sample: Array) -> Array:
        """One run's input, of this edge's shape and type, as the chip's tensor."""
        integers = self.quantise(sample) if self.is_float else sample
        return integers if self.axes is None else integers.transpose(self.axes)

    def from_chip(self, integers: Array) -> Array:
        """The chip's tensor as one run's output."""
        sample = integers.reshape(self.tensor.shape)
        if self.axes is not None:
            sample = sample.transpose(np.argsort(self.axes))
        if self.is_float:
            sample = (sample.astype(np.float64) - self.tensor.zero_point) * self.tensor.scale
        return sample.astype(self.dtype)


@dataclass(frozen=True, eq=False)
class Graph:
    """Operators come in an order that can run, and no two tensors share a name."""

    inputs: tuple[Edge, ...]
    outputs: tuple[Edge, ...]
    operators: tuple[Operator, ...]

    @property
    def host_ops(self) -> list[str]:
        """The conversions that the host makes at the model's edge."""
        needed = {
            "QUANTIZE": any(edge.is_float for edge in self.inputs),
            "TRANSPOSE": any(edge.axes is not None for edge in self.inputs + self.outputs),
            "DEQUANTIZE": any(edge.is_float for edge in self.outputs),
        }
        return [name for name, is_needed in needed.items() if is_needed]
