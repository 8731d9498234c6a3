"""Data FF 02 and weights 03 FE are two narrow products, or one wide one."""

import numpy as np

from dovela.nnu import jobs
from dovela.nnu.assembly import assemble
from dovela_verif.benches.nnu.sequence import NnuSequence


class PatentProduct(NnuSequence):
    async def body(self) -> None:
        await self.fill(0, np.array([0xFF, 0x02], np.uint8))
        weights = bytes([0x03, 0xFE]).ljust(self.geometry.units, b"\0")
        for size, name, expected in ((1, "byte", [-3, -4]), (2, "half", [-390403])):
            program = assemble(f"mac data=a size={name} weight=stream to=data step.size=word")
            tensors = {"a": (0, size), "out": (self.out, 4)}
            job = jobs.elementwise_job(self.geometry, 2 // size, size > 1, **tensors)
            await self.run(job, program, weights)
            self.expect(np.int32, expected, f"the product of {name} words")
