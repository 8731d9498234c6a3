"""Each single bit of one operand, times a random other, so that a failure names the faulty bit."""

from dovela_verif.benches.multiplier.env import MultiplierSequence


class WalkingOnes(MultiplierSequence):
    targets = ("cell",)

    async def body(self) -> None:
        bits = range(self.env.parameters["BBits"])
        await self.multiply((self.any_value("a"), 1 << bit, 0) for bit in bits)
