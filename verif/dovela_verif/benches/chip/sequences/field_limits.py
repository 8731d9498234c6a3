"""Each field of each command at its limits, across each carry and one bit from what it meets."""

from pathlib import Path

from dovela_verif.bench import Case
from dovela_verif.benches.chip.limits.sequence import BRIEF_CLOCKS, LimitSequence
from dovela_verif.benches.chip.sequence import EVERY_SIZE


class FieldLimits(LimitSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    cost = 12

    @classmethod
    def cases(cls, zoo: Path | None) -> list[Case]:
        return [Case(engine) for engine in ("array", "nnu", "dma")]

    async def body(self) -> None:
        def engine(kind: str) -> str:
            return next((name for name in ("array", "nnu") if kind.startswith(name)), "dma")

        await self.meet(
            lambda point, key: engine(point.kind) == self.case and point.clocks(key) <= BRIEF_CLOCKS
        )
