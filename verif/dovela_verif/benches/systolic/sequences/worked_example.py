"""Weights 4 7 10 / 2 5 8 / 1 3 6 turn the activations (1, 2, 3) into (11, 26, 44)."""

import numpy as np

from dovela_verif.bench import Tier
from dovela_verif.benches.systolic.sequence import SystolicSequence


class WorkedExample(SystolicSequence):
    tier = Tier.SMOKE
    targets = ("square", "wide")
    nightly_seeds = 1

    async def body(self) -> None:
        await self.multiply(np.array([[1, 2, 3]]), np.array([[4, 7, 10], [2, 5, 8], [1, 3, 6]]))
        self.env.scoreboard.compare([11, 26, 44], self.env.sums[0][:3], "the example's sums")
