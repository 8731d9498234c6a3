"""External memory, as Python sees it: filled before a run and read back after it."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyuvm import uvm_component

from dovela_verif.uvm import context_of, pack_lanes

Bytes = NDArray[np.uint8]

CHANNELS = ("ar", "r", "aw", "w", "b")
FILE = Path("memory.bin")


class Response(IntEnum):
    EXOKAY = 1  # an error here, because the chip makes no exclusive access
    SLVERR = 2
    DECERR = 3


@dataclass(frozen=True)
class Bus:
    """How the memory answers. The defaults are those under which cycles are published."""

    latency: int = 32
    jitter: int = 0
    """Each burst waits a random number of clocks more, fewer than this."""
    stalls: tuple[float, ...] = (0.0,) * len(CHANNELS)
    """The chance that each channel stalls in a clock."""
    bad_read: int = 0
    """The read beat, counted from 1, that gets `response`."""
    bad_write: int = 0
    """Likewise a write burst."""
    response: Response = Response.SLVERR

    @property
    def slowdown(self) -> float:
        """A bound on how much longer a run takes than with the defaults."""
        return max(1, (self.latency + self.jitter) / 32) / (1 - max(self.stalls))


PROMPT = Bus(latency=1)
"""For long scripts whose point is not the bus."""


class Memory(uvm_component):
    """Controls `axi_memory.sv`, which serves the chip while Python sleeps."""

    def build_phase(self) -> None:
        context = context_of(self)
        self.dut: Any = context.dut
        self._rng = context.rng("memory")
        self._beat_bytes = len(self.dut.axi_wstrb)
        self._size = 0

    def on_reset(self) -> None:
        for port in (self.dut.load_i, self.dut.dump_i, self.dut.python_memory_i):
            port.value = 0

    async def load(self, contents: Bytes, base: int, bus: Bus) -> None:
        """Put `contents` at address `base`. This also starts the recorder."""
        self._size = len(contents)
        beats = np.pad(contents, (0, -self._size % self._beat_bytes)).reshape(-1, self._beat_bytes)
        FILE.write_bytes(beats[:, ::-1].tobytes())  # $fread takes a word's top byte first
        settings = {
            "image_base": base,
            "image_beats": len(beats),
            "seed": int(self._rng.integers(1 << 32)),
            "latency": bus.latency,
            "jitter": bus.jitter,
            "stalls": pack_lanes((256 * chance for chance in bus.stalls), 8),
            "bad_read": bus.bad_read,
            "bad_write": bus.bad_write,
            "bad_response": int(bus.response),
        }
        for name, value in settings.items():
            self.dut[f"{name}_i"].value = value
        await self._pulse(self.dut.load_i)
        FILE.unlink()  # the dump would write over it, which makes some file systems wait

    async def dump(self) -> Bytes:
        """What the memory holds now. This also stops the recorder."""
        await self._pulse(self.dut.dump_i)
        contents = np.fromfile(FILE, np.uint8, self._size)
        FILE.unlink()
        return contents

    async def _pulse(self, port: Any) -> None:
        for level in (1, 0):
            await self.dut.clk_i.falling_edge
            port.value = level
