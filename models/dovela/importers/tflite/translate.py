"""Every TFLite operator that Dovela runs, with the function that translates it."""

from collections.abc import Callable, Sequence

from dovela.graph import Operator
from dovela.importers.tflite import arithmetic, movement
from dovela.importers.tflite.file import Node

TRANSLATORS: dict[str, Callable[[Node], Sequence[Operator]]] = {
    "ADD": arithmetic.add,
    "AVERAGE_POOL_2D": arithmetic.pool,
    "BATCH_MATMUL": arithmetic.matmul,
    "CONCATENATION": movement.concatenation,
    "CONV_2D": arithmetic.convolution,
    "DEPTHWISE_CONV_2D": arithmetic.convolution,
    "EXPAND_DIMS": movement.reshape,
    "FULLY_CONNECTED": arithmetic.fully_connected,
    "HARD_SWISH": arithmetic.function,
    "LEAKY_RELU": arithmetic.leaky_relu,
    "LOGISTIC": arithmetic.function,
    "MAX_POOL_2D": arithmetic.pool,
    "MEAN": arithmetic.mean,
    "MUL": arithmetic.multiply,
    "PACK": movement.pack,
    "PAD": movement.pad,
    "PADV2": movement.pad,
    "QUANTIZE": arithmetic.function,
    "RELU": arithmetic.relu,
    "RELU6": arithmetic.relu,
    "RELU_0_TO_1": arithmetic.relu,
    "RELU_N1_TO_1": arithmetic.relu,
    "RESHAPE": movement.reshape,
    "RESIZE_NEAREST_NEIGHBOR": movement.resize,
    "SLICE": movement.slice_,
    "SOFTMAX": arithmetic.softmax,
    "SPLIT": movement.split,
    "SPLIT_V": movement.split,
    "SQUEEZE": movement.reshape,
    "STRIDED_SLICE": movement.strided_slice,
    "SUB": arithmetic.add,
    "TANH": arithmetic.function,
    "TRANSPOSE": movement.transpose,
    "TRANSPOSE_CONV": arithmetic.transposed_convolution,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": arithmetic.lstm,
    "UNPACK": movement.unpack,
}
