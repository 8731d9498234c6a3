"""The longest loop and the most repeats, on the target that counts toggles."""

from dovela_verif.benches.nnu.fields import INSTRUCTION_FIELDS
from dovela_verif.benches.nnu.sequences import count_limits


class LongestInstructions(count_limits.CountLimits):
    targets = ("tiny",)
    simulators = ("verilator",)
    cost = 3.0

    async def body(self) -> None:
        await self.scramble()
        for field in ("loop", "repeats"):
            await self.count(field, INSTRUCTION_FIELDS[field][-1])
        await self.count("loop", 1)
