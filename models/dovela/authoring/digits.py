"""Train and quantise the digits network: `python -m dovela.authoring.digits FOLDER`.

The data is scikit-learn's copy of E. Alpaydin and C. Kaynak's Optical Recognition of Handwritten
Digits (UCI Machine Learning Repository, CC BY 4.0), with their labels. Every fifth image is held
out, and the folder's samples are the first of those.
"""

import sys
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

from dovela.authoring import training
from dovela.authoring.builder import Builder, fused, sliding
from dovela.authoring.training import Parameter, Traced
from dovela.graph import Array, Edge, Tensor
from dovela.reference import litert

_WEIGHT_SHAPES = {
    "stem": (16, 3, 3, 1),
    "depthwise": (3, 3, 16),
    "pointwise": (16, 1, 1, 16),
    "features": (24, 3, 3, 16),
    "logits": (10, 2, 2, 24),
}
_CONVOLUTION = "nyxijc,oijc->nyxo"
_EPOCHS, _BATCH, _RATE = 30, 32, 0.005
_SAMPLES = 16

Layers = dict[str, tuple[Parameter, Parameter]]
"""Weights and biases, by the name of the layer's output."""


def forward(layers: Layers, images: Array) -> dict[str, Traced]:
    """Every tensor of the float network, by name."""
    found = {"image": Traced(images)}

    def slide(name: str, source: str, size: int, formula: str = _CONVOLUTION) -> Traced:
        return training.product(training.windows(found[source], size), *layers[name], formula)

    found["stem"] = training.relu(slide("stem", "image", 3))
    found["depthwise"] = training.relu(slide("depthwise", "stem", 3, "nyxijc,ijc->nyxc"))
    found["pointwise"] = slide("pointwise", "depthwise", 1)
    found["residual"] = training.relu(training.add(found["stem"], found["pointwise"]))
    found["max_pool"] = training.pool(found["residual"], maximum=True)
    found["features"] = training.relu(slide("features", "max_pool", 3))
    found["average_pool"] = training.pool(found["features"], maximum=False)
    found["logits"] = training.product(found["average_pool"], *layers["logits"], "nyxc,oyxc->no")
    return found


def train(images: Array, labels: Array, epochs: int = _EPOCHS) -> Layers:
    random = np.random.default_rng(0)
    layers = {}
    for name, shape in _WEIGHT_SHAPES.items():
        channels = shape[-1 if name == "depthwise" else 0]
        weights = random.normal(0, (2 * channels / prod(shape)) ** 0.5, shape)
        layers[name] = Parameter(weights), Parameter(np.zeros(channels))
    for epoch in range(epochs):
        for batch in np.array_split(random.permutation(len(images)), len(images) // _BATCH):
            training.cross_entropy(forward(layers, images[batch])["logits"], labels[batch])
            for pair in layers.values():
                for parameter in pair:
                    parameter.learn(_RATE * (1 - epoch / epochs))
    return layers


def quantise(layers: Layers, images: Array) -> tuple[bytes, Edge]:
    """The int8 model, with ranges taken from `images`, and the edge that quantises an image."""
    reals = {name: traced.value for name, traced in forward(layers, images).items()}
    builder = Builder()

    def activation(name: str) -> Tensor:
        low, high = min(reals[name].min(), 0), reals[name].max()
        scale, shape = (high - low) / 255, (1, *reals[name].shape[1:])
        return builder.tensor(shape, np.int8, scale, round(-128 - low / scale), name=name)

    def weighted(kind: str, name: str, x: Tensor, **options: Any) -> Tensor:
        weights, bias = (parameter.value for parameter in layers[name])
        axis = 3 if kind == "DEPTHWISE_CONV_2D" else 0
        weights = weights.reshape(len(bias), -1) if kind == "FULLY_CONNECTED" else weights
        weights = weights[None] if axis else weights
        others = tuple(other for other in range(weights.ndim) if other != axis)
        scales = np.abs(weights).max(others, keepdims=True) / 127
        units, integers = x.scale * scales.ravel(), np.rint(weights / scales)
        operands = [
            builder.tensor(weights.shape, np.int8, scales, data=integers, axis=axis),
            builder.tensor(bias.shape, np.int32, units, data=np.rint(bias / units)),
        ]
        return builder.operator(kind, [x, *operands], activation(name), **options)

    def like(x: Tensor, name: str, *shape: int) -> Tensor:
        return builder.tensor(shape, x.dtype, x.scales, x.zero_points, name=name)

    def pool(kind: str, name: str, x: Tensor) -> Tensor:
        y = like(x, name, 1, *reals[name].shape[1:])
        return builder.operator(kind, [x], y, filterHeight=2, filterWidth=2, **sliding((2, 2)))

    rectified = sliding((1, 1)) | fused("RELU")
    image = activation("image")
    stem = weighted("CONV_2D", "stem", image, **rectified)
    x = weighted("DEPTHWISE_CONV_2D", "depthwise", stem, depthMultiplier=1, **rectified)
    x = weighted("CONV_2D", "pointwise", x, **sliding((1, 1)))
    x = builder.operator("ADD", [stem, x], activation("residual"), **fused("RELU"))
    x = weighted("CONV_2D", "features", pool("MAX_POOL_2D", "max_pool", x), **rectified)
    x = pool("AVERAGE_POOL_2D", "average_pool", x)
    x = builder.operator("RESHAPE", [x, builder.integers((1, -1))], like(x, "flat", 1, x.size))
    x = weighted("FULLY_CONNECTED", "logits", x, **fused("NONE"))
    y = builder.tensor(x.shape, np.int8, 1 / 256, -128, name="probabilities")
    builder.operator("SOFTMAX", [x], y, beta=1.0)
    return builder.finish([image], [y]), Edge(image.name, image, image.dtype)


def main(folder: Path, epochs: int = _EPOCHS) -> float:
    """Write the model and its samples. Returns its accuracy on the held-out images."""
    data = load_digits()
    images, labels = data.images[..., None] / 16, data.target
    held_out = np.arange(len(images)) % 5 == 0
    seen = images[~held_out]
    model, edge = quantise(train(seen, labels[~held_out], epochs), seen)
    inputs = edge.quantise(images[held_out])
    expected = np.concatenate([litert.layers(model, [x])["probabilities"] for x in inputs])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(model)
    for name, array in {"inputs": inputs, "expected": expected, "labels": labels[held_out]}.items():
        np.save(folder / f"{name}.npy", array[:_SAMPLES])
    return float(np.mean(expected.argmax(axis=1) == labels[held_out]))


if __name__ == "__main__":
    print(f"{main(Path(sys.argv[1])):.1%} of the held-out images are right")
