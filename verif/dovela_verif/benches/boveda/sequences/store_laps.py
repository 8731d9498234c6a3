"""Lap after lap of the store, each bit of each width field is overwritten with its opposite."""

from itertools import cycle, islice

from dovela_verif.benches.boveda.store_env import StoreSequence

PIECE = 16


class StoreLaps(StoreSequence):
    targets = ("store_same_width",)
    simulators = ("verilator",)
    nightly_seeds = 1

    async def body(self) -> None:
        bits = self.env.geometry.value_bits
        # No width is as before, and three do not divide a lap, so each field takes each in turn.
        turns = (1, bits, 2)
        widths = cycle(turns)
        for piece in range((len(turns) + 1) * self.env.parameters["Groups"] // PIECE):
            self.constant = ((1 << bits) - 1) * (piece % 2)
            await self.write(self.groups(list(islice(widths, PIECE))), mark=0, align=True)
            await self.read(PIECE, start=0, align=True)
            await self.env.drain()
