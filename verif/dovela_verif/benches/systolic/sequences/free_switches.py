"""With at least Rows vectors a tile a switch costs no clock; with fewer, a tile takes Rows."""

from dovela_verif.benches.systolic.sequence import SystolicSequence

TILES = 8


class FreeSwitches(SystolicSequence):
    stalls = False
    nightly_seeds = 2

    async def body(self) -> None:
        env = self.env
        for length in sorted({1, max(1, env.rows - 1), env.rows, env.rows + 1}):
            await self.load([self.tile(), self.tile()])
            await env.cycles(env.rows)
            start = env.cycle
            vectors = [vector for _ in range(TILES) for vector in self.one_pass(length)]
            await self.play([self.tile() for _ in range(TILES - 2)], vectors)
            clocks = (TILES - 1) * max(length, env.rows) + length
            env.clocks.compare(clocks, env.cycle - start, f"clocks for passes of {length}")
