"""Every width, signed and unsigned, in random runs, while every stream stalls at random."""

import numpy as np

from dovela_verif.benches.boveda.codec_env import CodecSequence


class CodecRandom(CodecSequence):
    nightly_seeds = 100

    async def body(self) -> None:
        for signed in (False, True):
            widths = self.rng.permutation(np.tile(range(1 + signed, self.env.bits + 1), 12))
            cuts = np.unique(self.rng.integers(1, len(widths), size=15))
            await self.send(*np.split(self.groups(widths, signed), cuts), signed=signed)
