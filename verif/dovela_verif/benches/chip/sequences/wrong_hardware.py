"""Images for the other configurations, and one whose signature is a bit off."""

from dovela.commands import Begin, Status
from dovela.config import CONFIGS
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.sequence import ChipSequence


class WrongHardware(ChipSequence):
    targets = ("small", "base")
    simulators = ("verilator",)
    nightly_seeds = 2

    async def body(self) -> None:
        for config in CONFIGS.values():
            script = RandomScript(config, self.rng)
            script.prime()
            memory = script.memory()
            if config == self.env.config:
                signature = next(field for field in Begin.layout() if field.name == "signature")
                byte, bit = divmod(signature.offset + self.between(0, signature.bits - 1), 8)
                memory[byte] ^= 1 << bit
            self.env.scoreboard.compare(Status.WRONG_HARDWARE, self.golden_status(memory))
            await self.fail(memory, Status.WRONG_HARDWARE)
