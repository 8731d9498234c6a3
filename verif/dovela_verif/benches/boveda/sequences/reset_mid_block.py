"""A reset at any point of a block leaves nothing behind."""

import cocotb

from dovela_verif.benches.boveda.sequence import BlockSequence


class ResetMidBlock(BlockSequence):
    nightly_seeds = 10

    async def body(self) -> None:
        for _ in range(4):
            sending = cocotb.start_soon(self.send(self.random_block(20), self.random_block(40)))
            await self.env.cycles(int(self.rng.integers(5, 90)))
            await self.env.reset(cycles=1)
            await sending
            await self.send(self.random_block(20))
