"""Each code meets each width, as values and as differences, and each period and flag."""

import itertools

import numpy as np

from dovela.boveda import Format, ValueCode
from dovela_verif.benches.boveda.sequence import BlockSequence


class EveryField(BlockSequence):
    def extremes(self, centred: bool) -> np.ndarray:
        """For each width, a group with one value that wide; then a group full of the widest."""
        groups = np.zeros((10, self.env.lanes), np.uint8)
        groups[1:9, 0] = -(1 << np.arange(8)) if centred else 1 << np.arange(8)
        groups[9] = 128
        return groups

    async def body(self) -> None:
        for code, widths, centred in itertools.product(ValueCode, (False, True), (False, True)):
            form = Format(code, widths, centred, int(self.rng.integers(256)), period=1)
            # Differences win after a group of 85s, and a group's own values after the opposite.
            steps, own = self.extremes(True), self.extremes(centred)
            steps[9], level = 70, np.full_like(own, 85)
            offsets = np.stack((level, steps, level, own), axis=1).reshape(40, -1)
            await self.send(self.block(offsets, form, np.tile((0, 1, 0, 0), 10)))
        for period, slanted in itertools.product((0, 1, 2, 5, self.longest_period), (False, True)):
            form = Format(ValueCode.BELL, True, False, 0, period, slanted)
            offsets = self.noise(np.repeat((8, 3), (period + 1, 6)), centred=True)
            await self.send(self.block(offsets, form, np.ones(len(offsets))))
