"""LiteRT's reference kernels. Its optimised and XNNPACK kernels give other bytes."""

from collections.abc import Sequence

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from dovela.graph import Array
from dovela.importers.tflite.file import File


def layers(content: bytes, inputs: Sequence[Array]) -> dict[str, Array]:
    """Every layer's output for one run from a fresh state, by the graph's tensor names."""
    interpreter = Interpreter(
        model_content=content,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    for detail, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(detail["index"], np.reshape(values, detail["shape"]))
    interpreter.invoke()
    file = File(content)
    computed = [index for node in file.nodes for index in node.outputs]
    return {file.names[index]: interpreter.get_tensor(index) for index in [*file.inputs, *computed]}
