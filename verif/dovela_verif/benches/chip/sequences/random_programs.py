"""The random programs of the NNU's own bench, as commands, at each configuration's sizes."""

from dataclasses import replace
from itertools import product

from dovela.nnu import isa
from dovela.nnu.isa import Destination, Geometry, LoadTarget, NnuInstruction, StepRoute, WordSize
from dovela.window import Points
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.nnu.random_work import RandomWork
from dovela_verif.benches.nnu.sequence import Work

RUNS, JOBS = 3, 12


class RandomPrograms(ChipSequence, RandomWork):
    targets = EVERY_SIZE
    simulators = ("verilator",)
    measured = ()
    cost = 2

    @property
    def geometry(self) -> Geometry:
        return Geometry.of(self.env.config)

    @property
    def data_bytes(self) -> int:
        return self.env.config.row_buffer_bytes

    async def body(self) -> None:
        await self.fill_memories()
        for _ in range(RUNS):
            self.target = self.between(0, self.data_bytes - 1)
            await self.run_all([*(self.random_work() for _ in range(JOBS)), self.weights_shown()])
        for wide in (False, True):
            await self.run_all(self.to_weights(wide))

    def program(self, wide: bool, keeps: bool) -> list[NnuInstruction]:
        """This bench compares each store with the job's result, so only the last may remain."""
        program = super().program(wide, keeps)
        for at, each in enumerate(program):
            if each.route.to == Destination.DATA and (each.loop or at < len(program) - 1):
                program[at] = replace(each, route=replace(each.route, to=Destination.NONE))
        return program

    def to_weights(self, wide: bool) -> list[Work]:
        """Results of each size that fall short of a weight row, fill it, and overflow it."""
        works, width = [], self.geometry.width(wide)
        for size, lanes in product(WordSize, (self.between(1, width - 1), width)):
            job = self.job(wide, serial=True, chunk_lanes=lanes)
            job = replace(job, points=Points(), total_lanes=lanes)
            keeping = NnuInstruction(
                route=StepRoute(Destination.WEIGHTS, from_temp=True), step=self.step(size=size)
            )
            works += [self.work(job, [self.opening(wide, 0), keeping]), self.weights_shown()]
        return works

    async def run_all(self, works: list[Work]) -> None:
        script = RandomScript(self.env.config, self.rng, program_beats=2048)
        table = self.rng.bytes(isa.TABLE_BYTES * self.geometry.lanes)
        script.constants(LoadTarget.WORD_TABLE, 0, table)
        for job, program, stream in works:
            start = script.program(program, self.between(0, isa.PROGRAM_DEPTH - len(program)))
            if stream:
                script.add(script.block(stream, lanes=self.geometry.units))
            script.add(replace(job, start=start, length=len(program)))
        await self.run(self.request(script))
