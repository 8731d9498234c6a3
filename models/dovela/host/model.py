"""A model file, compiled and ready to run on the golden chip."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from dovela import importers
from dovela.boveda import Packing
from dovela.compiler import compile_graph
from dovela.compiler.image import Image
from dovela.compiler.state import StateMode
from dovela.config import load_config
from dovela.graph import Array
from dovela.host import samples
from dovela.host.inference import LoadedImage
from dovela.importers.input_shapes import Shapes
from dovela.importers.until import Until


class Model:
    """Its state, if it carries any, lasts from sample to sample and from call to call."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._loaded = LoadedImage(image)

    def reset(self) -> None:
        """Go back to the initial state."""
        self._loaded.reset()

    def run(
        self, inputs: ArrayLike | Mapping[str, ArrayLike], *, quantise: bool = False
    ) -> Array | dict[str, Array]:
        """The first axis counts samples. Several inputs, or outputs, are a mapping by name:
        the tensor's, or the one in the model's signature.

        With `quantise`, an integer input takes real values.
        """
        graph = self.image.graph
        named = inputs if isinstance(inputs, Mapping) else {"arr_0": inputs}
        arrays = {name: np.asarray(named[name]) for name in named}
        runs = samples.to_runs(arrays, graph.inputs, quantise)
        self._loaded.admit(len(runs))
        outputs = samples.from_runs([self._loaded.infer(run) for run in runs], graph.outputs)
        return outputs if len(graph.outputs) > 1 else outputs[graph.outputs[0].name]


def load(
    path: str | PathLike[str],
    config: str | Path = "base",
    *,
    packing: Packing = True,
    state: StateMode | None = None,
    shapes: Shapes = (),
    until: Until = (),
) -> Model:
    """Compile a .tflite or .onnx file for a named configuration, or for one in a .toml file.

    With `state="carry"` samples are successive inferences, and with "reset" independent ones.
    `shapes` gives the whole shape of an input with an open axis, by name if there are several.
    `until` names the tensors that become the outputs, in place of the model's own.
    `packing="patent"` packs with the patent's equal-width code alone, "weights" leaves
    activations raw, and False does not pack.
    """
    chip = load_config(config)
    graph = importers.load(path, shapes, until=until)
    return Model(compile_graph(graph, chip, packing, state=state))
