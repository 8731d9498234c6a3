"""The base of the sequences that run constrained-random work."""

from collections.abc import Sequence

import numpy as np

from dovela.nnu import images, isa
from dovela.nnu.isa import LoadTarget
from dovela_verif.benches.nnu.random_work import RandomWork
from dovela_verif.benches.nnu.sequence import NnuSequence, Work


class RandomSequence(NnuSequence, RandomWork):
    """Runs random work on the NNU's bench."""

    @property
    def data_bytes(self) -> int:
        return self.env.size

    async def scramble(self) -> None:
        """Fill every memory with noise. Do this before the first random job."""
        lanes = self.geometry.lanes
        count = self.geometry.parameter_entries * lanes
        bias = self.noise(np.int64, count) >> self.rng.integers(16, 64, count)
        cut = self.rng.choice([0, 0, 16, 24], count)
        shift = np.minimum(32 - cut + self.rng.integers(0, 36, count), 63)
        image = images.parameter_image(lanes, bias, self.noise(np.uint32, count) >> cut, shift)
        await self.load(LoadTarget.PARAMETERS, 0, image)
        await self.load(LoadTarget.WORD_TABLE, 0, self.rng.bytes(isa.TABLE_BYTES * lanes))
        await self.env.fill_with_noise(self.between(0, (1 << 32) - 1))
        await self.keep(
            self.noise(np.uint8, self.geometry.row_bytes, self.geometry.weight_rows), False
        )

    async def run_all(self, works: Sequence[Work]) -> None:
        """Run jobs in back-to-back batches, as many as the program memory holds."""
        count = isa.PROGRAM_DEPTH // max(len(work.program) for work in works)
        for first in range(0, len(works), count):
            start = self.between(0, isa.PROGRAM_DEPTH - 1)
            await self.issue(await self.place(works[first : first + count], start))
