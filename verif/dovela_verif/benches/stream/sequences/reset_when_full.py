"""A full FIFO that is reset gives none of its words."""

from dovela_verif.benches.stream.env import FifoSequence


class ResetWhenFull(FifoSequence):
    stalls = False

    async def body(self) -> None:
        self.env.sink.driver.stall = 1.0
        await self.env.cycles(2)
        await self.push(self.random_words(self.env.capacity))
        await self.env.reset(cycles=1)
        self.env.sink.driver.stall = None
        await self.push(self.random_words(20))
