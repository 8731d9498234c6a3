"""Every ONNX operator that Dovela runs, with the function that translates it."""

from collections.abc import Callable

from dovela.importers.onnx import arithmetic, movement, weighted
from dovela.importers.onnx.draft import Draft
from dovela.importers.onnx.nodes import QOPERATORS, Node

TRANSLATORS: dict[str, Callable[[Draft, Node], None]] = {
    "Add": arithmetic.elementwise,
    "AveragePool": arithmetic.pool,
    "Cast": movement.identity,
    "Clip": arithmetic.clip,
    "Concat": movement.concatenation,
    "Conv": weighted.convolution,
    "ConvTranspose": weighted.convolution,
    "DequantizeLinear": arithmetic.dequantise,
    "Div": arithmetic.elementwise,
    "Dropout": movement.identity,
    "Flatten": movement.reshape,
    "Gather": movement.gather,
    "Gemm": weighted.product,
    "GlobalAveragePool": arithmetic.mean,
    "GlobalMaxPool": arithmetic.pool,
    "HardSigmoid": arithmetic.hard_sigmoid,
    "HardSwish": arithmetic.function,
    "Identity": movement.identity,
    "LeakyRelu": arithmetic.function,
    "MatMul": weighted.product,
    "MaxPool": arithmetic.pool,
    "Mul": arithmetic.elementwise,
    "Pad": movement.pad,
    "QuantizeLinear": arithmetic.quantise,
    "ReduceMean": arithmetic.mean,
    "Relu": arithmetic.clip,
    "Reshape": movement.reshape,
    "Resize": movement.resize,
    "Sigmoid": arithmetic.function,
    "Slice": movement.slice_,
    "Softmax": arithmetic.softmax,
    "Split": movement.split,
    "Squeeze": movement.reshape,
    "Sub": arithmetic.elementwise,
    "Tanh": arithmetic.function,
    "Transpose": movement.transpose,
    "Unsqueeze": movement.reshape,
}

SUPPORTED = sorted([*TRANSLATORS, *QOPERATORS])
