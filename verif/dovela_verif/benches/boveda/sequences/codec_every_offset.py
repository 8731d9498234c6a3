"""Each width at each offset: at a group a clock, and then behind a sink that stalls."""

import itertools

import cocotb

from dovela_verif.benches.boveda.codec_env import CodecSequence


class CodecEveryOffset(CodecSequence):
    targets = ("codec_4x8",)
    stalls = False

    async def stutter(self) -> None:
        for stall in itertools.cycle((1.0, 1.0, 0.0)):
            self.env.written.driver.stall = self.env.decoded.driver.stall = stall
            await self.env.cycles(1)

    async def body(self) -> None:
        widths: list[int] = []
        for offset, width in itertools.product(range(8), range(1, 9)):
            widths += [(offset - sum(widths) - 1) % 8 + 1, 8, width]
        start = self.env.cycle
        await self.send(self.groups([*widths, 8 - sum(widths) % 8]))
        self.env.groups.compare(len(widths) + 1, self.env.cycle - start, "clocks for the groups")
        cocotb.start_soon(self.stutter())
        await self.send(self.groups([8]), self.groups(widths), self.groups([5, 5]))
