"""The worked examples of the patent's footprints, measured by the design's own write pointer."""

import numpy as np

from dovela.boveda.words import Words
from dovela_verif.benches.boveda.store_env import StoreSequence


class StoreExamples(StoreSequence):
    targets = ("store_bytes", "store_same_width", "store_?_bits", "store_bf16", "store_fp32")

    async def stored_bits(self, groups: Words) -> tuple[int, int]:
        """Bits of payload and of widths that these groups add."""
        shape, before = self.env.geometry, self.env.pointer("write")
        await self.write(groups)
        await self.env.cycles(1)
        bits, count, fields = np.subtract(self.env.pointer("write"), before).tolist()
        field_bits = (shape.value_bits - 1).bit_length()
        return bits * shape.columns, fields * field_bits + count * shape.same_width

    async def body(self) -> None:
        shape, compare = self.env.geometry, self.env.rows.compare
        if shape.mantissa_bits:
            self.constant = 127
            await self.write(np.array([(124, 125, 123, 126)]) << shape.mantissa_bits, 0, align=True)
            await self.read(1, start=0)
            compare(np.array([(-3, 1, -1, 2)]) % 8, np.array(self.env.seen_rows), "three-bit rows")
        elif shape.value_bits < 8:
            self.signed = True
            bits = sum(await self.stored_bits(np.array([(1, -2, 0, -1, 1, 0, 0, -2)])))
            saved = 100 - 100 * bits / (8 * shape.value_bits)
            compare({3: 25, 4: 43.75}[shape.value_bits], saved, "percent saved")
        else:
            _, width_bits = await self.stored_bits(self.groups((5, 5, 5, 4, 4, 6)))
            compare(15 if shape.same_width else 18, width_bits, "width bits")
            for largest, bits in ((0x12, 40), (0x0A, 32)) * (shape.columns == 8):
                compare((bits, 3), await self.stored_bits(np.array([(*range(7), largest)])), "bits")
