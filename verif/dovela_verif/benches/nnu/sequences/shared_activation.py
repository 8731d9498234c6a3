"""The array's sums and the load port work alongside the NNU's jobs, which go first."""

from itertools import product

import numpy as np
from cocotb.triggers import gather

from dovela.nnu import jobs
from dovela.nnu.assembly import assemble
from dovela.nnu.isa import LoadTarget, WordSize
from dovela_verif.benches.nnu.stimulus import RandomSequence


class SharedActivation(RandomSequence):
    nightly_seeds = 10
    cost = 3.0

    async def sums(self, rounds: int) -> None:
        lanes = self.geometry.lanes
        await self.env.sums.send(
            self.sums_beat(
                [self.any_size(40) for _ in range(count)],
                self.step(size=size),
                # Clear of all that the jobs read and write.
                self.env.size // 4 - 4 * lanes - self.between(0, 2 * lanes),
                parameter=self.between(0, 127),
                last=self.chance(0.3),
            )
            for _, size, count in product(range(rounds), WordSize, (0, 1, lanes - 1, lanes))
        )

    async def body(self) -> None:
        await self.scramble()
        await gather(self.run_all([self.random_work() for _ in range(18)]), self.sums(40))
        count, image = 16 * self.geometry.row_bytes, self.noise(np.uint8, 256).tobytes()
        job = jobs.elementwise_job(self.geometry, count, a=(self.out, 1), out=(0, 1))
        for target in (LoadTarget.PARAMETERS, LoadTarget.BYTE_TABLE, LoadTarget.WORD_TABLE):
            batch = await self.place([self.work(job, assemble("max data=a repeats=9 to=data"))])
            await gather(self.issue(batch), self.load(target, 0, image))
            self.env.sums.driver.stall = 0.0
            await gather(self.issue(batch), self.sums(4), self.load_program(9, batch[0].program))
