"""A reset of one clock, in every clock of each kind of work. Nothing of that work may follow it."""

import cocotb
import numpy as np

from dovela.nnu import isa, jobs, programs
from dovela_verif.benches.nnu.sequence import NnuSequence, Work
from dovela_verif.uvm import Beat, StreamAgent

JOB_CLOCKS, SUMS_CLOCKS, ACCESS_CLOCKS = 36, 16, 8
"""Each is a little more than that work takes."""


class ResetAtEachClock(NnuSequence):
    targets = ("tiny",)
    simulators = ("verilator",)
    measured = ()
    stalls = False
    nightly_seeds = 1

    async def cut_short(self, port: StreamAgent, beat: Beat, clocks: int) -> None:
        env = self.env
        env.checking = False
        sending = cocotb.start_soon(port.send([beat]))
        await env.cycles(clocks)
        await env.reset(cycles=1)
        await sending
        outputs = (env.reads, env.writes, env.job_done, env.sums_done)
        before = [agent.monitor.count for agent in outputs]
        await env.cycles(JOB_CLOCKS - 8)
        after = [agent.monitor.count for agent in outputs]
        env.scoreboard.compare(before, after, "reads, writes and done pulses after a reset")
        await self.host_read(isa.HOST_PROGRAM)

    async def body(self) -> None:
        env, step = self.env, programs.output_step(np.int8)
        x = self.noise(np.int8, 3 * self.geometry.units)
        job = jobs.elementwise_job(self.geometry, len(x), a=(0, 1), out=(self.out, 1))
        program = programs.requantise(programs.Operand(), step)
        for clocks in range(1, JOB_CLOCKS):
            (work,) = await self.place([Work(job, program)])
            await self.cut_short(env.jobs, {"record": work.job.to_int()}, clocks)
        sums = self.sums_beat(range(self.geometry.lanes), step, self.out, last=1)
        for clocks in range(1, SUMS_CLOCKS):
            await self.cut_short(env.sums, sums, clocks)
        for write, base in ((1, isa.HOST_PROGRAM), (1, isa.HOST_DATA), (0, isa.HOST_DATA)):
            access = {"write": write, "addr": base, "wdata": (1 << 32) - 1, "strobe": 15}
            for clocks in range(1, ACCESS_CLOCKS):
                await self.cut_short(env.host, access, clocks)
        await env.fill_with_noise(1)
        await self.fill(0, x)
        await self.run(job, program)
        self.expect(np.int8, x, "a copy after the resets")
