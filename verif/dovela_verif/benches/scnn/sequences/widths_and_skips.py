"""Each width and each run of zeros from 0 to 9, in weights, activations and results."""

from dovela_verif.benches.scnn.sequence import SparseSequence


class WidthsAndSkips(SparseSequence):
    targets = ("8x8",)
    nightly_seeds = 1
    cost = 2.0

    async def body(self) -> None:
        for zeros in range(10):
            width = zeros % 8 + 1
            image, weights = self.image(2, density=0), self.weights(2, density=0)
            # Channel 0 is copied to the result. Channel 1's weights meet only zeros.
            image[0].flat[:: zeros + 1] = 2**width - 1
            weights[0, 1, 1, zeros % self.env.filters] = 1
            weights[1].flat[:: zeros + 1] = -(2 ** (width - 1))
            await self.convolve(image, weights, shift=0)
