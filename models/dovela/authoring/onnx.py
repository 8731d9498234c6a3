"""Seeded random ONNX models, with each layer in one of the forms that exporters give it."""

from collections.abc import Sequence
from functools import singledispatchmethod
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

from dovela import graph as g
from dovela.authoring.random_models import random_model
from dovela.graph import Tensor
from dovela.importers import tflite

_NCHW = (0, 3, 1, 2)
_NHWC = (0, 2, 3, 1)
_KINDS: dict[type[g.Operator], str] = {
    g.Add: "Add",
    g.HardSwish: "HardSwish",
    g.Logistic: "Sigmoid",
    g.Multiply: "Mul",
    g.Relu: "Identity",
    g.Requantise: "Identity",
    g.Subtract: "Sub",
    g.Tanh: "Tanh",
}
_MICROSOFT = {"Add", "AveragePool", "LeakyRelu", "Mul", "Sigmoid"}


def random_onnx_model(seed: int) -> bytes:
    """`random_model`, as QDQ or QOperator, NCHW or NHWC, with float or integer edges.

    The output of a layer that only TFLite models can have becomes an input.
    """
    graph, writer = tflite.parse(random_model(seed)), _Writer(seed)
    for edge in graph.inputs:
        writer.input(edge.tensor)
    for op in graph.operators:
        is_curve = isinstance(op, g.Logistic | g.Softmax | g.Tanh)
        if isinstance(op, g.Lstm) or (is_curve and op.input.dtype == np.int16):
            writer.input(op.output)
        else:
            writer.layer(op)
    for edge in graph.outputs:
        writer.output(edge.tensor)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(writer.graph, opset_imports=opsets, ir_version=10)
    return bytes(model.SerializeToString())


def _seen(items: Sequence[Any], planar: bool) -> list[Any]:
    return [items[axis] for axis in _NCHW] if planar else list(items)


def _pads(padding: Sequence[g.Pair]) -> list[int]:
    return [pair[side] for side in (0, 1) for pair in padding]


def _window(op: g.Windowed) -> dict[str, Any]:
    return {"strides": op.stride, "pads": _pads(op.padding)}


class _Writer:
    """A rank-4 tensor is `planar` where the ONNX model has it as NCHW."""

    def __init__(self, seed: int) -> None:
        self.graph = onnx.GraphProto(name="random")
        self._random = np.random.default_rng(seed)
        self._integers: dict[Tensor, tuple[str, bool]] = {}

    def _chance(self) -> bool:
        return bool(self._random.integers(2))

    def _planar(self, *tensors: Tensor) -> bool:
        return all(len(tensor.shape) == 4 for tensor in tensors) and self._chance()

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self.graph.node)}"
        self.graph.node.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _constant(self, values: ArrayLike, dtype: DTypeLike = np.int64) -> str:
        name = f"constant_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def _parameters(self, tensor: Tensor) -> tuple[str, str]:
        return (
            self._constant(np.squeeze(tensor.scales), np.float32),
            self._constant(np.squeeze(tensor.zero_points), tensor.dtype),
        )

    def _quantised(self, tensor: Tensor, planar: bool) -> tuple[str, str, str]:
        if tensor.data is not None:
            self._integers[tensor] = self._constant(tensor.data, tensor.dtype), False
        name, is_planar = self._integers[tensor]
        if planar != is_planar:
            name = self._node("Transpose", name, perm=_NCHW if planar else _NHWC)
        return name, *self._parameters(tensor)

    def _real(self, tensor: Tensor, planar: bool = False) -> str:
        return self._node("DequantizeLinear", *self._quantised(tensor, planar))

    def _finish(self, op: g.Operator, real: str, planar: bool = False) -> None:
        y = op.output
        if op.bounds != y.limits:
            ends = [self._constant((end - y.zero_point) * y.scale, np.float32) for end in op.bounds]
            real = self._node("Clip", real, *ends)
        self._integers[y] = self._node("QuantizeLinear", real, *self._parameters(y)), planar

    def _may_be_qoperator(self, op: g.Operator) -> bool:
        types = {tensor.dtype.name for tensor in (*op.inputs, op.output)}
        return op.bounds == op.output.limits and types in ({"int8"}, {"uint8"}) and self._chance()

    def _apply(self, op: g.Operator, kind: str, planar: bool, *more: str, **fields: Any) -> None:
        if kind in _MICROSOFT and self._may_be_qoperator(op):
            operands = [name for x in op.inputs for name in self._quantised(x, planar)]
            operands += self._parameters(op.output)
            name = self._node(f"QLinear{kind}", *operands, domain="com.microsoft", **fields)
            self._integers[op.output] = name, planar
        else:
            operands = [self._real(x, planar) for x in op.inputs]
            self._finish(op, self._node(kind, *operands, *more, **fields), planar)

    def _reshaped(self, real: str, shape: Sequence[int]) -> str:
        return self._node("Reshape", real, self._constant(shape))

    def input(self, tensor: Tensor) -> None:
        planar, is_float = self._planar(tensor), self._chance()
        name, shape = f"input_{len(self.graph.input)}", _seen(tensor.shape, planar)
        if shape[:1] == [1] and self._chance():
            shape[0] = "batch"
        code = helper.np_dtype_to_tensor_dtype(np.dtype(np.float32) if is_float else tensor.dtype)
        self.graph.input.append(helper.make_tensor_value_info(name, code, shape))
        if is_float:
            name = self._node("QuantizeLinear", name, *self._parameters(tensor))
        self._integers[tensor] = name, planar

    def output(self, tensor: Tensor) -> None:
        planar = self._planar(tensor)
        name = self._real(tensor, planar) if self._chance() else self._quantised(tensor, planar)[0]
        self.graph.output.append(helper.make_empty_tensor_value_info(self._node("Identity", name)))

    @singledispatchmethod
    def layer(self, op: g.Operator) -> None:
        self._apply(op, _KINDS[type(op)], self._planar(*op.inputs))

    def _weights(self, op: g.Weighted, data: g.Array, axis: int) -> tuple[str, str]:
        """Dequantised weights and biases."""
        weights = self._constant(data, data.dtype), *self._parameters(op.weights)
        bias = self._constant(op.bias * op.input.scale * np.array(op.weights.scales), np.float32)
        return self._node("DequantizeLinear", *weights, axis=axis), bias

    def _qoperands(self, op: g.Weighted, data: g.Array, planar: bool) -> list[str]:
        # Without VNNI, ONNX Runtime's x86 kernels saturate unless int8 weights have seven bits.
        weights = self._constant(data >> (data.dtype == np.int8), data.dtype)
        return [*self._quantised(op.input, planar), weights, *self._parameters(op.weights)]

    @layer.register
    def _(self, op: g.Convolution | g.DepthwiseConvolution) -> None:
        data = op.weights.values.astype(op.weights.dtype)
        data = data.transpose(_NCHW if isinstance(op, g.Convolution) else (3, 0, 1, 2))
        groups = op.input.shape[3] // data.shape[1]
        fields = _window(op) | {"dilations": op.dilation, "group": groups}
        if self._may_be_qoperator(op):
            rest = *self._parameters(op.output), self._constant(op.bias, np.int32)
            name = self._node("QLinearConv", *self._qoperands(op, data, True), *rest, **fields)
            self._integers[op.output] = name, True
        else:
            self._apply(op, "Conv", True, *self._weights(op, data, 0), **fields)

    @layer.register
    def _(self, op: g.TransposedConvolution) -> None:
        data = op.weights.values.astype(op.weights.dtype).transpose(3, 0, 1, 2)
        before = np.array(op.padding)[:, 0]
        whole = (np.array(op.input.shape[1:3]) - 1) * op.stride + data.shape[2:]
        after = whole - before - op.output.shape[1:3]
        pads, extra = [*before, *np.maximum(after, 0)], np.maximum(-after, 0)
        fields = {"strides": op.stride, "pads": pads, "output_padding": extra}
        self._apply(op, "ConvTranspose", True, *self._weights(op, data, 1), **fields)

    @layer.register
    def _(self, op: g.FullyConnected) -> None:
        data = op.weights.values.astype(op.weights.dtype)
        if op.input.shape[1:] == data.shape[1:] and self._may_be_qoperator(op):
            rest = self._constant(op.bias, np.int32), *self._parameters(op.output)
            operands = *self._qoperands(op, data, False), *rest
            name = self._node("QGemm", *operands, domain="com.microsoft", transB=1)
            self._integers[op.output] = self._reshaped(name, op.output.shape), False
            return
        rows = self._reshaped(self._real(op.input, self._planar(op.input)), (-1, data.shape[1]))
        if self._chance():
            sums = self._node("Gemm", rows, *self._weights(op, data, 0), transB=1)
        else:
            weights, bias = self._weights(op, data.T, 1)
            sums = self._node("Add", bias, self._node("MatMul", rows, weights))
        self._finish(op, self._reshaped(sums, op.output.shape))

    @layer.register
    def _(self, op: g.MatMul) -> None:
        operands = []
        for x, swapped in zip(op.inputs, op.transposed, strict=True):
            *batch, rows, columns = range(len(x.shape))
            axes = [*batch, columns, rows] if swapped else [*batch, rows, columns]
            operands.append(self._node("Transpose", self._real(x), perm=axes))
        self._finish(op, self._node("MatMul", *operands))

    @layer.register
    def _(self, op: g.AveragePool) -> None:
        fields = {"kernel_shape": op.kernel, "count_include_pad": int(self._chance())}
        self._apply(op, "AveragePool", True, **fields, **_window(op))

    @layer.register
    def _(self, op: g.MaxPool) -> None:
        self._apply(op, "MaxPool", True, kernel_shape=op.kernel, **_window(op))

    @layer.register
    def _(self, op: g.Mean) -> None:
        planar = self._planar(op.input)
        axes = [_NHWC[axis] if planar else axis for axis in op.axes]
        real = self._node("ReduceMean", self._real(op.input, planar), self._constant(axes))
        if planar:
            real = self._node("Transpose", real, perm=_NHWC)
        self._finish(op, self._reshaped(real, op.output.shape))

    @layer.register
    def _(self, op: g.Pad) -> None:
        planar = self._planar(op.input)
        fill = self._constant((op.value - op.output.zero_point) * op.output.scale, np.float32)
        self._apply(op, "Pad", planar, self._constant(_pads(_seen(op.padding, planar))), fill)

    @layer.register
    def _(self, op: g.Concatenate) -> None:
        planar = self._planar(*op.inputs)
        self._apply(op, "Concat", planar, axis=_NHWC[op.axis] if planar else op.axis)

    @layer.register
    def _(self, op: g.Slice) -> None:
        planar = self._planar(op.input)
        kept = _seen(op.ranges, planar)
        starts, steps = [r.start for r in kept], [r.step for r in kept]
        ends = [r.stop if r.stop >= 0 else -(1 << 30) for r in kept]
        settings = map(self._constant, (starts, ends, range(len(kept)), steps))
        real = self._node("Slice", self._real(op.input, planar), *settings)
        if planar:
            real = self._node("Transpose", real, perm=_NHWC)
        self._finish(op, self._reshaped(real, op.output.shape))

    @layer.register
    def _(self, op: g.Transpose) -> None:
        self._apply(op, "Transpose", False, perm=op.axes)

    @layer.register
    def _(self, op: g.Reshape) -> None:
        real = self._real(op.input, self._planar(op.input))
        self._finish(op, self._reshaped(real, op.output.shape))

    @layer.register
    def _(self, op: g.ResizeNearest) -> None:
        planar = self._planar(op.input)
        fields = {
            "coordinate_transformation_mode": self._random.choice(
                ["align_corners", "asymmetric", "half_pixel", "pytorch_half_pixel"]
            ),
            "nearest_mode": self._random.choice(
                ["ceil", "floor", "round_prefer_ceil", "round_prefer_floor"]
            ),
        }
        sizes = self._constant(_seen(op.output.shape, planar))
        self._apply(op, "Resize", planar, "", "", sizes, **fields)

    @layer.register
    def _(self, op: g.LeakyRelu) -> None:
        self._apply(op, "LeakyRelu", self._planar(op.input), alpha=op.alpha)

    @layer.register
    def _(self, op: g.Softmax) -> None:
        planar = self._planar(op.input)
        self._apply(op, "Softmax", planar, axis=1 if planar else -1)
