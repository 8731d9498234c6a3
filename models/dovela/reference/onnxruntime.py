"""ONNX Runtime with graph optimisation off, so that it computes what the file says."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from dovela.graph import Array
from dovela.importers.onnx import translate


def run(model: onnx.ModelProto, feeds: Mapping[str, Array]) -> list[Array]:
    """The model's outputs."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return list(session.run(None, {name: np.array(feeds[name], order="C") for name in feeds}))


def layers(
    model: onnx.ModelProto, inputs: Sequence[Array], given: Mapping[str, Array] | None = None
) -> dict[str, Array]:
    """Every layer's output for one run, named, quantised and ordered as the graph's tensors are.

    A layer reads `given` in place of the runtime's own result for an earlier one, so that
    differences do not add up.
    """
    graph, values = translate(model)
    feeds = {edge.name: sample for edge, sample in zip(graph.inputs, inputs, strict=True)}
    cut = onnx.ModelProto()
    cut.CopyFrom(model)
    del cut.graph.output[:], cut.graph.value_info[:]
    results = {name: name for name in values}
    for name in values.keys() & (given or {}).keys():
        feeds[name] = values[name].from_chip((given or {})[name])
        results[name] = f"{name}\N{PRIME}"
        code = helper.np_dtype_to_tensor_dtype(feeds[name].dtype)
        cut.graph.input.append(helper.make_tensor_value_info(name, code, feeds[name].shape))
    for node in cut.graph.node:
        node.output[:] = [results.get(name, name) for name in node.output]
    cut.graph.output.extend(map(helper.make_empty_tensor_value_info, results.values()))
    computed = zip(values.items(), run(cut, feeds) if values else [], strict=True)
    return {name: value.to_chip(array) for (name, value), array in computed}
