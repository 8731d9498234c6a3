"""An environment that touches only the chip's pins, so that it can drive a netlist too."""

import logging
import re
from types import SimpleNamespace
from typing import Any

from cocotbext.axi.axi_channels import AxiBus
from cocotbext.axi.axi_ram import AxiRam
from cocotbext.axi.axil_channels import AxiLiteBus
from cocotbext.axi.axil_master import AxiLiteMaster

from dovela.config import Config
from dovela_verif.bench import CodeCoverage, Target
from dovela_verif.uvm import Env


class PinEnv(Env):
    """cocotbext-axi's host and memory on the ports of `dovela` itself."""

    def build_phase(self) -> None:
        dut = self.dut
        dut.scan_mode_i.value = 0
        # cocotbext-axi looks its signals up by their AXI names, which have no direction.
        pins = {re.sub(r"_[io]$", "", pin._name): pin for pin in dut}
        ports = SimpleNamespace(_name=dut._name, _log=dut._log, **pins)
        clocking = (dut.clk_i, dut.rst_ni, False)
        self.host: Any = AxiLiteMaster(AxiLiteBus.from_prefix(ports, "s_axil"), *clocking)
        self.memory: Any = AxiRam(AxiBus.from_prefix(ports, "m_axi"), *clocking, 1 << 32)
        for agent in (self.host, self.memory):
            for side in (agent.read_if, agent.write_if):
                side.log.setLevel(logging.WARNING)
        self.scoreboard = self.add_scoreboard("pins")


def pin_target(config: Config) -> Target:
    """The bare chip. A netlist is large and its run is short, so the C++ is not optimised."""
    return Target("pins", "dovela", PinEnv, config=config, coverage=CodeCoverage.NONE, optimise=0)
