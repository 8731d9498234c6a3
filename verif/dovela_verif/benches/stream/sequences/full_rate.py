"""With no stalls, a word moves every clock, from one item to the next too."""

from dovela_verif.benches.stream.env import FifoSequence


class FullRate(FifoSequence):
    stalls = False

    async def body(self) -> None:
        start = self.env.cycle
        for _ in range(10):
            await self.push(self.random_words(10))
        self.env.scoreboard.compare(100, self.env.cycle - start, "cycles for 100 words")
