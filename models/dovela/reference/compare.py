"""The chip's layers against the runtime that defines them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from dovela.errors import Refusal
from dovela.graph import Array, Graph
from dovela.importers import is_onnx


@dataclass(frozen=True)
class Difference:
    """The first element of a layer that is further from the reference than promised."""

    layer: str
    source: str
    index: tuple[int, ...]
    expected: int
    actual: int
    count: int

    def __str__(self) -> str:
        return (
            f"{self.source} {self.layer!r} differs at {list(self.index)}: "
            f"expected {self.expected}, got {self.actual} ({self.count:,} elements differ)"
        )


def differences(
    model: Path, graph: Graph, inputs: Sequence[Array], layers: Mapping[str, Array]
) -> list[Difference]:
    """One for each layer of a run that breaks the promise, earliest first.

    A TFLite layer equals LiteRT's. An ONNX layer is within one step of ONNX Runtime's, given the
    same input, and an int32 sum is exact.
    """
    if is_onnx(model):
        from dovela.importers.onnx.file import read
        from dovela.reference import onnxruntime

        compute, slack = partial(onnxruntime.layers, read(model), inputs, layers), 1
    else:
        from dovela.reference import litert

        compute, slack = partial(litert.layers, model.read_bytes(), inputs), 0
    try:
        reference = compute()
    except Exception as error:  # ONNX Runtime's errors have no other common base.
        raise Refusal(
            f"{model}: the reference runtime cannot run it to compare: {error}"
        ) from error
    found = []
    for op in graph.operators:
        if op.name in reference:
            expected, actual = (
                side[op.name].reshape(op.output.shape).astype(np.int64)
                for side in (reference, layers)
            )
            wrong = np.argwhere(abs(expected - actual) > slack * (op.output.dtype != np.int32))
            if len(wrong):
                index = tuple(wrong[0].tolist())
                values = int(expected[index]), int(actual[index])
                found.append(Difference(op.name, op.source, index, *values, len(wrong)))
    return found
