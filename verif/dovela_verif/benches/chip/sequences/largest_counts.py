"""Each count at its largest value, run to the end. On the way it passes through every other."""

from pathlib import Path

from dovela_verif.bench import Case, Tier
from dovela_verif.benches.chip.limits.coverpoints import Coverpoint
from dovela_verif.benches.chip.limits.sequence import BRIEF_CLOCKS, LimitSequence

LONG_CLOCKS = 1 << 17


class LargestCounts(LimitSequence):
    measured = ()
    nightly_seeds = 1

    @classmethod
    def cases(cls, zoo: Path | None) -> list[Case]:
        return [
            Case("long", targets=("small", "base"), cost=10),
            Case(
                "long_elsewhere", targets=("compact", "large", "drawn"), tier=Tier.NIGHTLY, cost=60
            ),
            Case("longest", targets=("small",), tier=Tier.NIGHTLY, cost=60),
            Case("longest_weights", targets=("small",), tier=Tier.NIGHTLY, cost=30),
        ]

    async def body(self) -> None:
        await self.meet(
            lambda point, key: _case_of(point, key) == self.case.removesuffix("_elsewhere")
        )


def _case_of(point: Coverpoint, key: int) -> str | None:
    if key != max(point.bins) or point.clocks(key) <= BRIEF_CLOCKS:
        return None
    if point.clocks(key) <= LONG_CLOCKS:
        return "long"
    # A block of weights is read and unpacked by the same modules as that of a load.
    is_weights = "weights" in point.kind and point.name.endswith((".groups", ".beats"))
    return "longest_weights" if is_weights else "longest"
