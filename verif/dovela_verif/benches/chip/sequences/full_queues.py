"""Each queue fills behind a long job, with every number of commands unfinished when END is read."""

from dataclasses import replace

import numpy as np

from dovela.commands import ENGINES, Command, Opcode, command_bytes
from dovela.nnu import jobs, programs
from dovela.nnu.isa import ActivationStep, NnuInstruction, NnuOp, WeightSource, WordSize
from dovela.window import Points, Tap, Taps
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.sequence import EVERY_DEPTH, ChipSequence

DELAY = 1500
LONG_BLOCK = 400
OPERATIONS = dict(zip(ENGINES, ("array", "nnu", "load"), strict=True))


class FullQueues(ChipSequence):
    targets = EVERY_DEPTH
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 3

    async def body(self) -> None:
        config = self.env.config
        await self.prime()
        for opcode, name in OPERATIONS.items():
            most = config.queue_beats * config.beat_bytes // command_bytes(opcode, config)
            # The run may not end while the dealt and the finished differ, in whichever bit.
            for count in (*(1 << bit for bit in range(most.bit_length())), most + 8):
                script = self.delayed()
                for _ in range(count):
                    script.operations[name]()
                await self.run(self.request(script), patience=100 * DELAY)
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
    data, units = programs.Operand(np.int8), script.geometry.units
    total = programs.load(data, NnuOp.MAC, weight=WeightSource.STREAM, repeats=blocks * rows)
    step = ActivationStep(size=WordSize.WORD)
    start = script.program((replace(total, route=programs.STORE, step=step),), 0)
    for _ in range(blocks):
        script.add(script.weights(script.values(rows * units), units))
    script.barrier()
    a, out = jobs.vector(script.source_address(), 1), jobs.vector(script.region(4), 4)
    script.add(replace(jobs.lanes_job(script.geometry, 1), a=a, out=out, start=start))
