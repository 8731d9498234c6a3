"""The matrix 1..16 times (1, 2, 3, 4), in four rotating steps."""

import numpy as np

from dovela.nnu import jobs
from dovela.nnu.programs import Operand, output_step
from dovela_verif.bench import Tier
from dovela_verif.benches.nnu.sequence import NnuSequence


class PatentMatrix(NnuSequence):
    targets = ("tiny",)
    tier = Tier.SMOKE

    async def body(self) -> None:
        await self.fill(0, np.array([1, 2, 3, 4], np.int16))
        matrix, operands = np.arange(1, 17).reshape(4, 4), (Operand(np.int16),) * 2
        step, addresses = output_step(np.int32), (0, self.out)
        await self.run(*jobs.fully_connected(self.geometry, matrix, operands, step, addresses))
        self.expect(np.int32, [30, 70, 110, 150], "the product")
