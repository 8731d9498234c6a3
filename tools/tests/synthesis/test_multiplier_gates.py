"""Synthesis takes a multiplier that the chip's simulations do not run, so its gates are tested."""

from functools import cache

import numpy as np
import pytest

from dovela_tools.synth.netlist import synthesise
from dovela_verif.benches.multiplier.bench import BENCH
from dovela_verif.benches.multiplier.predictor import operand_ranges
from dovela_verif.sim import sources

SAMPLES = 1 << 18
GATES = {
    "$_NOT_": lambda a: ~a,
    "$_AND_": lambda a, b: a & b,
    "$_NAND_": lambda a, b: ~(a & b),
    "$_ANDNOT_": lambda a, b: a & ~b,
    "$_OR_": lambda a, b: a | b,
    "$_NOR_": lambda a, b: ~(a | b),
    "$_ORNOT_": lambda a, b: a | ~b,
    "$_XOR_": lambda a, b: a ^ b,
    "$_XNOR_": lambda a, b: ~(a ^ b),
    "$_MUX_": lambda a, b, select: a & ~select | b & select,
}


def bit_of(values, bit):
    return np.packbits((values >> bit & 1).astype(bool))


def result_bits(netlist, operands):
    """Evaluate the gates on all the samples at once."""
    ports = netlist["ports"]
    given = {
        net: bit_of(values, bit)
        for name, values in operands.items()
        for bit, net in enumerate(ports[f"{name}_i"]["bits"])
    }
    drivers = {cell["connections"]["Y"][0]: cell for cell in netlist["cells"].values()}

    @cache
    def value(net):
        if net in given:
            return given[net]
        pins = drivers[net]["connections"]
        return GATES[drivers[net]["type"]](*(value(pins[pin][0]) for pin in "ABS" if pin in pins))

    return [value(net) for net in ports["result_o"]["bits"]]


@pytest.mark.parametrize("target", BENCH.targets, ids=lambda target: target.name)
def test_the_gates_multiply_every_pair_of_9_bits_and_random_longer_ones(target, tmp_path):
    shape = target.parameters
    module = synthesise(sources.gather("multiplier", None), "multiplier", shape, tmp_path).module
    assert any("g_booth" in name for name in module.gates["netnames"])
    assert module.multipliers == [(shape["BBits"], shape["ABits"])]

    rng, legal = np.random.default_rng(1), operand_ranges(shape)
    operands = {name: rng.integers(each.start, each.stop, SAMPLES) for name, each in legal.items()}
    if len(legal["a"]) * len(legal["b"]) <= SAMPLES:
        operands["a"], operands["b"] = (x.ravel() for x in np.meshgrid(legal["a"], legal["b"]))
    expected = operands["a"] * operands["b"] + operands["addend"]
    for bit, actual in enumerate(result_bits(module.gates, operands)):
        assert np.array_equal(actual, bit_of(expected, bit)), f"bit {bit}"
