"""Networks of shapes that the zoo lacks."""

from pathlib import Path

from dovela.authoring.shapes import SHAPED_NETWORKS
from dovela_verif.bench import Case, Tier
from dovela_verif.benches.chip.model_sequence import ModelSequence


class ShapedNetworks(ModelSequence):
    targets = ("small", "base", "large")
    simulators = ("verilator",)
    tier = Tier.NIGHTLY
    nightly_seeds = 1
    cost = 3

    @classmethod
    def cases(cls, zoo: Path | None) -> list[Case]:
        return [Case(name) for name in SHAPED_NETWORKS]

    async def body(self) -> None:
        await self.run_model(SHAPED_NETWORKS[self.case]())
