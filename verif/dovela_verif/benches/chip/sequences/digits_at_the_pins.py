"""The digits network, judged only by what crosses the pins: the sequence of `dovela netlist`."""

import numpy as np

from dovela import importers
from dovela.chip import GoldenChip
from dovela.commands import Status
from dovela.compiler import compile_graph
from dovela.config import Config
from dovela.generate.registers import CODE_BIT, START_BIT, Register
from dovela_verif.bench import Tier
from dovela_verif.benches.chip.networks import ZooEntry
from dovela_verif.benches.chip.pin_env import PinEnv
from dovela_verif.real_layers import DIGITS
from dovela_verif.uvm import Sequence

_BASE = 0xA5A5_A000
_SAMPLES = 2


class DigitsAtThePins(Sequence):
    env: PinEnv
    tier = Tier.MANUAL
    timeout_cycles = 20_000
    timeout_seconds = 3600

    async def body(self) -> None:
        env, network, config = self.env, ZooEntry(DIGITS), self.env.target.config
        assert isinstance(config, Config)
        # The softmax saturates and so hides most errors. Every layer's output must cross the pins.
        layers = [layer.output.name for layer in importers.load(network.model).operators]
        image = compile_graph(importers.load(network.model, until=layers), config)
        compare = env.scoreboard.compare
        samples = network.inputs(image.graph)[: self.arguments.get("samples", _SAMPLES)]
        for inputs, expected in zip(samples, network.expected(), strict=False):
            window = image.memory(inputs)
            env.memory.write(_BASE, window.tobytes())
            await env.host.write_dword(Register.IMAGE, _BASE)
            await env.host.write_dword(Register.WINDOW_BASE, _BASE)
            await env.host.write_dword(Register.WINDOW_SIZE, len(window))
            await env.host.write_dword(Register.CONTROL, 1 << START_BIT)
            await env.dut.irq_o.rising_edge
            compare(Status.OK << CODE_BIT, await env.host.read_dword(Register.STATUS), "the status")
            env.metrics["cycles"] = await env.host.read_dword(Register.CYCLES)

            after = np.frombuffer(env.memory.read(_BASE, len(window)), np.uint8)
            output = image.results(after)[-1]
            compare(expected, output.reshape(expected.shape), "the output")
            GoldenChip(config).run(window)
            compare(window, after, "external memory after the run, byte")
