"""Operators that compute without weights."""

from dataclasses import replace
from math import prod

import numpy as np

from dovela import graph as g
from dovela.errors import Refusal
from dovela.importers.onnx import constants, windows
from dovela.importers.onnx.draft import Draft, bounds
from dovela.importers.onnx.nodes import Node
from dovela.importers.onnx.values import Quantisation, Value, permuted, real
from dovela.importers.onnx.windows import NHWC, as_image

# For results whose range is known, where the model leaves them in float.
_ZERO_TO_ONE = Quantisation(np.dtype(np.uint8), 1 / 255)
_WITHIN_ONE = Quantisation(np.dtype(np.int8), 1 / 127)

_FUNCTIONS: dict[str, tuple[type[g.Operator], Quantisation | None]] = {
    "HardSwish": (g.HardSwish, None),
    "LeakyRelu": (g.LeakyRelu, None),
    "Sigmoid": (g.Logistic, _ZERO_TO_ONE),
    "Tanh": (g.Tanh, _WITHIN_ONE),
}


def quantise(draft: Draft, node: Node) -> None:
    x, target = draft.real_value(node), constants.quantisation(node, draft.known)
    if x.quantisation == target:
        draft.known[node.outputs[0]] = replace(x, dtype=target.dtype)
    else:
        _pointwise(draft, node, g.Requantise, x, target)


def dequantise(draft: Draft, node: Node) -> None:
    x = draft.value(node)
    stated = replace(constants.quantisation(node, draft.known), dtype=x.quantisation.dtype)
    dtype = draft.known[node.inputs[1]].dtype if node.input(1) else np.dtype(np.float32)
    draft.known[node.outputs[0]] = replace(x, quantisation=stated, dtype=dtype)


def _pointwise(
    draft: Draft, node: Node, kind: type[g.Operator], x: Value, to: Quantisation, **fields: object
) -> None:
    source = draft.arranged(replace(x, shape=x.view), x.order)
    draft.emit(node, kind, [source], to, x.view, x.order, x.shape, **fields)


def function(draft: Draft, node: Node) -> None:
    kind, default = _FUNCTIONS[node.kind]
    fields = {"alpha": float(node.get("alpha", 0.01))} if kind is g.LeakyRelu else {}
    _pointwise(draft, node, kind, draft.real_value(node), draft.target(node, default), **fields)


def clip(draft: Draft, node: Node) -> None:
    """Relu and Clip."""
    x = draft.value(node)
    target = draft.target(node, x.quantisation)
    unit = target if x.is_real else Quantisation(target.dtype)
    _pointwise(draft, node, g.Relu, x, target, clamp=bounds(unit, *draft.clip_range(node)))


def hard_sigmoid(draft: Draft, node: Node) -> None:
    """alpha * x + beta, from 0 to 1: a clamped sum, with alpha taken into x's scale."""
    x, alpha = draft.real_value(node), node.get("alpha", 0.2)
    if alpha <= 0:
        raise Refusal("needs an alpha above zero")
    scaled = replace(x, quantisation=replace(x.quantisation, scale=x.quantisation.scale * alpha))
    name = draft.fresh(node.outputs[0])
    draft.known[name] = np.array(node.get("beta", 0.5))
    beta = draft.value(replace(node, inputs=(name,)))
    target = draft.target(node, _ZERO_TO_ONE)
    _broadcast(draft, node, g.Add, [scaled, beta], target, bounds(target, 0, 1))


def elementwise(draft: Draft, node: Node) -> None:
    """Add, Sub, Mul, and Div by a constant."""
    if node.kind == "Div":
        name = draft.fresh(node.inputs[1])
        divisor = draft.known[node.inputs[1]]
        draft.known[name] = 1 / real(divisor, "divisor").astype(np.float64)
        node = replace(node, inputs=(node.inputs[0], name))
    operands = [draft.real_value(node, index) for index in (0, 1)]
    kinds = {"Add": g.Add, "Sub": g.Subtract, "Mul": g.Multiply, "Div": g.Multiply}
    node, clamp = draft.with_activation(node)
    _broadcast(draft, node, kinds[node.kind], operands, draft.target(node), clamp)


def _broadcast(
    draft: Draft,
    node: Node,
    kind: type[g.Operator],
    operands: list[Value],
    target: Quantisation,
    clamp: g.Pair | None,
) -> None:
    shape = np.broadcast_shapes(*(x.shape for x in operands))
    operands = [x.reshaped((1,) * (len(shape) - len(x.shape)) + x.shape) for x in operands]
    order = max(operands, key=lambda x: (x.tensor.data is None, x.tensor.size)).layout
    sources = [draft.arranged(x, order) for x in operands]
    draft.emit(node, kind, sources, target, shape, order, clamp=clamp)


def softmax(draft: Draft, node: Node) -> None:
    (shape,), x = draft.shapes(node), draft.real_value(node)
    axis = node.get("axis", -1 if node.opset >= 13 else 1) % len(shape)
    if node.opset < 13:
        x = x.reshaped((*shape[:axis], prod(shape[axis:])))
    order = (*(other for other in x.layout if other != axis), axis)
    target = draft.target(node, _ZERO_TO_ONE)
    draft.emit(node, g.Softmax, [draft.arranged(x, order)], target, x.shape, order, shape)


def mean(draft: Draft, node: Node) -> None:
    """ReduceMean and GlobalAveragePool."""
    (shape,), x = draft.shapes(node), draft.real_value(node)
    rank = len(x.shape)
    axes = range(2, rank) if node.kind == "GlobalAveragePool" else draft.setting(node, 1, "axes")
    if not axes and not node.get("noop_with_empty_axes"):
        axes = range(rank)
    reduced = {axis % rank for axis in axes or ()}
    view = tuple(1 if axis in reduced else length for axis, length in enumerate(x.shape))
    stored = tuple(sorted(map(x.layout.index, reduced)))
    source, target = draft.arranged(x, x.layout), draft.target(node, x.quantisation)
    draft.emit(node, g.Mean, [source], target, view, x.layout, shape, axes=stored)


def pool(draft: Draft, node: Node) -> None:
    """AveragePool, MaxPool and GlobalMaxPool."""
    if any(map(draft.plan.is_read, filter(None, node.outputs[1:]))):
        raise Refusal("cannot give its indices")
    draft.shapes(node)
    averages = node.kind == "AveragePool"
    x = draft.real_value(node) if averages else draft.value(node)
    image = as_image(x.shape)
    kernel = image[2:] if node.kind == "GlobalMaxPool" else windows.both(node, "kernel_shape", 1)
    window = windows.sliding(node, image, kernel)
    source = draft.arranged(x.reshaped(image), NHWC)
    fields = window.fields | {"kernel": kernel}
    if averages and node.get("count_include_pad"):
        stated = windows.stated_padding(node)
        if not node.get("ceil_mode") or window.padding == stated:
            fields["counts_padding"] = True
        else:
            # The stated padding counts and what ceil_mode adds does not, so the first becomes data.
            source = _padded(draft, source, stated)
            extra = np.subtract(window.padding, stated).tolist()
            fields["padding"] = tuple(map(tuple, extra))
    view = (*image[:2], *window.size)
    shape = view[:2] + view[2 - len(x.shape) :]
    if averages:
        target = draft.target(node, x.quantisation)
        draft.emit(node, g.AveragePool, [source], target, view, NHWC, shape, **fields)
    else:
        draft.emit(node, g.MaxPool, [source], x.quantisation, view, NHWC, shape, **fields)


def _padded(draft: Draft, image: g.Tensor, padding: tuple[g.Pair, ...]) -> g.Tensor:
    if not np.any(padding):
        return image
    widths = permuted(((0, 0), (0, 0), *padding), NHWC)
    shape = tuple(length + sum(pair) for length, pair in zip(image.shape, widths, strict=True))
    like = replace(image, shape=shape)
    return draft.step(g.Pad, image, like, padding=widths, value=image.zero_point)
