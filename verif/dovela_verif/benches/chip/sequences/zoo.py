"""Every network of the zoo on its own samples. The large ones wait for the nightly run."""

from collections.abc import Iterator
from pathlib import Path

from dovela.zoo import mlperf
from dovela_verif.bench import Case, Tier
from dovela_verif.benches.chip.model_sequence import ModelSequence
from dovela_verif.benches.chip.networks import ZooEntry

LARGE_BYTES = 1 << 20


class Zoo(ModelSequence):
    targets = ("base",)
    nightly_seeds = 1
    timeout_seconds = 3600

    @classmethod
    def cases(cls, zoo: Path | None) -> Iterator[Case]:
        found = (
            {f.name: ZooEntry(f) for f in zoo.iterdir() if any(f.glob("model.*"))} if zoo else {}
        )
        for name in sorted({*mlperf.MODELS, *found}):
            if name not in found:
                yield Case(name, skip="the zoo lacks it" if zoo else "no zoo")
            elif not found[name].is_whole:
                yield Case(name, skip="it needs a model, inputs.npy and expected.npy")
            elif (size := found[name].model.stat().st_size) > LARGE_BYTES:
                yield Case(name, tier=Tier.NIGHTLY, cost=40 * size / LARGE_BYTES)
            else:
                yield Case(name, cost=3)

    async def body(self) -> None:
        await self.run_network(ZooEntry.named(self.case, self.zoo))
