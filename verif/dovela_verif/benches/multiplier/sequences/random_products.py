"""Random operands, which give each row each of its digits."""

from dovela_verif.benches.multiplier.env import MultiplierSequence


class RandomProducts(MultiplierSequence):
    async def body(self) -> None:
        value = self.any_value
        await self.multiply((value("a"), value("b"), value("addend")) for _ in range(400))
