"""Each high bit of each count keeps its command going.

Such a count is one bit away from 1, so a chip that loses the bit finishes at once, finds its block
corrupt or stands still. A sound one is still at work when the host aborts it.
"""

from dovela.commands import Status
from dovela_verif.benches.chip.limits.search import WINDOW, image_of
from dovela_verif.benches.chip.limits.sequence import BRIEF_CLOCKS, LimitSequence
from dovela_verif.benches.chip.recording import Kind
from dovela_verif.benches.chip.transaction import Completion

CLOCKS = BRIEF_CLOCKS // 2


class UnfinishedCounts(LimitSequence):
    measured = ()
    nightly_seeds = 1
    cost = 6

    async def body(self) -> None:
        for point, key in self.goals(lambda p, key: p.clocks(key) > BRIEF_CLOCKS, "unfinished"):
            parts = self.parts()
            ground, bodies = self.draw(point.aim(key, self.rng), point.kind)
            parts.add(*bodies)
            image = image_of(parts, ground)
            request = self.request(image, base=WINDOW[0], granted=WINDOW, faults=[Status.ABORTED])
            await self.env.start(request)
            await self.env.cycles(CLOCKS)
            await self.env.abort()
            moving = self.kept_moving(point.kind, await self.env.finish(request))
            self.env.scoreboard.require(moving, f"the chip stood still with {point.name} = {key}")
        await self.run_well()

    def kept_moving(self, kind: str, completion: Completion) -> bool:
        if kind == "nnu":  # such a job waits for nothing
            return True
        if kind.startswith("array"):  # a vector for each tile
            tiles = completion.measurement.counters["array_busy"]
            return tiles * self.env.config.array_size > CLOCKS // 2
        bursts = (Kind.READ_BURST, Kind.WRITE_BURST)
        return any(completion.recording.any_between(each, CLOCKS // 2, CLOCKS) for each in bursts)
