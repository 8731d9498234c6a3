"""While a run waits with nothing left to do, no memory in the chip is read or written."""

from dataclasses import replace

from dovela.commands import Status
from dovela.generate.registers import EVENT_NAMES, Register
from dovela_verif.benches.chip.sequence import ChipSequence
from dovela_verif.uvm.rest import check_rest, memory_enables

BUSY = [Register.EVENTS + 4 * i for i, name in enumerate(EVENT_NAMES) if name.endswith("busy")]
QUIET_CLOCKS = 150


class ChipAtRest(ChipSequence):
    """Only Icarus shows every signal."""

    simulators = ("icarus",)
    nightly_seeds = 1
    cost = 4

    async def body(self) -> None:
        env, script = self.env, self.mixture()
        script.serial = True
        script.pieces(1, groups=4, packed=True, room=1, source=script.sources)  # the unified buffer
        script.transfer_out()
        array, nnu, dma = script.commands[-1].waits  # the last command will wait for itself
        script.commands[-1] = replace(script.commands[-1], waits=(array, nnu, dma + 1))
        request = self.request(script, faults=[Status.ABORTED])
        await env.start(request)
        before, now = None, await env.host.read_all(BUSY)
        while now != before or not all(now):
            await env.cycles(QUIET_CLOCKS)
            before, now = now, await env.host.read_all(BUSY)
        await check_rest(env, env.scoreboard, enables=memory_enables(env.dut))
        await env.abort()
        await env.finish(request)
