"""Each operand at its ends and around each power of two, where carries run furthest."""

from itertools import product

from dovela_verif.benches.multiplier.env import MultiplierSequence
from dovela_verif.uvm.limits import limit_values


class OperandLimits(MultiplierSequence):
    async def body(self) -> None:
        a, b, addend = (limit_values(legal) for legal in self.env.ranges.values())
        ends_a, ends_b = (sorted({each[0], 0, 1, each[-1]}) for each in (a, b))
        await self.multiply(product(a, ends_b, [0]))
        await self.multiply(product(ends_a, b, [0]))
        await self.multiply(product((a[0], 1), (b[0], 1), addend))
