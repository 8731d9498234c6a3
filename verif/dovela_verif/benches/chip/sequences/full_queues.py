"""Each queue fills behind a long job, with every number of commands unfinished when END is read."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dovela.commands import ENGINES, Command, Opcode, Route, command_bytes
from dovela.config import BURST_BEATS, OUTSTANDING_BURSTS
from dovela.nnu import jobs, programs
from dovela.nnu.isa import ActivationStep, NnuInstruction, NnuJob, NnuOp, WeightSource, WordSize
from dovela.window import Points, Tap, Taps
from dovela_verif.bench import Case
from dovela_verif.benches.chip.memory import Bus
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence

DELAY = 1500
LONG_BLOCK = 400
STARVED_JOBS = 6
OPERATIONS = dict(zip(ENGINES, ("array", "nnu", "load"), strict=True))


class FullQueues(ChipSequence):
    targets = EVERY_SIZE
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 3

    @classmethod
    def cases(cls, zoo: Path | None) -> list[Case]:
        return [Case("jobs"), Case("data", targets=(*EVERY_SIZE, "small_toggles"))]

    async def body(self) -> None:
        await self.prime()
        if self.case == "jobs":
            await self.fill_with_jobs()
        else:
            await self.fill_with_weights()
            await self.starve_jobs()
            await self.hold_responses()

    async def fill_with_jobs(self) -> None:
        config = self.env.config
        for opcode, name in OPERATIONS.items():
            most = config.queue_beats * config.beat_bytes // command_bytes(opcode, config)
            # The run may not end while the dealt and the finished differ, in whichever bit.
            for count in (*(1 << bit for bit in range(most.bit_length())), most + 8):
                script = self.delayed()
                for _ in range(count):
                    script.operations[name]()
                await self.run(self.request(script), patience=100 * DELAY)

    async def fill_with_weights(self) -> None:
        config = self.env.config
        for opcode, add in ((Opcode.ARRAY_WEIGHTS, _array_job), (Opcode.NNU_WEIGHTS, _nnu_job)):
            script = self.delayed()
            add(
                script,
                config.queue_beats * config.beat_bytes // command_bytes(opcode, config) + 3,
                1,
            )
            await self.run(self.request(script), patience=100 * DELAY)
            # One long block is read ahead until its reader is full.
            script = self.delayed()
            script.packed = False
            add(script, 1, LONG_BLOCK)
            eager = [Command(c.body) if c.opcode == opcode else c for c in script.commands]
            await self.run(self.request(script.memory(eager)), patience=100 * DELAY)

    async def starve_jobs(self) -> None:
        """The NNU's pipeline fills with jobs of one operation, whose weights wait for a load."""
        script = self.sequel()
        start = _summing(script, 1)
        script.barrier()
        size = min(LONG_BLOCK * script.beat, script.most_region // 2)
        script.transfer(Route.LOAD, script.block(self.rng.bytes(size)), script.region(size))
        early = script.commands[-1].waits
        script.barrier()
        for _ in range(STARVED_JOBS):
            script.add(script.weights(script.values(script.geometry.units), script.geometry.units))
        script.commands += [Command(_sum_job(script, start), early) for _ in range(STARVED_JOBS)]
        await self.run(self.request(script))

    async def hold_responses(self) -> None:
        """A store has more bursts ready than may wait for their responses."""
        groups = (OUTSTANDING_BURSTS + 2) * BURST_BEATS
        script = Script(self.env.config, program_beats=4 * BURST_BEATS)
        data = self.rng.bytes(groups * self.env.config.beat_bytes)
        script.transfer(Route.LOAD, script.block(data), 0)
        script.transfer(Route.STORE, script.room(groups), 0)
        await self.run(self.request(script, bus=Bus(latency=2 * groups)))

    def delayed(self) -> RandomScript:
        """Further commands wait for an NNU job that does nothing for a long time."""
        script = self.sequel(program_beats=4096)
        start = script.program((NnuInstruction(repeats=0),))
        script.barrier()
        script.add(replace(jobs.lanes_job(script.geometry, 1), start=start, count=DELAY))
        script.barrier()
        return script


def _array_job(script: RandomScript, blocks: int, rows: int) -> None:
    """One job that takes several blocks of weights."""
    job, shape = script.array_job(False, Points())
    for _ in range(blocks):
        script.add_weights(replace(shape, runs=1, depth=rows, last_cols=script.beat))
    script.add(replace(job, taps=Taps(Tap(blocks)), tiles=-(-rows // script.beat)))


def _nnu_job(script: RandomScript, blocks: int, rows: int) -> None:
    start, units = _summing(script, blocks * rows), script.geometry.units
    for _ in range(blocks):
        script.add(script.weights(script.values(rows * units), units))
    script.barrier()
    script.add(_sum_job(script, start))


def _summing(script: RandomScript, rows: int) -> int:
    """Load a program that stores its sum over so many rows of weights, and return its start."""
    data, step = programs.Operand(np.int8), ActivationStep(size=WordSize.WORD)
    total = programs.load(data, NnuOp.MAC, weight=WeightSource.STREAM, repeats=rows)
    return script.program((replace(total, route=programs.STORE, step=step),), 0)


def _sum_job(script: RandomScript, start: int) -> NnuJob:
    a, out = jobs.vector(script.source_address(), 1), jobs.vector(script.region(4), 4)
    return replace(jobs.lanes_job(script.geometry, 1), a=a, out=out, start=start)
