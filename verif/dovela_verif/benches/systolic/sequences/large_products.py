"""Products of 8- and 16-bit data whose sides are 1, N - 1, N, N + 1 and 2N + 1 of the unit's."""

from dovela_verif.benches.systolic.sequence import SystolicSequence


class LargeProducts(SystolicSequence):
    targets = ("square", "wide", "tall", "one_cell")
    nightly_seeds = 10

    async def body(self) -> None:
        env = self.env
        sides = [
            self.rng.permutation([1, max(1, n - 1), n, n + 1, 2 * n + 1])
            for n in (env.depth, env.rows, env.columns)
        ]
        for count, inner, outputs in zip(*sides, strict=True):
            weights = self.operands(inner, outputs)
            await self.multiply(self.operands(count, inner), weights)
            await self.multiply(self.rng.integers(-(2**15), 2**15, (count, inner)), weights)
