"""Images, blocks and windows all over the 32-bit address space.

The image's address and a block's offset carry into each bit. Then each edge of the window is moved
past a burst by one bit, for each bit, which must stop the run.
"""

from dataclasses import replace

from dovela.commands import (
    BEAT_COUNT_BITS,
    IMAGE_ALIGN_BITS,
    Block,
    Chain,
    Place,
    Route,
    Span,
    Status,
)
from dovela.config import BURST_BEATS, burst_bytes
from dovela_verif.benches.chip.limits.fields import ADDRESS_SPACE
from dovela_verif.benches.chip.limits.search import WINDOW
from dovela_verif.benches.chip.recording import Kind
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.transaction import Completion, Request
from dovela_verif.uvm import limits

BITS = 32
PROGRAM_BEATS = 4 * BURST_BEATS
MEMORY_BURSTS = 61
"""The memory repeats after an odd number, so a wrong address bit finds other bytes."""
WAYS = {"read": Kind.READ_BURST, "write": Kind.WRITE_BURST}


class AddressSpace(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 4

    async def body(self) -> None:
        self.burst = burst_bytes(self.env.config)
        self.count_addresses()
        for bit in range(1, BITS - IMAGE_ALIGN_BITS):
            await self.run(self.carrying(bit))
        await self.run(self.at_the_top())
        await self.run(self.far_pointers())
        for bit in range(BITS):
            await self.run(self.below_the_window(bit))
            for route in (Route.LOAD, Route.STORE):
                await self.run(self.beyond_the_window(bit, route))
        await self.run_well()

    def image(self, offset: int, *routes: Route, beats: int = BURST_BEATS) -> Script | None:
        """Transfers of the burst at `offset`, unless the memory repeats the program there."""
        burst = offset // self.burst
        if burst % MEMORY_BURSTS < PROGRAM_BEATS // BURST_BEATS:
            return None
        script = Script(self.env.config, PROGRAM_BEATS)
        script.block(self.rng.bytes(MEMORY_BURSTS * self.burst - script.size))
        block = Block(Span(Place(external=burst), 0, beats), groups=beats)
        for route in routes:
            script.transfer(route, block, 0)
        return script

    def carrying(self, bit: int) -> Request:
        """The window ends with the block, and its own two registers carry into many bits."""
        while True:
            pair = limits.carrying_pair(bit, BITS - IMAGE_ALIGN_BITS, self.rng)
            base, offset = (number << IMAGE_ALIGN_BITS for number in pair)
            end = base + offset + self.burst
            if script := self.image(offset, Route.LOAD, Route.STORE):
                low = (1 << base.bit_length() - 1) - 1 if bit % 2 else self.between(0, base)
                return self.request(script, base=base, granted=(low, end - low))

    def at_the_top(self) -> Request:
        """The block and the window end with the address space."""
        size = 2 * PROGRAM_BEATS * self.env.config.beat_bytes
        script, base = self.image(size - self.burst, Route.LOAD, Route.STORE), ADDRESS_SPACE - size
        assert script
        return self.request(script, base=base, granted=(base, size))

    def far_pointers(self) -> Request:
        """A chained block ends at the last beat that a pointer can name, between two near ones."""
        script = Script(self.env.config, PROGRAM_BEATS)
        noise = script.block(self.rng.bytes(MEMORY_BURSTS * self.burst - script.size))
        script.transfer(Route.LOAD, noise, 0)
        for end in (2 * PROGRAM_BEATS, (1 << BEAT_COUNT_BITS) - 1, 2 * PROGRAM_BEATS):
            for route, address in ((Route.STORE, 0), (Route.LOAD, self.burst)):
                script.transfer(route, Block(Span(Place(), end - 1)), address, chain=Chain.FIRST)
        return self.request(script, base=WINDOW[0], granted=WINDOW)

    def below_the_window(self, bit: int) -> Request:
        base = limits.one_bit_pairs(BITS, self.rng)[bit][0] & -1 << IMAGE_ALIGN_BITS
        low = base | 1 << bit
        granted = (low, ADDRESS_SPACE - low)
        script = Script(self.env.config, PROGRAM_BEATS)
        return self.request(script, base=base, granted=granted, faults=[Status.OUTSIDE_WINDOW])

    def beyond_the_window(self, bit: int, route: Route) -> Request:
        """The window ends short of a burst's end by the bit's worth."""
        beat = self.env.config.beat_bytes
        while True:
            end = limits.one_bit_pairs(BITS, self.rng)[bit][1] // beat * beat
            high, beats = end - (1 << bit), (end - 1) % self.burst // beat + 1
            base = self.between(0, high >> IMAGE_ALIGN_BITS) << IMAGE_ALIGN_BITS
            script = self.image(end - 1 - base, route, beats=beats)
            if script and high - base >= PROGRAM_BEATS * beat:
                request = self.request(script, base=base, granted=(base, high - base))
                return replace(request, faults=[Status.OUTSIDE_WINDOW])

    def count_addresses(self) -> None:
        sums = limits.bit_bins(BITS, IMAGE_ALIGN_BITS + 1)
        carried = {way: self.covergroup("address", f"{way}_carry", sums) for way in WAYS}
        distances = limits.distance_bins(BITS)
        beyond = {way: self.covergroup("address", f"{way}_beyond", distances) for way in WAYS}
        below = self.covergroup("address", "below", distances)

        def sample(completion: Completion) -> None:
            request, (low, size) = completion.request, completion.request.window
            for way, kind in WAYS.items():
                for address in completion.recording.bursts(kind)[0].tolist():
                    carried[way](limits.carries(request.base, address - request.base))
                if way in completion.observation.culprits and request.base < low:
                    below(request.base ^ low)
                elif way in completion.observation.culprits:
                    span = request.commands[0].body.block.span  # type: ignore[union-attr]
                    beats = span.place.external * BURST_BEATS + span.beats
                    beyond[way](request.base + beats * request.config.beat_bytes - low - size)

        self.env.listen(sample)
