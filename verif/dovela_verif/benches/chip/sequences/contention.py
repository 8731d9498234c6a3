"""Long array and NNU jobs that compete for the row buffer and for the activation unit."""

from dataclasses import replace

import numpy as np

from dovela.nnu import jobs, programs
from dovela.window import Points, Taps
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.sequence import ANY_SIZE, ChipSequence


class Contention(ChipSequence):
    targets = (*ANY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    cost = 3

    async def body(self) -> None:
        await self.run(self.request(contention(self.script())))


def contention(script: RandomScript) -> RandomScript:
    copy = programs.requantise(programs.Operand(np.int8), programs.output_step(np.int8))
    start = script.program(copy)
    script.barrier()
    row = script.geometry.row_bytes
    columns = min(3 * script.config.accumulator_depth, script.most_region // 2 // row)
    job = replace(
        jobs.lanes_job(script.geometry, row),
        a=jobs.vector(script.source_address(), row),
        out=jobs.vector(script.region(row * columns), row * columns, x_stride=row),
        points=Points(columns=columns),
        start=start,
    )
    script.add(job)
    for chunks, vectors in ((3, script.config.accumulator_depth), (1, 2 * script.beat), (1, 1)):
        sums, shape = script.array_job(False, Points(chunks, 1, vectors))
        sums = replace(sums, taps=Taps(), tiles=1, source=replace(sums.source, x_stride=0))
        script.add_array(sums, replace(shape, runs=1, depth=sums.last_rows))
    script.load()
    return script
