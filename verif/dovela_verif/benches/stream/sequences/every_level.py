"""The FIFO fills a word at a time and empties again, and each side pauses at every level."""

import cocotb

from dovela_verif.benches.stream.env import FifoSequence


class EveryLevel(FifoSequence):
    stalls = False
    nightly_seeds = 1

    async def body(self) -> None:
        env, sink = self.env, self.env.sink.driver
        for overfull in (False, True):
            sink.stall = 1.0
            await env.cycles(3)
            for word in self.random_words(env.capacity):
                await self.push([word])
                await env.cycles(3)
            pushing = cocotb.start_soon(self.push(self.random_words(2 * env.capacity * overfull)))
            await env.cycles(3)
            sink.stall = 0.0
            await pushing
            await env.drain()
        await self.push(self.random_words(2))
