"""Chained blocks of up to the largest length, whose reader is skipped from borrow to borrow.

The chip takes such a length from two pointers. Unless it has every bit right, the first deposit is
never made, and the load finds its block corrupt.
"""

from dataclasses import replace
from itertools import pairwise

from dovela.commands import BEAT_COUNT_BITS, Block, Chain, DmaJob, Place, Route, Span
from dovela.config import BURST_BEATS
from dovela_verif.benches.chip.deposits import Deposits
from dovela_verif.benches.chip.limits.search import WINDOW
from dovela_verif.benches.chip.memory import PROMPT
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.skips import Skipper

LEFT = "u_core.u_memory.g_reader[1].u_reader.left_q"
POWERS = [1 << bit for bit in reversed(range(4, BEAT_COUNT_BITS))]
BORROWS = [(high - BURST_BEATS, low) for high, low in pairwise(POWERS)]
BEATS = len(BORROWS) * BURST_BEATS + POWERS[-1]
"""What the reader then really reads."""
LAST = (1 << BEAT_COUNT_BITS) - 1
EXTENTS = ((0, LAST), (BURST_BEATS, POWERS[0]), (POWERS[0] - BURST_BEATS, LAST - BURST_BEATS))
"""Starts and ends that set each bit of the length, and that borrow from each."""


class SkippedLengths(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    simulators = ("verilator",)
    instrumented = True
    nightly_seeds = 1

    async def body(self) -> None:
        await self.prime()
        seen = self.covergroup("skipped", "beats", {hex(at): at for at, _ in BORROWS})
        for start, end in EXTENTS:
            script = Script(self.env.config)
            beat = script.config.beat_bytes
            data = script.block(self.rng.bytes(BEATS * beat))
            spare = script.reserve(BURST_BEATS * beat)
            script.transfer(Route.LOAD, data, 0)
            # A store of one beat leaves the end in the pointer.
            last = Block(_seen_from(spare, end - 1, script), groups=1)
            script.transfer(Route.STORE, last, 0, chain=Chain.FIRST)
            load = DmaJob(Route.LOAD, block=data, address=BEATS * beat)
            script.add(load)
            chained = replace(data, span=_seen_from(data.span, start, script))
            final = replace(
                script.commands[-1], body=replace(load, block=chained, chain=Chain.FIRST)
            )
            skipper = Skipper(LEFT, [(end - start, POWERS[0]), *BORROWS], seen)
            deposits = Deposits(skippers=[skipper], shortened=script.commands)
            memory = script.memory([*script.commands[:-1], final])
            options = {"granted": WINDOW, "deposits": deposits, "bus": PROMPT}
            await self.run(self.request(memory, base=WINDOW[0], **options))


def _seen_from(span: Span, start: int, script: Script) -> Span:
    """A span from beat `start` that lies in the same burst, since the bench's memory repeats."""
    bursts = script.size // (BURST_BEATS * script.config.beat_bytes)
    return Span(Place(external=(span.place.external - start // BURST_BEATS) % bursts), start, 1)
