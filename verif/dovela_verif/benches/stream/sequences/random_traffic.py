"""Random words, while both sides stall at random."""

from dovela_verif.bench import Tier
from dovela_verif.benches.stream.env import FifoSequence


class RandomTraffic(FifoSequence):
    tier = Tier.SMOKE
    nightly_seeds = 100

    async def body(self) -> None:
        await self.push(self.random_words(600))
