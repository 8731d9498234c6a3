"""Blocks are written in pieces, and read back by pointer, by moving offset and by capture."""

from dovela_verif.benches.boveda.store_env import StoreSequence


class StorePieces(StoreSequence):
    nightly_seeds = 30

    async def body(self) -> None:
        for lap in range(10):
            self.new_tensor(signed=lap % 2 == 1)
            block, piece, later, spare = (int(name) for name in self.rng.permutation(4))
            first, second, third = (int(count) for count in self.rng.integers(1, 7, size=3))
            await self.write(self.random_groups(first), mark=block)
            await self.write(self.random_groups(second), mark=piece, align=True)
            await self.write(self.random_groups(third), align=True)
            await self.read(second, start=piece, align=True, capture=later)
            await self.read(first, start=block, capture=spare)
            await self.read(second, align=True)
            await self.read(third)
            await self.read(second, start=spare)
            await self.read(third, start=later, capture=block)
            # These writes meet that capture, which has first call on the table of pointers.
            await self.write(self.random_groups(12), mark=piece, align=True)
            await self.env.drain()
