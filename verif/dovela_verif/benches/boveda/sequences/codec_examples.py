"""The worked examples of the patent's packing, with their literal rows."""

import numpy as np

from dovela_verif.benches.boveda.codec_env import CodecSequence

FIRST = [(44, 1, 63, 32), (21, 0, 31, 16)]
EXAMPLES = [
    (FIRST, False, (6, 5), "6C01FF20 05000704"),
    ([*FIRST, (255, 128, 1, 90)], False, (6, 5, 8), "6C01FF20 FD000FD4 07040002"),
    ([(-4, 3, 0, -1), (-128, 127, 5, -6), (0, 0, 0, 0)], True, (3, 8, 2), "04FB28D7 04030007"),
]


class CodecExamples(CodecSequence):
    targets = ("codec_4x8",)

    async def body(self) -> None:
        env = self.env
        for groups, signed, widths, rows in EXAMPLES:
            await self.send(np.array(groups), signed=signed)
            await env.drain()
            env.rows.compare(widths, env.seen_widths, "widths")
            env.rows.compare(bytes.fromhex(rows), np.ravel(env.seen_rows), "rows")
            env.groups.compare(np.array(groups) % 256, np.array(env.seen_groups), "groups")
            await env.reset(cycles=1)
