"""Bytes 0 to 7, one rotation of four units: narrow words move one byte, wide words two."""

import numpy as np

from dovela.nnu import jobs
from dovela.nnu.assembly import assemble
from dovela_verif.benches.nnu.sequence import NnuSequence


class PatentRotation(NnuSequence):
    targets = ("tiny",)

    async def body(self) -> None:
        await self.fill(0, np.arange(8, dtype=np.uint8))
        for size, name, expected in (
            (1, "byte", [7, 0, 1, 2, 3, 4, 5, 6]),
            (2, "half", [6, 7, 0, 1, 2, 3, 4, 5]),
        ):
            text = f"none data=a size={name} \n add data=rotate to=data step.size={name}"
            tensors = {"a": (0, size), "out": (self.out, size)}
            job = jobs.elementwise_job(self.geometry, 8 // size, size > 1, **tensors)
            await self.run(job, assemble(text))
            self.expect(np.uint8, expected, f"the ring of {name} words")
