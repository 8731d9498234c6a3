"""A sound block with any one high bit added to its address lies outside the window.

So does one whose place and start add up to more than either can hold.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from dovela.commands import (
    BEAT_COUNT_BITS,
    BURST_LENGTH_BITS,
    ArrayWeights,
    Block,
    Body,
    DmaJob,
    Place,
    Route,
    Span,
    Status,
)
from dovela.config import BURST_BEATS
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence

USERS: tuple[Callable[[Block], Body], ...] = (
    lambda block: DmaJob(Route.LOAD, block=block),
    lambda block: DmaJob(Route.STORE, block=block),
    ArrayWeights,
    lambda block: block,
)
PROGRAM_BEATS = 32
NEAR_BITS = 6
"""The whole image has fewer beats than this many bits count."""


class DistantBlocks(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    simulators = ("verilator",)
    nightly_seeds = 1
    cost = 2

    async def body(self) -> None:
        for user in USERS:
            script = Script(self.env.config, PROGRAM_BEATS)
            near = script.block(self.rng.bytes(self.env.config.beat_bytes))
            for span in _moved(near.span):
                script.commands.clear()
                # The load keeps the run going until the weights are asked for.
                script.add(user(replace(near, span=span)), DmaJob(block=near))
                await self.run(self.request(script, faults=[Status.OUTSIDE_WINDOW]))
            await self.run_well()


def _moved(span: Span) -> Iterator[Span]:
    for bit in range(NEAR_BITS, BEAT_COUNT_BITS):
        yield replace(span, start=span.start | 1 << bit)
    bits = next(field.bits for field in Place.layout() if field.name == "external")
    for bit in range(NEAR_BITS - BURST_LENGTH_BITS, bits):
        yield replace(span, place=replace(span.place, external=span.place.external | 1 << bit))
    start = span.start + (span.place.external + 1) * BURST_BEATS
    yield replace(span, place=replace(span.place, external=(1 << bits) - 1), start=start)
