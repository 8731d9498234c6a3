"""While beats keep up, a group moves every clock, and blocks are two clocks apart."""

import numpy as np

from dovela.boveda import RAW, Format, ValueCode
from dovela_verif.benches.boveda.sequence import BlockSequence

# Enough that no block is of the few beats that take longer to open.
GROUPS = 121


class GroupAClock(BlockSequence):
    stalls = False

    async def body(self) -> None:
        env = self.env
        # As many bits a value as the beats bring, less room for fields and prefixes.
        budget = 8 * env.beat_bytes // env.lanes
        blocks = []
        for code in list(ValueCode)[:budget]:
            widths = self.rng.integers(max(budget - 2, 2), size=GROUPS)
            form = Format(code, widths=True, period=1)
            blocks.append(self.block(self.noise(widths, centred=False), form))
        blocks += [self.block(self.noise(np.full(GROUPS, 8), False), RAW)] * 2 * (budget == 8)
        await self.send(*blocks)
        await env.drain()

        cycles = np.reshape(env.group_cycles, (len(blocks), GROUPS))
        # The first block starts before the ring has filled.
        steady = np.diff(cycles[:, 24:])
        env.scoreboard.compare(np.ones_like(steady), steady, "clocks between groups")
        env.scoreboard.require(np.diff(cycles[:, -1]).max() <= GROUPS + 2, "a block was slow")
