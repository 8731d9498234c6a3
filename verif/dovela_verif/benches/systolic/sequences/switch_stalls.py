"""After passes of each length, a switch waits for nothing, its weights, shifting or the queue."""

import cocotb

from dovela_verif.benches.systolic.sequence import SystolicSequence


class SwitchStalls(SystolicSequence):
    stalls = False
    targets = ("square", "wide", "tall")
    nightly_seeds = 2

    async def body(self) -> None:
        env = self.env
        for length in (1, 2, env.rows, env.rows + 1):
            for pause in (0, env.rows + 1):
                await self.load([self.tile(), self.tile(1)])
                await self.feed(self.one_pass(length))
                await env.cycles(pause)
                await self.feed(self.one_pass(length))
            await self.play([self.tile()], self.one_pass(length))
            await self._switch_into_a_full_queue(length)

    async def _switch_into_a_full_queue(self, length: int) -> None:
        env = self.env
        await env.drain()
        env.sink.driver.stall = 1.0
        vectors = self.one_pass(env.queue + 1) + self.one_pass(length, last=False)
        await self.play([self.tile() for _ in range(3)], vectors)
        switch = cocotb.start_soon(self.feed(self.one_pass(1)))
        await env.cycles(env.timing.latency)
        env.sink.driver.stall = 0.0
        await switch
