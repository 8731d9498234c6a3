"""cocotbext-axi's memory in place of the bench's own, as a second opinion on the protocol."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from cocotbext.axi.axi_channels import AxiBus
from cocotbext.axi.axi_ram import AxiRam

from dovela_verif.benches.chip.memory import Bus, Bytes, Memory


class PythonMemory(Memory):
    """Of a `Bus`, it heeds only the stalls."""

    def build_phase(self) -> None:
        super().build_phase()
        dut = self.dut
        port = AxiBus.from_prefix(dut, "axi")
        self._ram: Any = AxiRam(port, dut.clk_i, dut.rst_ni, False, 1 << 32)
        for side in (self._ram.read_if, self._ram.write_if):
            side.log.setLevel(logging.WARNING)

    async def load(self, contents: Bytes, base: int, bus: Bus) -> None:
        reads, writes = self._ram.read_if, self._ram.write_if
        channels = [reads.ar_channel, reads.r_channel]
        channels += [writes.aw_channel, writes.w_channel, writes.b_channel]
        for channel, chance in zip(channels, bus.stalls, strict=True):
            channel.set_pause_generator(self._pauses(chance))
        self._ram.write(base, contents.tobytes())
        self._base = base
        self.dut.python_memory_i.value = 1
        await super().load(contents, base, bus)

    async def dump(self) -> Bytes:
        size = len(await super().dump())
        return np.frombuffer(self._ram.read(self._base, size), np.uint8)

    def _pauses(self, chance: float) -> Iterator[bool]:
        while True:
            yield bool(self._rng.random() < chance)
