"""With no zeros and no stalls, the tile multiplies four activations by four weights a clock."""

import cocotb

from dovela_verif.benches.scnn.sequence import SparseSequence


class DenseLayer(SparseSequence):
    stalls = False
    nightly_seeds = 2

    async def body(self) -> None:
        env, image, weights = self.env, self.image(1, density=1), self.weights(1, density=1)
        clocks = image.size * weights.size // 16
        await env.cycles(2)
        sending = cocotb.start_soon(self.convolve(image, weights, shift=8))
        await env.dut.multiplying_o.rising_edge
        start = env.cycle
        await env.dut.multiplying_o.falling_edge
        env.clocks.compare(clocks, env.cycle - start, "clocks without a break")
        await sending
