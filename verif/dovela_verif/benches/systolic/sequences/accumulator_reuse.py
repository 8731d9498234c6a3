"""One accumulator is hit again after 1, 2, 3 and 4 clocks, with every mix of flags."""

from itertools import product

from dovela_verif.benches.systolic.sequence import SystolicSequence


class AccumulatorReuse(SystolicSequence):
    stalls = False
    nightly_seeds = 5

    async def body(self) -> None:
        vectors = self.one_pass(self.env.depth + 1)
        for clocks, first, last, high in product(range(1, 5), *[(False, True)] * 3):
            for flags in ({}, {"first": first, "last": last, "high": high}, {"last": True}):
                vectors += [self.vector(restart=not n, **flags) for n in range(clocks)]
        await self.play([self.tile()], vectors)
