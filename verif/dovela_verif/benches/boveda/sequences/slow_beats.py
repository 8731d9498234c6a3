"""The longest codes behind a slow memory keep the unpacker's ring empty and the packer's full."""

from dovela.boveda import Format, ValueCode
from dovela_verif.benches.boveda.sequence import BlockSequence


class SlowBeats(BlockSequence):
    targets = ("packer_8", "unpacker_8", "unpacker_32")
    stalls = False
    nightly_seeds = 20

    async def body(self) -> None:
        env = self.env
        beats = env.sink if env.raw is env.source else env.source
        beats.driver.stall = 0.6
        for widths in (False, True):
            groups = self.rng.integers(140, 180, size=(70, env.lanes))
            groups[:, ::4] *= not widths  # or the groups would be stored as plain bytes
            await self.send(self.block(groups, Format(ValueCode.SPARSE, widths)))
