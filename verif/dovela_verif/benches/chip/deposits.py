"""Counters that would take too many clocks to reach their high bits get a head start."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cocotb
from cocotb.triggers import ClockCycles

from dovela.commands import ENGINES, WAIT_BITS, Command
from dovela.generate.registers import EVENT_NAMES
from dovela_verif.benches.chip.skips import Skipper, follow, register_at
from dovela_verif.uvm import CheckFailure, Context

COUNTERS = ("cycles", *EVENT_NAMES)
COUNTER_PATHS = (
    "u_counters.cycles_o",
    *(f"u_counters.g_event[{index}].count_q" for index in range(len(EVENT_NAMES))),
)
COUNTER_BITS = 32
PUBLIC = (
    "command_processor.dealt_q",
    "command_processor.finished_q",
    "block_reader.left_q",
    "block_reader.offset_q",
    "run_counters.cycles_o",
    "run_counters.count_q",
    *(f"{module}.left_q" for module in ("loop_nest", "skew_decoder", "packer", "dma_storer")),
)
"""Under Verilator, deposits need these public, and so a sequence that is `instrumented`."""

_START_CLOCKS = 4


@dataclass(frozen=True)
class Deposits:
    """Each is added to what its counter holds, so bits that a start fails to clear still show."""

    finished: Sequence[int] = (0,) * len(ENGINES)
    """For each engine's counts of commands. The run's waits must count from there."""
    counters: Sequence[int] = (0,) * len(COUNTERS)
    skippers: Sequence[Skipper] = ()
    """These go on making deposits during the run."""
    shortened: Sequence[Command] | None = None
    """What the program's commands come to, if the skippers cut their counts short."""

    async def make(self, context: Context) -> None:
        """Call it just after the start write, while the first beats are still on their way."""
        if not context.run.target.public:
            raise CheckFailure("a sequence that makes deposits must set `instrumented = True`")
        await ClockCycles(context.dut.clk_i, _START_CLOCKS, rising=False)
        async with context.counters.paused():
            self._write(context.dut)
        if self.skippers:
            cocotb.start_soon(follow(context, self.skippers))

    def _write(self, dut: Any) -> None:
        for index, amount in enumerate(self.finished):
            engine = dut.u_chip.u_core.u_processor.g_engine[index]
            for register in (engine.dealt_q, engine.finished_q):
                _add(register, amount, WAIT_BITS)
        for path, amount in zip(COUNTER_PATHS, self.counters, strict=True):
            _add(register_at(dut, path), amount, COUNTER_BITS)

    def counted_from(self, commands: Sequence[Command]) -> list[Command]:
        """The same commands, with waits that count from `finished`."""
        array, nnu, dma = self.finished
        return [
            Command(each.body, (each.waits[0] + array, each.waits[1] + nnu, each.waits[2] + dma))
            for each in commands
        ]

    def gains(self, readings: Sequence[int]) -> list[int]:
        """What each of COUNTERS counted itself, from what the host read after the run."""
        skipped = {each.counter: each.added for each in self.skippers}
        return [
            (reading - amount - skipped.get(path, 0)) % (1 << COUNTER_BITS)
            for reading, amount, path in zip(readings, self.counters, COUNTER_PATHS, strict=True)
        ]


def _add(register: Any, amount: int, bits: int) -> None:
    register.value = (int(register.value) + amount) % (1 << min(bits, len(register)))
