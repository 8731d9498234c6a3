"""Seeded random TFLite models: every operator, awkward sizes, branches and ties."""

from collections.abc import Callable

import numpy as np

from dovela.authoring import random_arithmetic as arithmetic
from dovela.authoring import random_movement as movement
from dovela.authoring.sketch import Sketch
from dovela.graph import Array, Graph, Tensor

_LAYERS: dict[Callable[[Sketch, Tensor], Tensor], int] = {
    arithmetic.convolution: 5,
    arithmetic.depthwise: 3,
    arithmetic.transposed_convolution: 1,
    arithmetic.fully_connected: 2,
    arithmetic.matmul: 1,
    arithmetic.elementwise: 4,
    arithmetic.pool: 3,
    arithmetic.mean: 1,
    arithmetic.function: 4,
    arithmetic.requantise: 1,
    arithmetic.lstm: 1,
    movement.reshape: 1,
    movement.transpose: 1,
    movement.pad: 1,
    movement.slice_: 2,
    movement.split: 1,
    movement.concatenation: 2,
    movement.resize: 1,
}
"""Each kind of layer, and how often it is drawn."""


def random_model(seed: int, layers: int = 6, elements: int = 4096) -> bytes:
    """A model of up to `layers` layers, whose tensors have up to about `elements` elements."""
    sketch = Sketch(seed, elements)
    draws = [layer for layer, weight in _LAYERS.items() for _ in range(weight)]
    dtype = sketch.pick((np.int8, np.int8, np.uint8, np.int16))
    sketch.tensors.append(sketch.input(sketch.shape(), dtype))
    for _ in range(sketch.between(1, layers)):
        source = sketch.tensors[-1] if sketch.chance(0.8) else sketch.pick(sketch.tensors)
        sketch.tensors.append(sketch.pick(draws)(sketch, source))
    return sketch.model()


def random_inputs(graph: Graph, seed: int) -> list[Array]:
    """One run's inputs: noise over the whole range, which sometimes dwells on its ends."""
    random = np.random.default_rng(seed)
    inputs = []
    for edge in graph.inputs:
        low, high = edge.tensor.limits
        beyond = (high - low) // 2 * (random.random() < 0.2)
        noise = random.integers(low - beyond, high + beyond + 1, edge.tensor.shape)
        inputs.append(edge.from_chip(np.clip(noise, low, high)))
    return inputs
