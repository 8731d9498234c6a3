"""A fence or a serial order costs no clock where there are no earlier results to wait for."""

from dataclasses import replace

from dovela.window import Points
from dovela_verif.benches.nnu.sequence import Work
from dovela_verif.benches.nnu.stimulus import RandomSequence


class NeedlessWaits(RandomSequence):
    stalls = False
    nightly_seeds = 5

    async def body(self) -> None:
        await self.scramble()
        for _ in range(8):
            wide = self.chance()
            program = self.program(wide, keeps=False)
            free = self.job(wide, fence=False, serial=False)
            # Only a job's first point heeds its fence, and only later points their order.
            for job, order in ((free, "fence"), (replace(free, points=Points()), "serial")):
                work = self.work(job, program)
                ordered = replace(job, fence=order == "fence", serial=order == "serial")
                self.env.scoreboard.compare(
                    await self.clocks(work),
                    await self.clocks(work._replace(job=ordered)),
                    f"the clocks of a lone job with {order}",
                )

    async def clocks(self, work: Work) -> int:
        batch = await self.place([work])
        start = self.env.cycle
        await self.issue(batch)
        return self.env.checker.done_cycles[-1] - start
