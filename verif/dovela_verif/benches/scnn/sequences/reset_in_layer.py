"""A layer is cut short by a reset of one clock, and the next is right."""

import cocotb

from dovela_verif.benches.scnn.sequence import SparseSequence


class ResetInLayer(SparseSequence):
    nightly_seeds = 20

    async def body(self) -> None:
        for _ in range(2):
            layer = cocotb.start_soon(self.convolve(self.image(1, 0.7), self.weights(1, 0.7), 7))
            await self.env.cycles(int(self.rng.integers(2, 300)))
            await self.env.reset(cycles=1)
            await layer
            await self.convolve(self.image(1, 0.3), self.weights(1, 0.3), shift=7)
            await self.env.drain()
