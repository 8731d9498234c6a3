"""The host's agent: loads and stores on the AXI4-Lite port, through cocotb-bus."""

import warnings
from collections import deque
from collections.abc import Sequence
from typing import Any

import cocotb
from cocotb.triggers import ClockCycles, gather
from cocotb_bus.drivers.amba import AXI4LiteMaster, AXIProtocolError
from pyuvm import (
    uvm_agent,
    uvm_driver,
    uvm_sequence,
    uvm_sequence_item,
    uvm_sequencer,
)

from dovela_verif.benches.chip.host_monitor import HostMonitor
from dovela_verif.uvm import CheckFailure, context_of, read

_SLOW_SHARE = 0.2
_HELD_CLOCKS = 4


class HostItem(uvm_sequence_item):
    """A load, or a store if it has data. The driver fills in what came back."""

    def __init__(self, address: int, data: int | None = None, strobe: int = 0xF) -> None:
        super().__init__("access")
        self.address, self.is_write, self.data = address, data is not None, data or 0
        self.strobe = strobe
        self.refused = False
        self.followers: list[HostItem] = []
        """Accesses that go out without waiting for this one's answer."""


class _Loads(HostItem):
    """Several loads that are open at once, which cocotb-bus cannot make."""

    def __init__(self, addresses: Sequence[int], held: bool) -> None:
        super().__init__(addresses[0])
        self.addresses, self.held = addresses, held
        self.words: list[int] = []


class HostDriver(uvm_driver):
    """Sends address and data in either order, and may keep the answer waiting."""

    def build_phase(self) -> None:
        warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotb_bus")
        context = context_of(self)
        self._rng = context.rng("host")
        self._master: Any = AXI4LiteMaster(context.dut, "host", context.dut.clk_i)
        for name in ("AWADDR", "WDATA", "WSTRB", "ARADDR"):
            getattr(self._master.bus, name).value = 0

    async def run_phase(self) -> None:
        while True:
            item = await self.seq_item_port.get_next_item()
            await gather(*map(self._access, (item, *item.followers)))
            self.seq_item_port.item_done()

    async def _access(self, item: HostItem) -> None:
        try:
            await (self._stream(item) if isinstance(item, _Loads) else self._drive(item))
        except AXIProtocolError:
            item.refused = True

    async def _drive(self, item: HostItem) -> None:
        ready = self._master.bus.BREADY if item.is_write else self._master.bus.RREADY
        if self._rng.random() < _SLOW_SHARE:
            ready.value = 0
            cocotb.start_soon(self._release(ready))
        if item.is_write:
            delays = self._rng.integers(0, 3, 2).tolist()
            await self._master.write(item.address, item.data, item.strobe, *delays)
        else:
            item.data = int(await self._master.read(item.address))

    async def _stream(self, loads: _Loads) -> None:
        """At a falling edge, the chip's outputs show what the next rising one will move."""
        bus, edge = self._master.bus, self._master.clock.falling_edge
        unsent = deque(loads.addresses)
        pause = _HELD_CLOCKS if loads.held else 0
        while len(loads.words) < len(loads.addresses):
            await edge
            bus.ARVALID.value, bus.RREADY.value = int(bool(unsent)), int(not pause)
            if not pause and read(bus.RVALID):
                if read(bus.RRESP):
                    loads.refused, loads.address = True, loads.addresses[len(loads.words)]
                loads.words.append(0 if loads.refused else read(bus.RDATA))
            if not unsent:
                pause = max(pause - 1, 0)
            else:
                bus.ARADDR.value = unsent[0]
                if read(bus.ARREADY):
                    unsent.popleft()
        await self._master.clock.rising_edge

    async def _release(self, ready: Any) -> None:
        await ClockCycles(self._master.clock, int(self._rng.integers(2, 10)))
        ready.value = 1


class _OneAccess(uvm_sequence):
    def __init__(self, item: HostItem) -> None:
        super().__init__("one_access")
        self.item = item

    async def body(self) -> None:
        await self.start_item(self.item)
        await self.finish_item(self.item)


class HostAgent(uvm_agent):
    """`env.host`: a sequencer, a driver and a monitor on the AXI4-Lite port."""

    def build_phase(self) -> None:
        self.sequencer = uvm_sequencer.create("sequencer", self)
        self.driver: HostDriver = HostDriver.create("driver", self)
        self.monitor: HostMonitor = HostMonitor.create("monitor", self)

    def connect_phase(self) -> None:
        self.driver.seq_item_port.connect(self.sequencer.seq_item_export)

    async def attempt(self, item: HostItem) -> HostItem:
        """An access that the chip may refuse."""
        await _OneAccess(item).start(self.sequencer)
        return item

    async def read(self, address: int) -> int:
        """Load a word. A refusal fails the run."""
        return (await self._accepted(HostItem(address))).data

    async def write(self, address: int, data: int, strobe: int = 0xF) -> None:
        """Store the bytes of a word that `strobe` picks. A refusal fails the run."""
        await self._accepted(HostItem(address, data, strobe))

    async def read_ahead(self, addresses: Sequence[int]) -> list[int]:
        """Up to four loads, all sent before any answer is taken."""
        return await self._load_all(_Loads(addresses, held=True))

    async def read_all(self, addresses: Sequence[int]) -> list[int]:
        """Loads that follow each other as closely as the chip takes them."""
        return await self._load_all(_Loads(addresses, held=False))

    async def read_bytes(self, address: int, size: int) -> bytes:
        """Whole words, lowest byte first."""
        words = [await self.read(address + at) for at in range(0, size, 4)]
        return b"".join(word.to_bytes(4, "little") for word in words)[:size]

    async def write_bytes(self, address: int, data: bytes) -> None:
        """Store bytes, a word at a time."""
        for at in range(0, len(data), 4):
            part = data[at : at + 4]
            await self.write(address + at, int.from_bytes(part, "little"), (1 << len(part)) - 1)

    async def _accepted(self, item: HostItem) -> HostItem:
        if (await self.attempt(item)).refused:
            raise CheckFailure(f"the chip refused the host's access to {item.address:#x}")
        return item

    async def _load_all(self, loads: _Loads) -> list[int]:
        await self._accepted(loads)
        return loads.words
