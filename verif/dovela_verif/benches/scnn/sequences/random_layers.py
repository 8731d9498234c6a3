"""Layers of random depth, density and width, one after another."""

from dovela_verif.benches.scnn.sequence import SparseSequence


class RandomLayers(SparseSequence):
    cost = 2.0

    async def body(self) -> None:
        for _ in range(4):
            channels = int(self.rng.integers(1, 5))
            image_bits, weight_bits = self.rng.integers(2, 9, 2).tolist()
            await self.convolve(
                self.image(channels, self.rng.random(), image_bits),
                self.weights(channels, self.rng.random(), weight_bits),
                shift=max(0, image_bits + weight_bits - int(self.rng.integers(6, 10))),
            )
