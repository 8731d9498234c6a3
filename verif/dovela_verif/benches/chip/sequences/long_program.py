"""More commands than a header's waits can count, so that the counts wrap."""

from dovela.commands import WAIT_BITS, Route
from dovela_verif.bench import Tier
from dovela_verif.benches.chip.sequence import ChipSequence

COMMANDS = (1 << WAIT_BITS) + 16


class LongProgram(ChipSequence):
    simulators = ("verilator",)
    tier = Tier.NIGHTLY
    nightly_seeds = 1
    cost = 60

    async def body(self) -> None:
        script = self.script(program_beats=8 * COMMANDS)
        block, address = script.room(1, room=1), script.source_address()
        while len(script.commands) < COMMANDS - 32:
            if len(script.commands) % 4096 == 0:
                script.barrier()  # no wait may fall half the counts' range behind
            script.transfer(Route.STORE, block, address)
        script.serial = True
        for _ in range(32):
            script.load()
            script.array(wide=False)
        request = self.request(script)
        await self.env.start(request)
        await self.env.finish(request, patience=50 * COMMANDS)
