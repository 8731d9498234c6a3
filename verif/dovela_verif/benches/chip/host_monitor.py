"""The host's accesses, as the AXI4-Lite port shows them."""

from collections import deque
from typing import Any, NamedTuple

from cocotb.triggers import First, ReadOnly
from pyuvm import uvm_analysis_port, uvm_monitor

from dovela_verif.uvm import CheckFailure, context_of, read
from dovela_verif.uvm.signals import bits_of

WHOLE_WORD = 0xF
_LINGER_CLOCKS = 4
"""Accesses come in runs, and going to sleep costs more than a few clocks awake."""


class HostAccess(NamedTuple):
    """A load or a store, with its answer."""

    address: int
    is_write: bool
    data: int
    strobe: int
    refused: bool
    interrupt: bool
    """The level of `irq_o` when the chip took the address."""
    cycle: int
    """That of the answer."""


class HostMonitor(uvm_monitor):
    """Publishes each `HostAccess` on `ap`, in the clock in which the host takes its answer.

    It sleeps while the port is idle, and so through a run.
    """

    def build_phase(self) -> None:
        self.ap = uvm_analysis_port("ap", self)
        self.context = context_of(self)
        self._dut: Any = self.context.dut
        self._wires = {
            channel: (self._dut[f"host_{channel}valid"], self._dut[f"host_{channel}ready"])
            for channel in ("aw", "w", "b", "ar", "r")
        }
        self.on_reset()

    def on_reset(self) -> None:
        self._open: dict[str, deque[tuple[int, int]]] = {
            name: deque() for name in ("aw", "w", "ar")
        }

    async def run_phase(self) -> None:
        edge = self.context.clock.rising_edge
        requests = [self._wires[channel][0] for channel in self._open]
        while True:
            await ReadOnly()  # a request may have been made at this very edge
            if not any(bits_of(valid) == "1" for valid in requests):
                await First(*(valid.rising_edge for valid in requests))
            idle = 0
            while idle < _LINGER_CLOCKS:
                await edge
                offered = [
                    name for name, (valid, _) in self._wires.items() if bits_of(valid) == "1"
                ]
                idle = 0 if offered or any(self._open.values()) else idle + 1
                if offered and not self.context.in_reset:
                    self._take([name for name in offered if bits_of(self._wires[name][1]) == "1"])

    def _take(self, moving: list[str]) -> None:
        dut = self._dut
        if "b" in moving:
            (address, irq), (data, strobe) = self._answered("aw"), self._answered("w")
            self._publish(address, True, data, strobe, read(dut.host_bresp), irq)
        if "r" in moving:
            (address, irq), response = self._answered("ar"), read(dut.host_rresp)
            data = 0 if response else read(dut.host_rdata)
            self._publish(address, False, data, WHOLE_WORD, response, irq)
        for channel, first, second in (
            ("aw", dut.host_awaddr, dut.irq_o),
            ("w", dut.host_wdata, dut.host_wstrb),
            ("ar", dut.host_araddr, dut.irq_o),
        ):
            if channel in moving:
                self._open[channel].append((read(first), read(second)))

    def _answered(self, channel: str) -> tuple[int, int]:
        if not self._open[channel]:
            problem = f"an answer came with no request on {channel.upper()}"
            raise CheckFailure(f"interface 'host': {problem}, at cycle {self.context.cycle}")
        return self._open[channel].popleft()

    def _publish(
        self, address: int, is_write: bool, data: int, strobe: int, response: int, irq: int
    ) -> None:
        cycle = self.context.cycle
        self.ap.write(HostAccess(address, is_write, data, strobe, bool(response), bool(irq), cycle))
