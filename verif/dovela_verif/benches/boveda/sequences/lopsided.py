"""Data made to undo the dealing, so that some columns run as far ahead as the format allows."""

import numpy as np

from dovela.boveda import Format, ValueCode
from dovela.boveda.skew import deal
from dovela_verif.benches.boveda.sequence import BlockSequence


class Lopsided(BlockSequence):
    nightly_seeds = 10

    async def body(self) -> None:
        lanes = self.env.lanes
        for index in range(16):
            form = Format(ValueCode.SPARSE, widths=index < 8)
            columns = np.zeros((int(self.rng.integers(36, 50)), lanes), np.uint8)
            # Starting a group later each time meets the check in every phase.
            columns[index % 8 :, self.rng.integers(lanes)] = (
                150  # long as a value and as a difference
            )
            columns[30:] = np.roll(columns[30:], index % 3 // 2, axis=1)
            await self.send(self.block(deal(columns, form), form))
