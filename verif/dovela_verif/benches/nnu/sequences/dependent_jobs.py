"""Each job reads what the one before has just stored, in every order of modes and memories."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from dovela.nnu import jobs
from dovela.nnu.assembly import assemble
from dovela_verif.benches.nnu.sequence import NnuSequence, Work


class DependentJobs(NnuSequence):
    stalls = False

    def row_job(self, wide: bool, text: str, **fields: Any) -> Work:
        size = 1 + wide
        tensors = {"a": (self.out, size), "out": (self.out, size)}
        job = jobs.elementwise_job(self.geometry, self.geometry.width(wide), wide, **tensors)
        return Work(replace(job, **fields), assemble(text.format(size=("byte", "half")[wide])))

    async def body(self) -> None:
        row = self.geometry.row_bytes
        await self.fill(self.out, self.noise(np.uint8, row))
        count = "add data=a size={size} to=data bias=1 step.size={size}"
        keep = "add data=a size={size} to=weights bias=3 step.size={size}"
        use = "mac data=a size={size} weight=memory to=data shift=3 step.size={size}"
        for first, second in product((False, True), repeat=2):
            batch = [
                self.row_job(first, count),
                self.row_job(second, count, fence=True),
                self.row_job(first, keep, serial=True),
                self.row_job(second, use),
                self.row_job(first, keep, fence=True),
                self.row_job(second, "none weight=copy")._replace(stream=self.rng.bytes(row)),
                self.row_job(first, use),
            ]
            await self.issue(await self.place(batch))
