"""Through the array's port: ties of both signs, extreme shifts and saturation, in each rounding."""

from collections.abc import Iterator
from itertools import product

from dovela.nnu.isa import ActivationStep, Rounding, WordSize
from dovela_verif.benches.nnu.sequence import NnuSequence

MULTIPLIERS = (0, 1, 0xFFFF, 1 << 16, 1 << 30, (1 << 32) - 1, -1, -(1 << 31))
SUMS = (*range(-12, 12), 1 << 30, -(1 << 30), (1 << 31) - 1, -(1 << 31))
LONG_SUMS = (1 << 32, -(1 << 33), (1 << 39) - 1, -(1 << 39))


class RoundingCorners(NnuSequence):
    def steps(self) -> Iterator[ActivationStep]:
        for rounding, multiplier, shift in product(Rounding, MULTIPLIERS, (0, 2, 31, 32, 33, 63)):
            yield ActivationStep(False, 0, multiplier, shift, rounding, size=WordSize.WORD)
        for rounding, first in product(Rounding, (0, 1, 2)):
            yield ActivationStep(False, 1, 1, 2, rounding, first, -1, True, -3, 1)

    async def body(self) -> None:
        lanes, sums = self.geometry.lanes, SUMS + LONG_SUMS
        await self.env.sums.send(
            self.sums_beat(sums[first : first + lanes], step, self.out)
            for step in self.steps()
            for first in range(0, len(sums), lanes)
        )
