"""A tile that has shifted in stays frozen for any time, with the next one waiting or not."""

from itertools import product

from dovela_verif.benches.systolic.sequence import SystolicSequence


class FrozenWeights(SystolicSequence):
    stalls = False
    targets = ("square", "wide", "tall", "one_cell")
    nightly_seeds = 2

    async def body(self) -> None:
        env = self.env
        for frozen, tiles in product((0, 1, 2, 30), (1, 2)):
            await self.load([self.tile(1 + (env.rows > 2))])
            due = env.cycle + env.rows + frozen
            await self.load(self.tile(1) for _ in range(tiles - 1))
            await env.cycles(due - env.cycle)
            await self.feed(vector for _ in range(tiles) for vector in self.one_pass(1))
        await self.load(self.tile() for _ in range(4))
        await self.play([self.tile() for _ in range(16)], self.one_pass(2) * 20)
