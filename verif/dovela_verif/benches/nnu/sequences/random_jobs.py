"""Random programs over random windows, back to back, while reads and the stream stall."""

from dovela_verif.bench import Tier
from dovela_verif.benches.nnu.stimulus import RandomSequence


class RandomJobs(RandomSequence):
    tier = Tier.SMOKE
    nightly_seeds = 50
    cost = 5.0

    async def body(self) -> None:
        await self.scramble()
        for _ in range(5):
            self.target = self.between(0, self.env.size - 1)
            await self.run_all([*(self.random_work() for _ in range(9)), self.weights_shown()])
