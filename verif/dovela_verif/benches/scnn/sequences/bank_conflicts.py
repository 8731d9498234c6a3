"""Pixels in one column, under one weight, send two, three and four products to one bank."""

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
