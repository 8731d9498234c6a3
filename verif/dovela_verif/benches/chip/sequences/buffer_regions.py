"""The array and the NNU delay each other in one region of the row buffer, and only there."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from dovela.commands import Route
from dovela.nnu import jobs, programs
from dovela.window import Points, Tap, Taps
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence

READS = 600


class BufferRegions(ChipSequence):
    targets = EVERY_SIZE
    measured = ("small", "base")
    simulators = ("verilator",)
    nightly_seeds = 2

    async def body(self) -> None:
        regions = self.env.config.row_buffer_regions
        distances = (0, *(1 << bit for bit in range(regions.bit_length() - 1)))
        for region, distance in zip(self.rng.permutation(regions).tolist(), cycle(distances)):
            waits = await self.waits(region, region ^ distance)
            self.env.scoreboard.require(
                bool(waits) != bool(distance),
                f"the array waited {waits} clocks in region {region} for {region ^ distance}",
            )

    async def waits(self, *regions: int) -> int:
        script = self.script()
        size = script.config.row_buffer_bytes // script.config.row_buffer_regions
        # Neither reads the other's results, which the script puts near the buffer's start.
        of_array, of_nnu = (jobs.vector(size * region + size * 3 // 4, 1) for region in regions)
        for window in (of_array, of_nnu):
            script.transfer(Route.LOAD, script.block(self.rng.bytes(script.beat)), window.base)
        start = script.program((programs.load(programs.Operand(np.int8), repeats=READS),))
        script.barrier()
        script.add(replace(jobs.lanes_job(script.geometry, 1), a=of_nnu, start=start))
        job, shape = script.array_job(False, Points())
        taps = Taps(Tap(8))
        job = replace(job, source=of_array, taps=taps, tiles=1)
        script.add_array(job, replace(shape, runs=taps.y.count, depth=job.last_rows))
        return (await self.run(self.request(script))).measurement.counters["array_wait_buffer"]
