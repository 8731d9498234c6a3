"""Data made to undo the dealing, so that some columns run as far ahead as the format allows."""

import numpy as np

from dovela.boveda import Format, ValueCode
from dovela.boveda.skew import deal
from dovela_verif.benches.boveda.sequence import BlockSequence


class Lopsided(BlockSequence):
    async def body(self) -> None:
        lanes = self.env.lanes
        for index in range(8):
            form = Format(ValueCode.SPARSE, widths=index % 2 == 0)
            columns = np.zeros((int(self.rng.integers(40, 70)), lanes), np.uint8)
            # Starting a group later each time meets the check in every phase.
            columns[index:, self.rng.integers(lanes)] = 255
            columns[30:] = np.roll(columns[30:], index // 4, axis=1)
            await self.send(self.block(deal(columns, form), form))
