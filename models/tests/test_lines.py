"""Windows along one long row: whole, in strips, or turned into a column."""

import numpy as np
import pytest
from test_compiler import BASE, SMALL, check

from dovela.authoring.network import Network
from dovela.compiler import compile_graph
from dovela.config import CONFIGS
from dovela.importers.tflite import parse


def chain(net, x):
    x = net.pool("MAX_POOL_2D", net.convolution(x, 8, (1, 32), (1, 8)), (1, 2), (1, 2))
    return net.convolution(x, 8, (1, 3), depthwise=True)


# The input's channels, and the layers.
THIN = {
    "audio": (1, lambda net, x: net.convolution(x, 16, (1, 64), (1, 8))),
    "four_channels": (4, lambda net, x: net.convolution(x, 4, (1, 5))),
    "depthwise": (2, lambda net, x: net.convolution(x, 2, (1, 9), depthwise=True)),
    "dilated": (1, lambda net, x: net.convolution(x, 1, (1, 5), dilation=(1, 3), depthwise=True)),
    "strided": (1, lambda net, x: net.convolution(x, 1, (1, 31), (1, 4), depthwise=True)),
    "chain": (1, chain),
}


def thin_model(name, size, batch=1, dtype=np.int8):
    net, (channels, body) = Network(1), THIN[name]
    return net.model(body(net, net.input((batch, 1, size // channels, channels), dtype)))


def cycles(model, config):
    return compile_graph(parse(model), config).predicted_cycles


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
@pytest.mark.parametrize("name", ["audio", "four_channels", "depthwise"])
def test_a_thin_line_that_fits_whole_keeps_its_rate(name, config):
    short, long = (config.row_buffer_bytes * share // 100 for share in (12, 24))
    if name != "audio":  # Its output is the longer tensor, at twice its input.
        short, long = long, config.row_buffer_bytes * 36 // 100
    rates = [cycles(thin_model(name, size), config) / size for size in (short, long)]
    assert rates[1] < 1.1 * rates[0]


@pytest.mark.parametrize("name", THIN)
def test_a_thin_line_in_strips_pays_only_for_its_copies(name):
    short, long = 16_000, 100_003
    rates = [cycles(thin_model(name, size), BASE) / size for size in (short, long)]
    assert rates[1] < rates[0] + (1.4 if name == "chain" else 0.8)


@pytest.mark.parametrize(("batch", "dtype"), [(1, np.int8), (2, np.int16)])
@pytest.mark.parametrize("name", THIN)
def test_thin_lines_in_strips_match_litert(name, batch, dtype):
    check(thin_model(name, 26_003 // batch**2, batch, dtype), SMALL)


def test_a_line_whose_window_leaves_no_room_for_strips_runs_as_a_column():
    net = Network(2)
    x = net.input((1, 1, 5000, 8))
    check(net.model(net.convolution(x, 2, (1, 2), dilation=(1, 3200), padding="VALID")), SMALL)
