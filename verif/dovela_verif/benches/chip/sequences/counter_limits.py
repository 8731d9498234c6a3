"""The counts of finished commands, of cycles and of events carry into each of their bits.

Deposits bring each counter to just before the carry. Every run checks that no command starts
before its waits are met, and that each counter gains exactly what the recorder saw.
"""

from dataclasses import replace

import numpy as np

from dovela.commands import ENGINES, WAIT_BITS
from dovela.nnu import jobs, programs
from dovela.window import Points, Taps
from dovela_verif.benches.chip.deposits import COUNTER_BITS, COUNTERS, Deposits
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.transaction import Completion
from dovela_verif.uvm import limits

FEW_COMMANDS = 3
CHUNKS = 4
COLLIDING_CLOCKS = 768


class CounterLimits(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    instrumented = True
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 3

    async def body(self) -> None:
        self.count_carries()
        await self.prime()
        # A carry into one bit passes through all below it. The last run's leave the top.
        for bit in range(1, WAIT_BITS):
            await self.carry_into(bit)
        await self.run_well()  # its start must clear every bit
        await self.carry_into(WAIT_BITS)

    async def carry_into(self, bit: int) -> None:
        script = self.sequel()
        if bit >= WAIT_BITS - 1:
            collide(script)
        script.serial = True
        for name in self.rng.permutation(["array", "nnu", "load"] * FEW_COMMANDS):
            script.operations[name]()
        script.transfer_out()
        finished = [self.before(bit, FEW_COMMANDS, WAIT_BITS) for _ in ENGINES]
        high = COUNTER_BITS - WAIT_BITS + bit
        counters = [self.before(high, 1, COUNTER_BITS) for _ in COUNTERS]
        counters[0] = (counters[0] - 100) % (1 << COUNTER_BITS)  # clocks count from the start
        deposits = Deposits(finished, counters)
        commands = deposits.counted_from(script.commands)
        await self.run(self.request(script.memory(commands), deposits=deposits))

    def before(self, bit: int, steps: int, bits: int) -> int:
        return limits.start_before_carry(bit, steps, bits, self.rng) % (1 << bits)

    def count_carries(self) -> None:
        counters = [
            self.covergroup("counter", name, limits.bit_bins(COUNTER_BITS + 1, 1))
            for name in COUNTERS
        ]
        engines = [
            self.covergroup(
                "counter", f"finished_{e.name.lower()}", limits.bit_bins(WAIT_BITS + 1, 1)
            )
            for e in ENGINES
        ]

        def sample(completion: Completion) -> None:
            request, measurement = completion.request, completion.measurement
            deposits, opcodes = request.deposits or Deposits(), np.array(request.opcodes)
            gains = [measurement.cycles, *measurement.counters.values()]
            gains += [int((measurement.ends[opcodes == engine] >= 0).sum()) for engine in ENGINES]
            starts = (*deposits.counters, *deposits.finished)
            for count, start, gain in zip((*counters, *engines), starts, gains, strict=True):
                # Step by step, it carried into every bit up to the highest that changed.
                count((1 << (start ^ start + gain).bit_length()) - 1)

        self.env.listen(sample)


def collide(script: RandomScript) -> None:
    """Both engines read one address and rescale, for long enough that the array waits for each.

    All points of a job store the same bytes in the same place, so the jobs fit any buffer.
    """
    copy = programs.requantise(programs.Operand(np.int8), programs.output_step(np.int8))
    start, row = script.program(copy), script.geometry.row_bytes
    script.barrier()
    source, out = jobs.vector(script.source_address(), row), jobs.vector(script.region(row), row)
    job, shape = script.array_job(False, Points(CHUNKS))
    job = replace(job, source=source, out=replace(job.out, x_stride=0), taps=Taps(), tiles=1)
    points = Points(columns=COLLIDING_CLOCKS * script.beat // row)
    copying = jobs.lanes_job(script.geometry, row)
    script.add(replace(copying, a=source, out=out, points=points, start=start))
    script.add_array(
        replace(job, points=Points(CHUNKS, 1, script.config.accumulator_depth)),
        replace(shape, runs=1, depth=job.last_rows),
    )
