"""Pixels in one column, under one weight, send two, three and four products to one bank.

Under two weights in one column, a bank then adds to addresses that differ in each single bit in
consecutive clocks.
"""

from itertools import combinations

from dovela_verif.benches.scnn.sequence import SparseSequence


class BankConflicts(SparseSequence):
    targets = ("8x8",)
    nightly_seeds = 2

    async def body(self) -> None:
        image, weights = self.image(3, density=0), self.weights(3, density=0)
        for channel, pixels in enumerate((2, 3, 8)):
            image[channel, :pixels, 0] = self.rng.integers(1, 32, pixels)
        weights[:, 1, 1, 0] = 1, 2, 3
        await self.convolve(image, weights, shift=0)

        pairs = list(combinations(range(self.env.side), 2))
        image, weights = self.image(len(pairs), density=0), self.weights(len(pairs), density=0)
        for channel, rows in enumerate(pairs):
            image[channel, rows, 0] = self.rng.integers(1, 5, 2)
        weights[:, ::2, 0, 0] = self.rng.integers(1, 4, (len(pairs), 2))
        await self.convolve(image, weights, shift=0)
