"""With no stalls, the store takes and gives a group every clock, from the middle of a row too."""

import numpy as np

from dovela_verif.benches.boveda.store_env import StoreSequence


class StoreFullRate(StoreSequence):
    targets = ("store_same_width", "store_maximum")
    stalls = False

    async def body(self) -> None:
        env = self.env
        await self.write(self.groups([3]), mark=0)
        start = env.cycle
        await self.write(self.groups([3, *range(1, 9)] * 4), mark=2, align=True)
        env.groups.compare(36, env.cycle - start, "clocks for 36 writes")
        await self.read(36, start=2)
        await env.drain()
        env.groups.compare([1] * 35, np.diff(env.group_cycles), "clocks between groups")
        await self.read(1, start=0, capture=1)
        await self.read(4)
        await self.read(4, start=1)
