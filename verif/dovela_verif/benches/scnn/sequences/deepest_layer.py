"""256 channels of the largest products, of both signs, overflow no accumulator."""

from dovela_verif.benches.scnn.sequence import SparseSequence


class DeepestLayer(SparseSequence):
    targets = ("4x4",)
    stalls = False
    nightly_seeds = 1
    cost = 5.0

    async def body(self) -> None:
        image, weights = self.image(256, density=0) + 255, self.weights(256, density=0)
        weights[..., :2] = 127, -128
        await self.convolve(image, weights, shift=19)
