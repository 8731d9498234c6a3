"""What the sparse tile's sequences are written with."""

import numpy as np
from cocotb.triggers import gather

from dovela.scnn import KERNEL, Integers, pack_block
from dovela_verif.benches.scnn.env import SparseEnv
from dovela_verif.uvm import Sequence


class SparseSequence(Sequence):
    """The base of this bench's sequences."""

    env: SparseEnv

    def image(self, channels: int, density: float, bits: int = 8) -> Integers:
        """Random activations of up to `bits` bits, a share `density` of them not zero."""
        shape = channels, self.env.side, self.env.side
        return self.rng.integers(1, 2**bits, shape) * (self.rng.random(shape) < density)

    def weights(self, channels: int, density: float, bits: int = 8) -> Integers:
        """Random signed weights, likewise."""
        shape = channels, KERNEL, KERNEL, self.env.filters
        values = np.setdiff1d(np.arange(-(2 ** (bits - 1)), 2 ** (bits - 1)), 0)
        return np.where(self.rng.random(shape) < density, self.rng.choice(values, shape), 0)

    async def convolve(self, image: Integers, weights: Integers, shift: int) -> None:
        """Send one layer. The next may follow before its result is out."""
        await gather(
            self.env.layer.send([{"channels": len(image) - 1, "shift": shift}]),
            self.env.weights.send(pack_block(block, signed=True) for block in weights),
            self.env.image.send(pack_block(block, signed=False) for block in image),
        )
