"""Just enough of a float network to train the digits model: layers with gradients, and Adam."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dovela.graph import Array


@dataclass
class Traced:
    """A value, and the function that passes its gradient back to all that it came from."""

    value: Array
    back: Callable[[Array], object] = lambda gradient: None


class Parameter:
    def __init__(self, value: Array) -> None:
        self.value = value
        self.gradient, self._mean, self._power = (np.zeros_like(value) for _ in range(3))

    def learn(self, rate: float) -> None:
        """One step of Adam, which uses up the gradient."""
        self._mean += 0.1 * (self.gradient - self._mean)
        self._power += 0.01 * (self.gradient**2 - self._power)
        self.value -= rate * self._mean / (np.sqrt(self._power) + 1e-8)
        self.gradient[:] = 0


def windows(x: Traced, size: int) -> Traced:
    """[batch, y, x, kernel y, kernel x, channel] for an odd kernel, padded with zeros."""
    _, height, width, _ = x.value.shape
    edge = size // 2
    padded = np.pad(x.value, ((0, 0), (edge, edge), (edge, edge), (0, 0)))

    def back(gradient: Array) -> None:
        total = np.zeros_like(padded)
        for row, column in np.ndindex(size, size):
            total[:, row : row + height, column : column + width] += gradient[:, :, :, row, column]
        x.back(total[:, edge : edge + height, edge : edge + width])

    return Traced(np.moveaxis(sliding_window_view(padded, (size, size), (1, 2)), 3, 5), back)


def product(x: Traced, weights: Parameter, bias: Parameter, formula: str) -> Traced:
    """An `einsum` of x and the weights, plus a bias along the result's last axis."""
    data, kernel, result = formula.replace("->", ",").split(",")

    def back(gradient: Array) -> None:
        weights.gradient += np.einsum(
            f"{data},{result}->{kernel}", x.value, gradient, optimize=True
        )
        bias.gradient += gradient.reshape(-1, gradient.shape[-1]).sum(axis=0)
        x.back(np.einsum(f"{result},{kernel}->{data}", gradient, weights.value, optimize=True))

    return Traced(np.einsum(formula, x.value, weights.value, optimize=True) + bias.value, back)


def relu(x: Traced) -> Traced:
    return Traced(np.maximum(x.value, 0), lambda gradient: x.back(gradient * (x.value > 0)))


def add(a: Traced, b: Traced) -> Traced:
    return Traced(a.value + b.value, lambda gradient: (a.back(gradient), b.back(gradient)))


def pool(x: Traced, maximum: bool) -> Traced:
    """Over blocks of 2 x 2."""
    batch, height, width, channels = x.value.shape
    blocks = x.value.reshape(batch, height // 2, 2, width // 2, 2, channels)
    chosen = blocks == blocks.max((2, 4), keepdims=True) if maximum else np.ones_like(blocks)
    shares = chosen / chosen.sum((2, 4), keepdims=True)
    return Traced(
        (blocks * shares).sum((2, 4)),
        lambda gradient: x.back((gradient[:, :, None, :, None] * shares).reshape(x.value.shape)),
    )


def cross_entropy(logits: Traced, labels: Array) -> None:
    """Pass back the gradient of the mean loss."""
    powers = np.exp(logits.value - logits.value.max(axis=1, keepdims=True))
    gradient = powers / powers.sum(axis=1, keepdims=True)
    gradient[np.arange(len(labels)), labels] -= 1
    logits.back(gradient / len(labels))
