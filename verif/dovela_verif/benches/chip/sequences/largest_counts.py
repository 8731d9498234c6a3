"""Each count of an array job at its largest value, with the others at 1."""

from dataclasses import replace

from dovela.config import ACCUMULATOR_DEPTH
from dovela.window import MAX_COUNT, Points, Tap, Taps
from dovela_verif.benches.chip.sequence import ChipSequence


class LargestCounts(ChipSequence):
    targets = ("small", "small_toggles")
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 4

    async def body(self) -> None:
        most = Tap(MAX_COUNT, 0)
        for points, taps, tiles in (
            (Points(rows=ACCUMULATOR_DEPTH), Taps(), 1),
            (Points(columns=ACCUMULATOR_DEPTH), Taps(), 1),
            (Points(), Taps(y=most), 1),
            (Points(), Taps(x=most), 1),
            (Points(), Taps(), MAX_COUNT),
        ):
            script = self.script()
            job, shape = script.array_job(False, points)
            runs, depth = taps.y.count * taps.x.count, (tiles - 1) * script.beat + job.last_rows
            job = replace(job, taps=taps, tiles=tiles, source=replace(job.source, top=0, left=0))
            script.add_array(job, replace(shape, runs=runs, depth=depth))
            request = self.request(script)
            await self.env.start(request)
            await self.env.finish(request, patience=4 * MAX_COUNT * script.beat)
