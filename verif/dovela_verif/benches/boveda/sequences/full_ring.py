"""Beats fill the unpacker's ring before their block is described, and behind a stopped sink.

Blocks of each length around the ring's size end as it fills. One that is far too long must then be
read through to its end. A sink that comes back to a full ring gets a group in every clock.
"""

import numpy as np
from cocotb.triggers import gather

from dovela.boveda import RAW
from dovela_verif.benches.boveda.coverage import RING_GROUPS
from dovela_verif.benches.boveda.env import Block
from dovela_verif.benches.boveda.sequence import BlockSequence
from dovela_verif.uvm import StreamAgent


class FullRing(BlockSequence):
    targets = ("unpacker_*",)
    stalls = False

    async def body(self) -> None:
        env = self.env
        blocks = [Block(self.rng.bytes((RING_GROUPS + n) * env.lanes), RAW) for n in range(-2, 7)]
        noise = self.rng.bytes(4 * RING_GROUPS * env.lanes)
        long = blocks[0]._replace(packed=noise)
        for held in (env.block, env.sink):
            for block in (*blocks, long):
                held.driver.stall = 1.0
                await gather(self.send(block, self.random_block(4)), self.release(held))
                await env.drain()

        env.sink.driver.stall, before = 1.0, len(env.group_cycles)
        await gather(self.send(Block(noise, RAW)), self.release(env.sink))
        await env.drain()
        # The first few stopped in the pipeline as far apart as their beats had come.
        gaps = np.diff(env.group_cycles[before:][3 : RING_GROUPS // 2])
        env.scoreboard.compare(np.ones_like(gaps), gaps, "clocks between groups")

    async def release(self, held: StreamAgent) -> None:
        await self.env.cycles((RING_GROUPS + 8) * self.env.lanes // self.env.beat_bytes)
        held.driver.stall = 0.0
