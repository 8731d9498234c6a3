"""A job's first weight row and its count of rows carry into each bit, for reads and for writes."""

from dataclasses import replace

from dovela.nnu import jobs
from dovela.nnu.assembly import assemble
from dovela_verif.benches.nnu.sequence import Work
from dovela_verif.benches.nnu.stimulus import RandomSequence

STORE = "to=data step.size=word"


class WeightRowCarries(RandomSequence):
    targets = ("small", "base", "large")
    nightly_seeds = 1

    async def body(self) -> None:
        await self.scramble()
        rows, lanes = self.geometry.weight_rows, self.geometry.row_bytes
        for bit in range(1, rows.bit_length()):
            for base, count in (((1 << bit) - 1, 1), (1, (1 << bit) - 1)):
                source = jobs.vector(self.between(0, self.out // 2), lanes)
                out = jobs.vector(self.out, 4 * lanes)
                job = jobs.lanes_job(self.geometry, lanes)
                job = replace(job, a=source, out=out, weight_base=base, fence=True)
                summing = f"mac data=a weight=memory repeats={count}"
                reading = f"mac data=a weight=memory repeats={count + 1} {STORE}"
                # The last job names the row that was written with no carry at all.
                direct = replace(job, weight_base=(base + count) % rows)
                batch = [
                    Work(job, assemble(f"{summing}\nadd data=a to=weights shift=7")),
                    Work(job, assemble(reading)),
                    Work(job, assemble(f"{summing} to=weights shift=3")),
                    Work(direct, assemble(f"mac data=a weight=memory {STORE}")),
                ]
                await self.issue(await self.place(batch))
