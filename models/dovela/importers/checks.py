"""What every imported graph must satisfy, so that later passes can trust it."""

from math import isfinite, prod

import numpy as np

from dovela import graph as g
from dovela.errors import Refusal
from dovela.graph import Graph, Operator, Shape, Tensor

MAX_FILE_BYTES = 1 << 28
MAX_LAYERS = 10_000
MAX_RANK = 6
MAX_DIMENSION = 1 << 20
MAX_ELEMENTS = 1 << 26
MAX_BIAS_BITS = 46

DATA_TYPES = ("int8", "uint8", "int16")


def check(graph: Graph) -> None:
    """Refuse a graph that is inconsistent or past a limit, naming every layer at fault."""
    if len(graph.operators) > MAX_LAYERS:
        raise Refusal(f"{len(graph.operators):,} layers are over the limit of {MAX_LAYERS:,}")
    if not graph.inputs or not graph.outputs:
        raise Refusal("the model needs at least one input and one output")
    faults = [fault for edge in graph.inputs for fault in _data_faults(edge.tensor)]
    known = {edge.tensor for edge in graph.inputs}
    for op in graph.operators:
        found = _operator_faults(op, known) or _shape_faults(op)
        faults += [f"{op.source} {op.name!r}: {fault}" for fault in found]
        known.add(op.output)
    faults += [
        f"nothing computes the output {edge.name!r}"
        for edge in graph.outputs
        if edge.tensor not in known
    ]
    if faults:
        raise Refusal("\n  ".join(["the model cannot run on the chip:", *faults]))


def _tensor_faults(tensor: Tensor) -> list[str]:
    name, shape = repr(tensor.name), list(tensor.shape)
    if len(shape) > MAX_RANK:
        return [f"{name} has {len(shape)} axes, over the limit of {MAX_RANK}"]
    if not all(1 <= length <= MAX_DIMENSION for length in shape):
        return [f"{name} has shape {shape}; each axis must be 1 to {MAX_DIMENSION:,} long"]
    if tensor.size > MAX_ELEMENTS:
        return [f"{name} has {tensor.size:,} elements, over the limit of {MAX_ELEMENTS:,}"]
    if not all(isfinite(scale) and scale >= 0 for scale in tensor.scales):
        return [f"{name} has a scale that is negative or not finite"]
    low, high = tensor.limits
    if not all(low <= zero_point <= high for zero_point in tensor.zero_points):
        return [f"{name} has a zero point outside {tensor.dtype}"]
    return []


def _data_faults(tensor: Tensor, types: tuple[str, ...] = DATA_TYPES) -> list[str]:
    if tensor.dtype.name not in types:
        return [f"{tensor.name!r} is {tensor.dtype}, not one of {', '.join(types)}"]
    if len(tensor.scales) != 1 or tensor.scale == 0:
        return [f"{tensor.name!r} needs one scale, above zero"]
    return _tensor_faults(tensor)


def _weight_faults(weights: Tensor, bias: g.Array, channels: int) -> list[str]:
    if weights.dtype.name not in ("int8", "uint8"):
        return [f"its weights are {weights.dtype}, not int8 or uint8"]
    if len(weights.scales) not in (1, channels) or bias.shape != (channels,):
        return [f"its biases or weight scales do not match its {channels} output channels"]
    if np.abs(bias.astype(float)).max() >= 2**MAX_BIAS_BITS:
        return [f"a bias is over the limit of {MAX_BIAS_BITS} bits"]
    return _tensor_faults(weights)


def _operator_faults(op: Operator, known: set[Tensor]) -> list[str]:
    sums = ("int32",) if isinstance(op, g.Weighted | g.MatMul) else ()
    faults = _data_faults(op.output, DATA_TYPES + sums)
    if op.output in known or op.output.data is not None:
        faults.append("its output is also given elsewhere")
    for tensor in op.inputs:
        if tensor.data is not None:
            faults += _data_faults(tensor)
        elif tensor not in known:
            faults.append(f"no earlier layer computes {tensor.name!r}")
    if sums and any(t.dtype == np.int16 and any(t.zero_points) for t in op.inputs):
        faults.append("a 16-bit input needs a zero point of 0; quantise activations symmetrically")
    if isinstance(op, g.Weighted):
        faults += _weight_faults(op.weights, op.bias, prod(op.output.shape[-1:]))
    if isinstance(op, g.Lstm):
        faults += _data_faults(op.state) + _data_faults(op.cell)
        for gate in op.gates:
            for weights in (gate.input_weights, gate.recurrent_weights):
                faults += _data_faults(weights) or _weight_faults(weights, gate.bias, op.units)
    if isinstance(op, g.Windowed) and min(op.stride + op.dilation) < 1:
        faults.append("strides and dilations must be at least 1")
    if isinstance(op, g.Softmax) and not (isfinite(op.beta) and op.beta > 0):
        faults.append("beta must be above zero")
    if isinstance(op, g.LeakyRelu) and not isfinite(op.alpha):
        faults.append("alpha must be finite")
    return faults


def _shape_faults(op: Operator) -> list[str]:
    try:
        expected = _output_shape(op)
    except (ValueError, IndexError):
        shapes = " and ".join(str(list(tensor.shape)) for tensor in op.inputs)
        return [f"its weights or settings do not fit an input of shape {shapes}"]
    given = op.output.shape
    any_shape = isinstance(op, g.Reshape | g.Mean | g.Slice | g.FullyConnected)
    if given == expected or (any_shape and prod(given) == prod(expected)):
        return []
    return [f"its output has shape {list(given)} where {list(expected)} is expected"]


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _slid(op: g.Windowed, kernel: Shape, channels: int) -> Shape:
    batch, height, width, _ = op.input.shape
    _require(min(kernel) >= 1 and min(map(min, op.padding)) >= 0)
    axes = zip((height, width), op.padding, kernel, op.dilation, op.stride, strict=True)
    sizes = [(n + sum(pad) - (k - 1) * d - 1) // s + 1 for n, pad, k, d, s in axes]
    return (batch, *sizes, channels)


def _output_shape(op: Operator) -> Shape:
    """The shape that the operands imply. Raises ValueError or IndexError if they imply none."""
    shape = op.inputs[0].shape
    match op:
        case g.Convolution():
            channels, *kernel, depth = op.weights.shape
            _require(shape[3] % depth == 0 and channels % op.groups == 0)
            return _slid(op, tuple(kernel), channels)
        case g.DepthwiseConvolution():
            one, *kernel, channels = op.weights.shape
            _require(one == 1 and channels % shape[3] == 0)
            return _slid(op, tuple(kernel), channels)
        case g.TransposedConvolution():
            (batch, _, _, depth), (channels, _, _, weight_depth) = shape, op.weights.shape
            _require(depth == weight_depth)
            return (batch, op.output.shape[1], op.output.shape[2], channels)
        case g.FullyConnected():
            channels, depth = op.weights.shape
            _require(op.input.size % depth == 0)
            return (op.input.size // depth, channels)
        case g.MatMul():
            (*left, rows, depth), (*right, right_depth, columns) = op.operand_shapes
            _require(depth == right_depth)
            return (*np.broadcast_shapes(tuple(left), tuple(right)), rows, columns)
        case g.Add() | g.Subtract() | g.Multiply():
            return np.broadcast_shapes(shape, op.inputs[1].shape)
        case g.AveragePool() | g.MaxPool():
            return _slid(op, op.kernel, shape[3])
        case g.Mean():
            return tuple(length for axis, length in enumerate(shape) if axis not in op.axes)
        case g.Pad():
            _require(all(min(pad) >= 0 for pad in op.padding))
            return tuple(n + sum(pad) for n, pad in zip(shape, op.padding, strict=True))
        case g.Concatenate():
            ((before, after),) = {(t.shape[: op.axis], t.shape[op.axis + 1 :]) for t in op.inputs}
            return (*before, sum(tensor.shape[op.axis] for tensor in op.inputs), *after)
        case g.Slice():
            axes = zip(op.ranges, shape, strict=True)
            _require(all(0 <= kept[0] < n and 0 <= kept[-1] < n for kept, n in axes))
            return tuple(map(len, op.ranges))
        case g.Transpose():
            _require(sorted(op.axes) == list(range(len(shape))))
            return tuple(shape[axis] for axis in op.axes)
        case g.ResizeNearest():
            batch, _, _, channels = shape
            return (batch, len(op.rows), len(op.columns), channels)
        case g.Lstm():
            first, second, depth = shape
            _require(all(gate.input_weights.shape == (op.units, depth) for gate in op.gates))
            _require(all(gate.recurrent_weights.shape == (op.units,) * 2 for gate in op.gates))
            return (first, second, op.units)
    return shape
