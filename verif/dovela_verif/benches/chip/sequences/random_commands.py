"""Random commands of every kind, all overlapping, against a memory that stalls at random."""

from dovela_verif.bench import Tier
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence


class RandomCommands(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles", "base", "large")
    tier = Tier.SMOKE

    async def body(self) -> None:
        for _ in range(3):
            await self.run(self.request(self.mixture(rounds=3), bus=self.random_bus()))
