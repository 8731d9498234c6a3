"""Each kind of layer in both widths, over more than one chunk. This is the test at N = 512."""

import numpy as np

from dovela.nnu import images, jobs, programs
from dovela.nnu.isa import ActivationStep, Rounding
from dovela.nnu.programs import Operand, output_step
from dovela_verif.benches.nnu.sequence import NnuSequence, Work

WHOLE_TURN_LANES = 512
FIRST_STEPS = 16
"""Each step uses every link of the ring."""


class LayerPrograms(NnuSequence):
    targets = ("*",)
    cost = 10.0

    async def body(self) -> None:
        geometry, addresses = self.geometry, (2, self.out)
        await self.fill(0, self.noise(np.uint8, 8 * geometry.row_bytes))
        for size, data in ((1, Operand(np.uint8, 121)), (2, Operand(np.int16))):
            wide, weight = size > 1, Operand()
            width = geometry.width(wide)
            step = output_step(data.dtype, multiplier=1 << 30, shift=39, rounding=Rounding.DOUBLE)
            mean = output_step(data.dtype, **programs.reciprocal(4))
            image = jobs.image_job(
                geometry, (1, 3, width + 3), (2, 2), (1, 2), (1, 0, 0, 1), addresses, size
            )
            pair = {"a": (2, size), "b": (12, size), "out": (self.out, size)}
            sums = jobs.elementwise_job(geometry, width + 3, wide, **pair)
            scales = ((1 << 30, 31), (1_500_000_000, 33))
            layers = {
                "depthwise": Work(image, programs.depthwise(4, data, weight, step)),
                "max_pool": Work(image, programs.max_pool(4, data, output_step(data.dtype))),
                "average_pool": Work(image, programs.sum_pool(4, data, mean)),
                "add": Work(sums, programs.add((data, data), scales, 8, step)),
                "fully_connected": self.product(width, data, step),
            }
            await self.keep(self.noise(np.int8, width + 3, 4), wide)
            await self.issue(await self.place(layers.values()))
            # The cell's two matrices take a weight row for each input.
            if 2 * width <= 128:
                await self.keep(images.rotated(self.noise(np.int8, width, 2 * width), width), wide)
                cell = programs.recurrent_cell(width, data, weight, step)
                await self.run(jobs.recurrent_job(geometry, 4, wide, addresses), cell)

    def product(self, width: int, data: Operand, step: ActivationStep) -> Work:
        """A square matrix times a vector. A very long ring makes only the start of its turn."""
        matrix, weight = self.noise(np.int8, width, width), Operand()
        job, program, stream = jobs.fully_connected(
            self.geometry, matrix, (data, weight), step, (2, self.out)
        )
        if width <= WHOLE_TURN_LANES:
            return Work(job, program, stream)
        program = programs.rotating_product(FIRST_STEPS, data, weight, step)
        return Work(job, program, stream[: len(stream) // width * FIRST_STEPS])
