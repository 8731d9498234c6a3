"""Coverage takes the memory's timing from its settings, so each of them must really act."""

import numpy as np
import pytest

from dovela.authoring.network import Network
from dovela.compiler import compile_graph
from dovela.config import CONFIGS
from dovela.importers.tflite import parse
from dovela_verif.benches.chip.memory import CHANNELS, Bus
from dovela_verif.simulation import simulate

SLOW = {"latency": Bus(latency=64), "jitter": Bus(jitter=64)} | {
    slow: Bus(stalls=tuple(0.98 * (channel == slow) for channel in CHANNELS)) for slow in CHANNELS
}


def cycles_with(bus):
    net = Network(1)
    image = compile_graph(
        parse(net.model(net.convolution(net.input((1, 8, 8, 4)), 8))), CONFIGS["small"]
    )
    return simulate(image, [[np.zeros((1, 8, 8, 4), np.int8)]], bus=bus).measurements[0].cycles


@pytest.fixture(scope="module")
def usual_cycles():
    return cycles_with(Bus())


@pytest.mark.parametrize("setting", SLOW)
def test_a_setting_delays_the_chip(setting, usual_cycles):
    assert cycles_with(SLOW[setting]) > usual_cycles
