"""A layer is cut short by a reset of one clock, and the next is right.

The reset comes at random, and then with the result stuck behind its sink at each of its last notes.
"""

import cocotb

from dovela_verif.benches.scnn.sequence import SparseSequence

OUTPUTS_IN_A_NOTE = 32
"""When all are zero."""


class ResetInLayer(SparseSequence):
    nightly_seeds = 20

    async def body(self) -> None:
        env = self.env
        for _ in range(2):
            layer = cocotb.start_soon(self.convolve(self.image(1, 0.7), self.weights(1, 0.7), 7))
            await env.cycles(int(self.rng.integers(2, 300)))
            await env.reset(cycles=1)
            await layer
            await self.next_layer()
        notes, sink = env.side**2 * env.filters // OUTPUTS_IN_A_NOTE, env.result_note
        for left in range(1, min(notes, 4) + 1):
            sink.driver.stall, taken = 0.0, sink.monitor.count + notes - left
            await self.convolve(self.image(1, 0), self.weights(1, 0.3), shift=7)
            while sink.monitor.count < taken:
                await env.cycles(1)
            sink.driver.stall = 1.0
            await env.cycles((left + 2) * OUTPUTS_IN_A_NOTE)
            await env.reset(cycles=1)
            sink.driver.stall = None
            await self.next_layer()

    async def next_layer(self) -> None:
        await self.convolve(self.image(1, 0.3), self.weights(1, 0.3), shift=7)
        await self.env.drain()
