"""Each queue compares each wait with a count of finished commands that is one bit away from it.

A wait that is one bit ahead holds its command until the host aborts. One that is behind does not.
"""

from dataclasses import replace

import numpy as np

from dovela.commands import BODIES, ENGINES, WAIT_BITS, Command, Status
from dovela_verif.benches.chip.deposits import Deposits
from dovela_verif.benches.chip.recording import Kind
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.transaction import Completion
from dovela_verif.uvm import limits

CLOCKS = 300
"""By then every queue has its command."""


class WaitDistances(ChipSequence):
    targets = EVERY_SIZE
    instrumented = True
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 3

    async def body(self) -> None:
        self.count_distances()
        await self.prime()
        for engine in range(len(ENGINES)):
            for finished, wait in limits.one_bit_pairs(WAIT_BITS, self.rng):
                await self.hold(engine, finished, wait)
        # Half the range behind is ahead.
        for wait, finished in limits.one_bit_pairs(WAIT_BITS, self.rng)[:-1]:
            await self.release(finished, wait)

    async def release(self, finished: int, wait: int) -> None:
        """Each queue keeps its order, so only its first command need wait for the programs."""
        script = self.sequel()
        for _ in range(2):
            first = len(script.commands)
            for name in ("array", "nnu", "load"):
                script.operations[name]()
        deposits = Deposits([finished] * len(ENGINES))
        commands = deposits.counted_from(script.commands)
        commands[first:] = [replace(each, waits=(wait, wait, wait)) for each in commands[first:]]
        await self.run(self.request(script.memory(commands), deposits=deposits))

    async def hold(self, engine: int, finished: int, wait: int) -> None:
        array, nnu, dma = (wait if each == engine else finished for each in range(len(ENGINES)))
        commands = [Command(body(), (array, nnu, dma)) for body in BODIES.values()]
        request = self.request(
            Script(self.env.config, 64).memory(commands),
            faults=[Status.ABORTED],
            deposits=Deposits([finished] * len(ENGINES)),
        )
        await self.env.start(request)
        await self.env.cycles(CLOCKS)
        await self.env.abort()
        completion, scoreboard = await self.env.finish(request), self.env.scoreboard
        for queue in ENGINES:  # a command that never came would not start either
            came = completion.recording.any_between(Kind[f"{queue.name}_ARRIVAL"], 0, CLOCKS // 2)
            scoreboard.require(came, f"the {queue.name} command came too late to be held")
        where = f"starts with a wait of {wait:#x} for {finished:#x} of {ENGINES[engine].name}"
        scoreboard.compare(np.full(len(commands), -1), completion.measurement.starts, where)

    def count_distances(self) -> None:
        counts = {
            (queue, engine, started): self.covergroup(
                "wait",
                f"{queue.name}_{'after' if started else 'for'}_{engine.name}".lower(),
                limits.distance_bins(WAIT_BITS - started),
            )
            for queue in BODIES
            for engine in ENGINES
            for started in (False, True)
        }

        def sample(completion: Completion) -> None:
            request = completion.request
            finished = (request.deposits or Deposits()).finished
            for command, start in zip(request.commands, completion.measurement.starts, strict=True):
                for engine, wait, count in zip(ENGINES, command.waits, finished, strict=True):
                    counts[command.opcode, engine, bool(start >= 0)](wait ^ count)

        self.env.listen(sample)
