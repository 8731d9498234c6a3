"""Every pair of corner operands, in all cells at once, so that the column sums are extreme too."""

import numpy as np

from dovela_verif.benches.systolic.sequence import CORNERS, SystolicSequence


class ExtremeOperands(SystolicSequence):
    nightly_seeds = 1

    async def body(self) -> None:
        env = self.env
        for weight in CORNERS:
            values = np.outer(CORNERS, np.ones(2 * env.rows, np.int64))
            await self.multiply(values, np.full((2 * env.rows, env.columns), weight))
