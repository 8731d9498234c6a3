"""A layer's count of channels and its shift at each of their limits."""

from itertools import cycle

from dovela_verif.benches.scnn.coverage import layer_fields
from dovela_verif.benches.scnn.sequence import SparseSequence
from dovela_verif.uvm.limits import limit_values


class LayerLimits(SparseSequence):
    targets = ("4x4",)
    stalls = False
    nightly_seeds = 2
    cost = 3.0

    async def body(self) -> None:
        legal = layer_fields(self.env.dut)
        for less_one, shift in zip(limit_values(legal["channels"]), cycle((4, 7, 8))):
            channels = less_one + 1
            density = max(0.1, 1 / channels)
            await self.convolve(
                self.image(channels, density), self.weights(channels, density), shift
            )
        for shift in reversed(limit_values(legal["shift"])):
            # Sums that fill a byte after this shift, as far as two channels can.
            bits = min(8, shift // 2 + 3)
            await self.convolve(self.image(2, 1, bits), abs(self.weights(2, 1, bits)) - 1, shift)
