"""Networks of shapes that the public benchmarks lack, to show that the chip's speed is general."""

from collections.abc import Callable
from functools import partial

import numpy as np

from dovela.authoring.network import Network
from dovela.graph import Pair, Shape, Tensor

_Body = Callable[[Network, Tensor], Tensor]


def _plain(channels: int, kernel: Pair, *strides: Pair, dilation: Pair = (1, 1)) -> _Body:
    def body(net: Network, x: Tensor) -> Tensor:
        for stride in strides:
            x = net.convolution(x, channels, kernel, stride, dilation=dilation, activation="RELU")
        return x

    return body


def _separable(channels: int, kernel: Pair, *strides: Pair) -> _Body:
    def body(net: Network, x: Tensor) -> Tensor:
        for stride in strides:
            x = net.convolution(x, x.shape[3], kernel, stride, depthwise=True, activation="RELU")
            x = net.convolution(x, channels, activation="RELU")
        return x

    return body


def _inverted_residuals(net: Network, x: Tensor) -> Tensor:
    for _ in range(2):
        y = net.convolution(x, 6 * x.shape[3], activation="RELU6")
        y = net.convolution(y, y.shape[3], (5, 5), depthwise=True, activation="RELU6")
        x = net.elementwise("ADD", x, net.convolution(y, x.shape[3]))
    return x


def _pooled(net: Network, x: Tensor) -> Tensor:
    for channels in (16, 32, 64):
        x = net.convolution(x, channels, (3, 3), activation="RELU")
        x = net.pool("MAX_POOL_2D", x, (2, 2), (2, 2))
    return net.fully_connected(net.reshape(x, (1, x.size)), 10)


def _perceptron(net: Network, x: Tensor) -> Tensor:
    for width in (300, 100, 10):
        x = net.fully_connected(x, width, "RELU")
    return x


def _grouped(net: Network, x: Tensor) -> Tensor:
    return net.convolution(net.convolution(x, 64, (3, 3), groups=4), 64, (3, 3), groups=8)


def _fire(net: Network, x: Tensor) -> Tensor:
    for _ in range(2):
        y = net.convolution(x, 16, activation="RELU")
        near, far = (net.convolution(y, 48, (k, k), activation="RELU") for k in (1, 3))
        x = net.concatenate([net.operator("QUANTIZE", [near], net.like(far, far.shape)), far], 3)
    return x


def _upsampling(net: Network, x: Tensor) -> Tensor:
    for channels in (32, 16):
        x = net.transposed_convolution(x, channels, (4, 4), (2, 2), activation="RELU")
    return net.convolution(x, 3, (3, 3))


def _pooled_line(net: Network, x: Tensor) -> Tensor:
    for channels in (12, 24, 48):
        x = net.convolution(x, channels, (1, 7), activation="RELU")
        x = net.pool("MAX_POOL_2D", x, (1, 2), (1, 2))
    return net.fully_connected(net.mean(x, (1, 2), keep=False), 5)


def _build(shape: Shape, body: _Body) -> bytes:
    net = Network(seed=1)
    return net.model(body(net, net.input(shape)))


_ONE, _TWO = (1, 1), (2, 2)

SHAPED_NETWORKS: dict[str, Callable[[], bytes]] = {
    name: partial(_build, shape, body)
    for name, (shape, body) in {
        "line_9": ((1, 1, 1000, 6), _plain(32, (1, 9), _ONE, (1, 2), _ONE)),
        "line_separable": ((1, 1, 500, 40), _separable(40, (1, 13), _ONE, _ONE)),
        "kernel_5x5": ((1, 28, 28, 1), _plain(32, (5, 5), _ONE, _TWO)),
        "kernel_7x7": ((1, 64, 64, 3), _plain(32, (7, 7), _TWO, _TWO)),
        "channels_24": ((1, 30, 30, 24), _plain(24, (3, 3), _ONE, _ONE)),
        "channels_40": ((1, 20, 20, 40), _plain(40, (3, 3), _ONE, _TWO)),
        "separable_24": ((1, 40, 40, 24), _separable(24, (3, 3), _ONE, _ONE)),
        "separable_stride_2": ((1, 64, 64, 16), _separable(40, (3, 3), _TWO, _TWO)),
        "inverted_5x5": ((1, 14, 14, 40), _inverted_residuals),
        "dilated": ((1, 24, 24, 32), _plain(32, (3, 3), _ONE, dilation=(2, 2))),
        "grouped": ((1, 16, 16, 64), _grouped),
        "pooled": ((1, 48, 48, 3), _pooled),
        "perceptron": ((1, 784), _perceptron),
        "fire": ((1, 27, 27, 64), _fire),
        "upsampling": ((1, 12, 12, 64), _upsampling),
        "line_pooled": ((1, 1, 1200, 3), _pooled_line),
        "line_audio": ((1, 1, 16_400, 1), _plain(16, (1, 64), (1, 8))),
    }.items()
}


def residual_network(side: int, blocks: int) -> bytes:
    """A classifier of `side` x `side` images, with `blocks` residual blocks at each of 3 sizes."""

    def body(net: Network, x: Tensor) -> Tensor:
        x = net.convolution(x, 16, (3, 3), activation="RELU")
        for channels in np.repeat((16, 32, 64), blocks).tolist():
            stride = _ONE if channels == x.shape[3] else _TWO
            y = net.convolution(x, channels, (3, 3), stride, activation="RELU")
            y = net.convolution(y, channels, (3, 3))
            x = x if stride == _ONE else net.convolution(x, channels, _ONE, stride)
            x = net.elementwise("ADD", x, y, "RELU")
        return net.fully_connected(net.mean(x, (1, 2), keep=False), 10)

    return _build((1, side, side, 3), body)
