"""While jobs run that do not need a stage, its registers do not load and its memories are idle."""

from cocotb.triggers import gather

from dovela.nnu import jobs
from dovela.nnu.assembly import assemble
from dovela_verif.benches.nnu.resting import RESTING
from dovela_verif.benches.nnu.stimulus import RandomSequence
from dovela_verif.uvm.rest import check_rest

LAST = "mac data=a weight=stream to=data step.size=word"
# An instruction, and the parts that it uses. It runs no step until its last repetition.
USES = {
    "none": (),
    "none data=a": ("loader",),
    "none data=b": ("loader",),
    "none data=rotate": (),
    "none weight=memory": ("weight_read",),
    "none weight=stream": ("weight_stream",),
    "none weight=copy": ("weight_stream", "weight_write"),
    "add": ("units",),
}


class StagesAtRest(RandomSequence):
    targets = ("base",)
    stalls = False
    nightly_seeds = 1

    async def rest(self, wait: int, busy: tuple[str, ...] = ()) -> None:
        await self.env.cycles(wait)
        parts = [paths for part, paths in RESTING.items() if part not in busy]
        registers = [path for registers, _ in parts for path in registers]
        enables = [path for _, enables in parts for path in enables]
        await check_rest(self.env, self.env.scoreboard, registers, enables)

    async def body(self) -> None:
        await self.scramble()
        job = jobs.elementwise_job(
            self.geometry, self.geometry.row_bytes, a=(0, 1), out=(self.out, 4)
        )
        for text, busy in USES.items():
            program = assemble(f"{text} repeats=60 \n add data=a to=temp \n {LAST}")
            batch = await self.place([self.work(job, program)])
            await gather(self.issue(batch), self.rest(30, busy))
            # Idle, the stages still hold the controls of the last operation, which used them all.
            await self.rest(4)
