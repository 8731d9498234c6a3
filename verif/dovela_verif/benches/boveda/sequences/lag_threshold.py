"""At a check, columns stand exactly on the lag that brings stuffing, and a bit either side."""

import numpy as np

from dovela.boveda import Format, ValueCode
from dovela.boveda.skew import deal
from dovela_verif.benches.boveda.sequence import BlockSequence


class LagThreshold(BlockSequence):
    stalls = False

    async def body(self) -> None:
        # 150 takes 10 bits, 100 takes 9, 1 takes 8 and 0 takes 1. At the second check the
        # leader counts as 144 bits, and columns 1 to 3 have 55, 56 and 57.
        form, columns = Format(ValueCode.SPARSE), np.zeros((26, self.env.lanes), np.uint8)
        columns[:, 0] = 150
        columns[:5, 1:4] = 150
        columns[:5, 1] = 100
        columns[:4, 2] = 100
        columns[:3, 3] = 100
        columns[20] = 1  # stuffing is zeros, so it shows only in where this lands
        await self.send(self.block(deal(columns, form), form))
