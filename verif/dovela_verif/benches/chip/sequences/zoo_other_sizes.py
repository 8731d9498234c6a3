"""The zoo's smaller networks on the other configurations, where the cost model must hold too."""

from collections.abc import Iterator
from pathlib import Path

from dovela_verif.bench import Case, Tier
from dovela_verif.benches.chip.model_sequence import ModelSequence
from dovela_verif.benches.chip.networks import ZooEntry
from dovela_verif.benches.chip.sequences import zoo as whole_zoo


class ZooOtherSizes(ModelSequence):
    targets = ("small", "compact", "large")
    simulators = ("verilator",)
    tier = Tier.NIGHTLY
    nightly_seeds = 1

    @classmethod
    def cases(cls, zoo: Path | None) -> Iterator[Case]:
        return (case for case in whole_zoo.Zoo.cases(zoo) if case.tier is not Tier.NIGHTLY)

    async def body(self) -> None:
        await self.run_network(ZooEntry.named(self.case, self.zoo), count=1)
